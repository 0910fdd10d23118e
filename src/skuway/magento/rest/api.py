"""Calls to Magento's synchronous API: few at once, within its limits, and slower when it asks."""

import re
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from typing import Any, NamedTuple, TypeAlias, TypeVar
from urllib.parse import quote, urlencode

import httpx
from msgspec import DecodeError

from skuway.magento.access import ApiAccess
from skuway.magento.database.connection import ShopUnavailable
from skuway.magento.rest.connection import connect, error_reply
from skuway.product.change import ADMIN
from skuway.product.encoding import from_json, to_json
from skuway.product.message import Message
from skuway.product.problem import Problem, Refused

Json: TypeAlias = dict[str, Any]
Item = TypeVar("Item")
Answer = TypeVar("Answer")

ATTEMPTS = 6
FIRST_PAUSE_SECONDS = 0.5
LONGEST_PAUSE_SECONDS = 60
PAGE_SIZE = 300
LIST_SIZE = 200

_FILTER_VALUES = 100
_FILTER_CHARACTERS = 5000
"""Web servers refuse a request line of over 8 KB."""
_NOT_STARTED = (429, 503)
_LIMIT = re.compile(r"Maximum (?:items of type .*|SearchCriteria pageSize) is (\d+)")
_PASSING_FAULT = re.compile(
    "deadlock|lock wait|database connection|unable to be saved|could not save (prices|source)",
    re.IGNORECASE,
)


class ApiRefused(Refused):
    """Magento read the request and will not take it."""

    def __init__(self, status: int, reason: str) -> None:
        super().__init__(refusal_by_magento(reason))
        self.status = status


class OverLimit(ApiRefused):
    """A list or a page is longer than the shop allows."""

    def __init__(self, message: str, limit: int) -> None:
        super().__init__(400, message)
        self.limit = limit


class NotAuthorized(ShopUnavailable):
    """Magento does not take the keys, or the integration lacks a right."""


class AnswerLost(ShopUnavailable):
    """A write may or may not have happened. Read the shop before sending it again."""


class SaveFailed(AnswerLost):
    """Magento itself broke off a write, perhaps over a deadlock, perhaps over its content."""


class Filter(NamedTuple):
    field: str
    value: object
    condition: str = "eq"


class Api:
    """Threads may share it."""

    def __init__(self, access: ApiAccess) -> None:
        self.list_size = LIST_SIZE
        self.indexers_on_schedule = access.indexers_on_schedule
        self._page_size = PAGE_SIZE
        self._http = connect(access.url, **access.keys)
        self._connections = access.connections
        self._slots = threading.BoundedSemaphore(access.connections)
        self._quiet_until = 0.0

    def close(self) -> None:
        self._http.close()

    def get(self, path: str, store: str = ADMIN, query: Mapping[str, object] | None = None) -> Any:
        ending = f"?{urlencode(query, quote_via=quote)}" if query else ""
        return self._call("GET", path + ending, None, store, is_read=True)

    def ask(self, path: str, body: Json) -> Any:
        """Call a route that takes a POST and can safely be repeated, as one that only reads."""
        return self._call("POST", path, body, ADMIN, is_read=True)

    def write(self, method: str, path: str, body: Json | None = None, store: str = ADMIN) -> Any:
        return self._call(method, path, body, store, is_read=False)

    def map(self, work: Callable[[Item], Answer], items: Iterable[Item]) -> list[Answer]:
        threads = ThreadPoolExecutor(self._connections, "rest")
        try:
            return list(threads.map(work, items))
        finally:
            threads.shutdown(cancel_futures=True)

    def page(
        self,
        path: str,
        filters: Sequence[Filter] = (),
        *,
        order: str = "",
        size: int = PAGE_SIZE,
        number: int = 1,
        store: str = ADMIN,
    ) -> tuple[list[Json], int]:
        """Return a page and the count of all matches. `order` is fields, or `-field` to descend."""
        query: dict[str, object] = {"searchCriteria[currentPage]": number}
        for index, one in enumerate(filters):
            prefix = f"searchCriteria[filter_groups][{index}][filters][0]"
            query |= {
                f"{prefix}[field]": one.field,
                f"{prefix}[value]": one.value,
                f"{prefix}[condition_type]": one.condition,
            }
        for index, field in enumerate(order.split()):
            query[f"searchCriteria[sortOrders][{index}][field]"] = field.lstrip("-")
            query[f"searchCriteria[sortOrders][{index}][direction]"] = (
                "DESC" if field[0] == "-" else "ASC"
            )

        while True:
            query["searchCriteria[pageSize]"] = asked = min(size, self._page_size)
            try:
                reply = self.get(path, store, query)
                return reply["items"] or [], reply["total_count"]
            except OverLimit as error:
                if error.limit >= asked:
                    raise
                self._page_size = error.limit

    def search(
        self, path: str, filters: Sequence[Filter] = (), *, order: str = "", store: str = ADMIN
    ) -> Iterator[Json]:
        # Past the last page, Magento repeats one, so only the count tells the end.
        seen = 0
        for number in count(1):
            items, total = self.page(path, filters, order=order, number=number, store=store)
            yield from items
            seen += len(items)
            if not items or seen >= total:
                return

    def search_among(
        self, path: str, field: str, values: Iterable[object], order: str, store: str = ADMIN
    ) -> list[Json]:
        def search(one: Filter) -> list[Json]:
            return list(self.search(path, [one], order=order, store=store))

        return [item for items in self.map(search, among(field, values)) for item in items]

    def _call(self, method: str, path: str, body: Json | None, store: str, *, is_read: bool) -> Any:
        url = f"{'all' if store == ADMIN else segment(store)}/V1/{path}"
        content = None if body is None else to_json(body)
        for attempt in range(1, ATTEMPTS + 1):
            try:
                response = self._request(method, url, content)
            except AnswerLost:
                if not is_read or attempt == ATTEMPTS:
                    raise
                self.pause(attempt)
                continue

            status = response.status_code
            may_repeat = status in _NOT_STARTED or (is_read and status >= 500)
            if not may_repeat or attempt == ATTEMPTS:
                break
            self.pause(attempt, response.headers.get("Retry-After", ""))
        return _content(response)

    def pause(self, attempt: int, retry_after: str = "") -> None:
        """Hold every connection back, twice as long with each attempt."""
        seconds = FIRST_PAUSE_SECONDS * 2 ** (attempt - 1)
        seconds = int(retry_after) if retry_after.isdecimal() else seconds
        until = time.monotonic() + min(seconds, LONGEST_PAUSE_SECONDS)
        self._quiet_until = max(self._quiet_until, until)

    def _request(self, method: str, url: str, content: bytes | None) -> httpx.Response:
        with self._slots:
            time.sleep(max(0, self._quiet_until - time.monotonic()))
            try:
                return self._http.request(method, url, content=content)
            except (httpx.ConnectError, httpx.ConnectTimeout) as error:
                cause = Message("Magento's API cannot be reached: %(error)s.", error=error)
                raise ShopUnavailable(cause) from None
            except httpx.HTTPError as error:
                cause = Message("Magento's API did not answer: %(error)s.", error=error)
                raise AnswerLost(cause) from None


def refusal_by_magento(reason: object) -> Problem:
    cause = Message("Magento refused it: %(reason)s", reason=reason)
    if "URL key" in str(reason):
        remedy = Message("Give this product another url_key.")
        return Problem("url_key_taken", cause, remedy, "url_key")
    return Problem("refused_by_magento", cause)


def segment(text: str) -> str:
    """Quote a SKU or a code for a path. Bare dots would be resolved as folders."""
    return quote(text, safe="") if text.strip(".") else text.replace(".", "%2E")


def among(field: str, values: Iterable[object]) -> Iterator[Filter]:
    """Yield filters that together match these values. Magento splits a list at every comma."""
    some: list[str] = []
    size = 0
    for value in dict.fromkeys(map(str, values)):
        if "," in value:
            yield Filter(field, value)
            continue
        some.append(value)
        size += len(quote(value, safe="")) + 3
        if len(some) == _FILTER_VALUES or size > _FILTER_CHARACTERS:
            yield Filter(field, ",".join(some), "in")
            some, size = [], 0
    if some:
        yield Filter(field, ",".join(some), "in")


def _content(response: httpx.Response) -> Any:
    status = response.status_code
    if response.is_success:
        with suppress(DecodeError):
            return from_json(response.content, object)
        raise AnswerLost(Message("What answers at shop.url is not Magento's API."))

    if (
        status < 500
        and "html" in response.headers.get("Content-Type", "")
        and status not in (413, 429)
    ):
        cause = Message(
            "A web page with the status %(status)s answers in place of Magento's API.",
            status=status,
        )
        raise ShopUnavailable(cause)

    text = str(error_reply(response))
    cause = Message("Magento's API answered %(status)s: %(response)s", status=status, response=text)
    if status == 400 and (limit := _LIMIT.search(text)):
        raise OverLimit(text, int(limit[1]))
    if status == 500 or (status == 400 and _PASSING_FAULT.search(text)):
        raise SaveFailed(cause)
    # The right to change a product's design is checked for each product.
    if status in (400, 404, 413) or (status == 401 and text.startswith("Not allowed")):
        raise ApiRefused(status, text)
    if status in (401, 403):
        raise NotAuthorized(cause)
    raise (AnswerLost if status > 500 and status != 503 else ShopUnavailable)(cause)
