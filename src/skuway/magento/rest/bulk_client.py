"""Magento's own bulk API, to which small requests are forwarded."""

from collections.abc import Sequence
from typing import Self, TypeVar
from urllib.parse import quote

import httpx
from msgspec import DecodeError, Struct

from skuway.magento.rest.connection import connect, error_reply
from skuway.product.encoding import from_json
from skuway.product.message import Message

Reply = TypeVar("Reply")


class MagentoUnavailable(ConnectionError):
    """Magento's API cannot be used now. The text says why, and holds no token."""


class NotQueued(MagentoUnavailable):
    """The request certainly did not reach Magento's queue."""


class NotAuthorized(NotQueued):
    """Magento does not take the token or the signature, or the integration lacks a right."""


class MagentoRefused(Exception):
    """Magento read the request and will not take it."""


class QueuedItem(Struct):
    id: int
    status: str
    error_message: str | None = None


class QueuedBulk(Struct):
    bulk_uuid: str
    request_items: list[QueuedItem]


class Operation(Struct):
    id: int
    """The item's position in the request that Magento got."""
    status: int
    result_message: str | None = None
    error_code: int | None = None
    result_serialized_data: str | None = None


class _BulkStatus(Struct):
    operations_list: list[Operation] = []


class _Saved(Struct):
    id: int | None = None


class RestClient:
    def __init__(self, url: str, **keys: str) -> None:
        self._http = connect(url, **keys)

    def send(self, method: str, store: str | None, items: Sequence[bytes]) -> QueuedBulk:
        """Queue items, each a JSON object, under a store code or the default store."""
        scope = f"{quote(store, safe='')}/" if store else ""
        route = "products" if method == "POST" else "products/bySku"
        body = b"[" + b",".join(items) + b"]"
        return self._call(method, f"{scope}async/bulk/V1/{route}", QueuedBulk, body)

    def operations(self, bulk_uuid: str, route: str = "status") -> list[Operation]:
        path = f"V1/bulk/{quote(bulk_uuid, safe='')}/{route}"
        return self._call("GET", path, _BulkStatus).operations_list

    def product_ids(self, bulk_uuid: str) -> dict[int, int]:
        """Return the ids of the saved products by operation. This reply is a large one."""
        saved = {
            operation.id: from_json(operation.result_serialized_data, _Saved).id
            for operation in self.operations(bulk_uuid, "detailed-status")
            if operation.result_serialized_data and operation.result_serialized_data[0] == "{"
        }
        return {number: product_id for number, product_id in saved.items() if product_id}

    def _call(self, method: str, path: str, kind: type[Reply], body: bytes | None = None) -> Reply:
        try:
            response = self._http.request(method, path, content=body)
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            raise NotQueued(
                Message("Magento's API cannot be reached: %(error)s.", error=error)
            ) from error
        except httpx.HTTPError as error:
            raise MagentoUnavailable(
                Message("Magento's API did not answer: %(error)s.", error=error)
            ) from error

        status = response.status_code
        if body and status in (400, 413):
            raise MagentoRefused(str(error_reply(response)))
        if status == 401:
            raise NotAuthorized(
                Message(
                    "Magento's API answered %(status)s: %(response)s",
                    status=status,
                    response=str(error_reply(response)),
                )
            )
        if not response.is_success:
            kind_of_fault = NotQueued if status < 500 or status == 503 else MagentoUnavailable
            raise kind_of_fault(
                Message(
                    "Magento's API answered %(status)s: %(response)s",
                    status=status,
                    response=str(error_reply(response)),
                )
            )

        try:
            return from_json(response.content, kind)
        except DecodeError as error:
            raise MagentoUnavailable(
                Message("What answers at shop.url is not Magento's API.")
            ) from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()
