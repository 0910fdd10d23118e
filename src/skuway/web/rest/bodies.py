"""Request bodies, which go to disk as they arrive and are never held whole."""

from collections.abc import AsyncIterator
from email.message import Message
from tempfile import SpooledTemporaryFile
from typing import IO, Annotated, Any, TypeVar

from fastapi import Depends, Request
from msgspec import ValidationError, convert
from pydantic.alias_generators import to_snake
from starlette.requests import ClientDisconnect

from skuway.formats.json_items import read_items
from skuway.product import limits
from skuway.product.problem import Unreadable
from skuway.web.errors import ApiError
from skuway.web.replies import json_content
from skuway.web.rest.errors import in_magentos_words, missing_field

Record = TypeVar("Record")


async def spooled_body(request: Request) -> AsyncIterator[IO[bytes]]:
    _check_content_type(request.headers.get("content-type"))
    with SpooledTemporaryFile(limits.MEGABYTE) as body:
        try:
            async for chunk in request.stream():
                body.write(chunk)
        except ClientDisconnect:
            raise ApiError(400, "cut_short", "The request ended before its body did.") from None
        body.seek(0)
        yield body


Body = Annotated[IO[bytes], Depends(spooled_body)]


def read_object(body: IO[bytes], kind: type[Record]) -> Record:
    """Read a body that is one object, whose keys may be in snake or camel case."""
    try:
        found = list(read_items(body, "The request", max_items=1, lone_object=True))
        return convert(_in_snake_case(found[0] if found else {}), kind, strict=False)
    except Unreadable as error:
        raise in_magentos_words(error.problem) from None
    except ValidationError as error:
        if "missing required field" in str(error):
            raise missing_field(str(error).split("`")[1]) from None
        raise ApiError(400, "wrong_type", f"{error}.") from None


def documented_body(kind: object) -> dict[str, Any]:
    """A route's `openapi_extra`, for a body that FastAPI does not read."""
    return {"requestBody": {"required": True, "content": json_content(kind)}}


def _in_snake_case(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return {to_snake(key): _in_snake_case(inner) for key, inner in value.items()}


def _check_content_type(header: str | None) -> None:
    if not header:
        raise ApiError(400, "content_type", "Content-Type header is empty.")

    parsed = Message()
    parsed["content-type"] = header
    if (media_type := parsed.get_content_type()) != "application/json":
        message = f"Server cannot understand Content-Type HTTP header media type {media_type}"
        raise ApiError(400, "content_type", message)
    if parsed.get_content_charset("utf-8") != "utf-8":
        raise ApiError(400, "content_type", "UTF-8 is the only supported charset.")
