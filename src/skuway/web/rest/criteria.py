"""Magento's `searchCriteria[filterGroups][0][filters][0][field]=...` parameters."""

import re
from collections.abc import Iterable
from typing import Any

from msgspec import ValidationError, convert
from pydantic.alias_generators import to_snake

from skuway.importer.bulk.search import LARGEST_NUMBER, Criteria
from skuway.product import limits
from skuway.web.errors import ApiError
from skuway.web.rest.errors import missing_field

DEEPEST_KEY = 5


def read_criteria(parameters: Iterable[tuple[str, str]]) -> Criteria:
    given = [
        ([to_snake(part) for part in re.findall(r"\[([^\]]*)]", key)], value)
        for key, value in parameters
        if to_snake(key.partition("[")[0]) == "search_criteria"
    ]
    if not given:
        raise missing_field("searchCriteria")
    if len(given) > limits.SEARCH_PARAMETERS or any(
        len(path) > DEEPEST_KEY or "\0" in value for path, value in given
    ):
        raise _malformed("it is too long, too deep, or holds a NUL")

    try:
        tree = _with_lists(_nested(given))
        criteria = convert({"filter_groups": [], **tree}, Criteria, strict=False)
    except (ValidationError, TypeError, AttributeError) as error:
        raise _malformed(
            str(error) if isinstance(error, ValidationError) else "keys clash"
        ) from None

    if not all(
        0 <= (n or 0) <= LARGEST_NUMBER for n in (criteria.page_size, criteria.current_page)
    ):
        raise _malformed("a page's size or number is out of range")
    return criteria


def _nested(given: list[tuple[list[str], str]]) -> dict[str, Any]:
    tree: dict[str, Any] = {}
    for path, value in given:
        branch = tree
        for key in path[:-1]:
            branch = branch.setdefault(key, {})
        if path:
            branch[path[-1]] = value
    return tree


def _with_lists(branch: Any) -> Any:
    """A branch whose keys are all numbers is a list."""
    if not isinstance(branch, dict):
        return branch
    if branch and all(key.isdigit() for key in branch):
        return [_with_lists(inner) for inner in branch.values()]
    return {key: _with_lists(inner) for key, inner in branch.items()}


def _malformed(cause: str) -> ApiError:
    return ApiError(400, "bad_search", f"searchCriteria cannot be read: {cause}.")
