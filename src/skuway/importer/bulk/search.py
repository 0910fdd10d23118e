"""Finding items across requests, as Magento's `searchCriteria` does."""

import operator
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from msgspec import Struct
from sqlalchemy import ColumnElement, String, cast, func, or_, select

from skuway.importer.bulk.items import ITEM_COLUMNS, Item
from skuway.importer.bulk.tables import items, requests
from skuway.product import limits
from skuway.product.message import Message
from skuway.product.problem import Problem, Refused
from skuway.runtime.jobs.tables import jobs
from skuway.runtime.storage.installation import Tenant

LARGEST_NUMBER = 2**31 - 1


class Filter(Struct):
    field: str
    value: str = ""
    condition_type: str = "eq"


class FilterGroup(Struct):
    """An item must match one filter of every group."""

    filters: list[Filter] = []


class SortOrder(Struct):
    field: str
    direction: str | None = None


class Criteria(Struct, omit_defaults=True):
    filter_groups: list[FilterGroup]
    sort_orders: list[SortOrder] = []
    page_size: int | None = None
    current_page: int | None = None


def _number(text: str) -> int:
    if abs(int(text)) > LARGEST_NUMBER:
        raise ValueError(text)
    return int(text)


def _moment(text: str) -> datetime:
    moment = datetime.fromisoformat(text)
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


_FIELDS: dict[str, tuple[ColumnElement[Any], Callable[[str], object]]] = {
    "id": (items.c.position, _number),
    "status": (items.c.status, _number),
    "error_code": (items.c.error_code, _number),
    "sku": (items.c.sku_key, str.lower),
    "bulk_uuid": (requests.c.uuid, str.lower),
    "topic_name": (requests.c.topic, str),
    "start_time": (jobs.c.created_at, _moment),
}
_COMPARISONS: dict[str, Callable[[Any, Any], ColumnElement[bool]]] = {
    "eq": operator.eq,
    "neq": operator.ne,
    "gt": operator.gt,
    "lt": operator.lt,
    **dict.fromkeys(("gteq", "moreq", "from"), operator.ge),
    **dict.fromkeys(("lteq", "to"), operator.le),
}


def search_items(tenant: Tenant, criteria: Criteria) -> tuple[list[tuple[int, Item]], int]:
    """Return a page of items, each with its request's id, and how many match in all."""
    groups = [or_(*map(_matching, one.filters)) for one in criteria.filter_groups if one.filters]
    query = (
        select(items.c.request_id, *ITEM_COLUMNS)
        .select_from(items.join(requests).join(jobs))
        .where(requests.c.tenant == tenant.name, *groups)
    )
    size = min(criteria.page_size or limits.REST_PAGE_ROWS, limits.REST_PAGE_ROWS)
    page = (
        query.order_by(*map(_ordering, criteria.sort_orders), items.c.request_id, items.c.position)
        .offset(((criteria.current_page or 1) - 1) * size)
        .limit(size)
    )
    with tenant.database.read() as connection:
        total = connection.execute(query.with_only_columns(func.count())).scalar_one()
        return [(row[0], Item(*row[1:])) for row in connection.execute(page)], total


def _matching(wanted: Filter) -> ColumnElement[bool]:
    column, read = _field(wanted.field)
    condition = wanted.condition_type.lower()
    if condition in ("like", "nlike"):
        like = cast(column, String).ilike(wanted.value)
        return like if condition == "like" else ~like
    if condition in ("null", "notnull"):
        return column.is_(None) if condition == "null" else column.is_not(None)
    if condition not in (*_COMPARISONS, "in", "nin"):
        raise _bad_search(
            Message(
                '"%(condition_type)s" is not a condition that can be used here.',
                condition_type=wanted.condition_type,
            )
        )

    texts = wanted.value.split(",") if condition in ("in", "nin") else [wanted.value]
    try:
        values = [read(text.strip()) for text in texts]
    except (ValueError, OverflowError):
        raise _bad_search(
            Message(
                '"%(value)s" is not a value of %(field)s.', value=wanted.value, field=wanted.field
            )
        ) from None

    if wanted.field == "start_time" and condition in ("eq", "gt", "lteq", "to"):
        # Replies give whole seconds, and a client compares with what it was given.
        return _within_second(column, condition, _moment(texts[0].strip()))
    if condition in _COMPARISONS:
        return _COMPARISONS[condition](column, values[0])
    return column.in_(values) if condition == "in" else column.not_in(values)


def _within_second(column: ColumnElement[Any], condition: str, at: datetime) -> ColumnElement[bool]:
    end = at.replace(microsecond=999_999)
    if condition == "eq":
        return column.between(at, end)
    return column > end if condition == "gt" else column <= end


def _ordering(order: SortOrder) -> ColumnElement[Any]:
    """Like Magento, descend unless told otherwise."""
    column, _ = _field(order.field)
    return column.asc() if (order.direction or "").upper() == "ASC" else column.desc()


def _field(name: str) -> tuple[ColumnElement[Any], Callable[[str], object]]:
    if name not in _FIELDS:
        raise _bad_search(
            Message(
                '"%(name)s" cannot be searched. There are %(fields)s.',
                name=name,
                fields=", ".join(_FIELDS),
            )
        )
    return _FIELDS[name]


def _bad_search(cause: str) -> Refused:
    return Refused(Problem("bad_search", cause))
