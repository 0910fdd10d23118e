"""Refusals in Magento's own words, which clients may match on."""

from typing import Any

from pydantic import BaseModel, Field

from skuway.product.problem import Problem
from skuway.web.errors import ApiError


class MagentoError(BaseModel):
    message: str = Field(description="Its placeholders, such as `%fieldName`, are not filled in.")
    parameters: dict[str, Any] | None = None


REFUSALS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": MagentoError, "description": "Refused"}
}

_TOO_LARGE = {"too_many_items", "item_too_large"}
_NOT_JSON = {"bad_json", "cut_short", "empty_file", "wrong_encoding"}


def missing_field(name: str) -> ApiError:
    message = '"%fieldName" is required. Enter and try again.'
    return ApiError(400, "missing_field", message, parameters={"fieldName": name})


def in_magentos_words(problem: Problem) -> ApiError:
    """Magento names no item, so the place and the cause go in parameters of our own."""
    field = (problem.field or "").rpartition(".")[2]
    parameters = {"cause": str(problem)}

    if problem.code in _NOT_JSON:
        message = "Decoding error."
    elif problem.code == "missing_field":
        message = missing_field(field).detail
        parameters["fieldName"] = field
    elif problem.code == "unknown_field":
        message = '"%fieldName" is not supported. Correct the field name and try again.'
        parameters["fieldName"] = "".join(word[:1].upper() + word[1:] for word in field.split("_"))
    else:
        return ApiError(413 if problem.code in _TOO_LARGE else 400, problem.code, str(problem))
    return ApiError(400, problem.code, message, parameters=parameters)
