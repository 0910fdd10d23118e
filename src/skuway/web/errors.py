"""Refusals, each in the form that its path's readers expect: ours, Magento's, or a page."""

from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import urlencode

import msgspec
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, RedirectResponse, Response
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from skuway.product.message import english
from skuway.product.problem import NotFound, Problem, ProblemError
from skuway.runtime.jobs.failures import is_transient
from skuway.runtime.jobs.records import UnknownJob
from skuway.web.rendering import render
from skuway.web.translation import N_, language_of, translate_sentence

SHOWN_PROBLEMS = 20


class Refusal(BaseModel):
    """Why a request was refused."""

    code: str = Field(description="A stable name for the kind of refusal.")
    message: str = Field(description="The cause and the remedy, in the Accept-Language.")
    problems: list[dict[str, Any]] = Field(description="Each field or row at fault, if any.")


class ApiError(HTTPException):
    """Ends a request. `parameters` fill the placeholders of a message in Magento's form."""

    def __init__(
        self,
        status: int,
        code: str,
        message: str,
        *,
        problems: Sequence[Problem] = (),
        parameters: Mapping[str, Any] | list[Any] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(status, message, headers)
        self.code = code
        self.problems = problems
        self.parameters = parameters


def is_rest(request: Request) -> bool:
    return request.url.path.startswith("/rest/")


def is_page(request: Request) -> bool:
    return not request.url.path.startswith(("/rest/", "/api/", "/metrics"))


def answer_errors(app: FastAPI) -> None:
    for kind in (HTTPException, RequestValidationError, ProblemError, Exception):
        app.add_exception_handler(kind, reply_to)


def reply_to(request: Request, raised: Exception) -> Response:
    error = as_api_error(request, raised)
    if is_rest(request):
        parameters = {} if error.parameters is None else {"parameters": error.parameters}
        reply = {"message": error.detail, **parameters}
        return JSONResponse(reply, error.status_code, error.headers)

    message = translate_sentence(error.detail, language_of(request))
    if not is_page(request):
        problems = msgspec.to_builtins(error.problems, enc_hook=english)
        refusal = Refusal(code=error.code, message=message, problems=problems)
        return JSONResponse(refusal.model_dump(), error.status_code, error.headers)

    if error.status_code == 401:
        wanted = f"{request.url.path}?{request.url.query}".removesuffix("?")
        query = "" if wanted == "/" else f"?{urlencode({'next': wanted})}"
        return RedirectResponse(f"/login{query}", 303)

    status = error.status_code
    page = render(request, "error.html", status_code=status, status=status, message=message)
    page.headers.update(error.headers or {})
    return page


def as_api_error(request: Request, raised: Exception) -> ApiError:
    invalid = 400 if is_rest(request) else 422
    match raised:
        case ApiError():
            return raised
        case ProblemError(problem=problem):
            message = problem.explanation
            status = 404 if isinstance(raised, NotFound | UnknownJob) else invalid
            return ApiError(status, problem.code, message, problems=[problem])
        case RequestValidationError():
            problems = [problem_of(fault) for fault in raised.errors()[:SHOWN_PROBLEMS]]
            return ApiError(invalid, "invalid_request", str(problems[0]), problems=problems)
        case HTTPException(status_code=404 | 405) if is_rest(request):
            return ApiError(404, "not_found", "Request does not match any route.")
        case HTTPException(status_code=404):
            return ApiError(404, "not_found", N_("Nothing is at this address."))
        case HTTPException():
            return ApiError(
                raised.status_code, "bad_request", raised.detail, headers=raised.headers
            )
        case _ if is_transient(raised):
            message = N_("A database or server that Skuway needs does not answer. Try again soon.")
            return ApiError(503, "unavailable", message, headers={"Retry-After": "5"})
        case _:
            message = N_("Skuway met an error, and wrote it to its log. Try again in a moment.")
            return ApiError(500, "internal_error", message)


def problem_of(fault: Mapping[str, Any]) -> Problem:
    """Leaves the input out: it may be a password."""
    where, *path = fault["loc"]
    field = where if fault["type"] == "json_invalid" else ".".join(map(str, path)) or where
    return Problem("invalid_field", f"{fault['msg']}.", field=field)
