"""Routes, errors and search criteria."""

import re
from dataclasses import dataclass

ROUTES = []


class MagentoError(Exception):
    def __init__(self, status, message, parameters=None):
        super().__init__(message)
        self.status = status
        self.reply = {"message": message} | ({"parameters": parameters} if parameters else {})


@dataclass
class Request:
    store: int
    query: dict
    body: dict


def route(method, path, right):
    def register(function):
        ROUTES.append((method, re.compile(re.sub(r":\w+", "([^/]+)", path)), right, function))
        return function

    return register


def search(shop, request, items, cells=lambda item: item):
    """Filter, sort and page. As in Magento, a page past the end repeats the last one."""
    query, items = request.query, list(items)
    for group in range(9):
        prefix = f"searchCriteria[filter_groups][{group}][filters][0]"
        if field := query.get(f"{prefix}[field]"):
            condition = query.get(f"{prefix}[condition_type]", "eq")
            value = query[f"{prefix}[value]"]
            items = [one for one in items if _matches(cells(one).get(field), condition, value)]
    for index in (1, 0):
        if field := query.get(f"searchCriteria[sortOrders][{index}][field]"):
            descends = query[f"searchCriteria[sortOrders][{index}][direction]"] == "DESC"
            items.sort(key=lambda one: _key(cells(one).get(field, 0)), reverse=descends)

    size = int(query.get("searchCriteria[pageSize]", 10**6))
    if shop.page_limit and size > shop.page_limit:
        raise MagentoError(400, "Maximum SearchCriteria pageSize is %max", {"max": shop.page_limit})
    page = min(int(query.get("searchCriteria[currentPage]", 1)) - 1, max(len(items) - 1, 0) // size)
    return {"items": items[page * size :][:size], "total_count": len(items)}


def _key(value):
    return value.lower() if isinstance(value, str) else value


def _matches(held, condition, value):
    if held is None:
        return False
    if condition in ("eq", "in"):
        return str(held).lower() in (
            value.lower().split(",") if condition == "in" else [value.lower()]
        )
    if condition == "finset":
        return value in str(held).split(",")
    held, value = _key(held), _key(type(held)(value))
    return {"gt": held > value, "gteq": held >= value, "lteq": held <= value}[condition]
