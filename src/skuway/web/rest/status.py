"""Magento's four status routes."""

from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from operator import itemgetter
from typing import Annotated, Any, Generic, TypeVar

from fastapi import APIRouter, Query, Request, Response
from msgspec import Struct
from msgspec.structs import asdict

from skuway.importer.bulk.items import Item, Status, count_items, item_pages
from skuway.importer.bulk.records import BulkRequest, get_request, request_of_job
from skuway.importer.bulk.search import Criteria, search_items
from skuway.product.encoding import to_json
from skuway.product.problem import NotFound
from skuway.runtime.storage.installation import Tenant
from skuway.web.caller import Integrator
from skuway.web.errors import ApiError
from skuway.web.replies import documented
from skuway.web.rest.criteria import read_criteria
from skuway.web.rest.streaming import with_streamed_list

router = APIRouter(prefix="/V1/bulk", tags=["Magento: bulk status"])

Listed = TypeVar("Listed")
MAGENTO_TIME = "%Y-%m-%d %H:%M:%S"


class ShortOperation(Struct):
    id: int
    status: int
    """1 complete, 2 failed but retriable, 3 failed, 4 open, 5 rejected."""
    result_message: str | None
    error_code: int | None


class DetailedOperation(ShortOperation):
    bulk_uuid: str
    topic_name: str
    serialized_data: str | None
    """JSON whose `meta_information` is the item as sent. Null once the item is complete."""
    result_serialized_data: str | None
    """JSON with the product's `id` and `sku`, once the item is complete."""


class FoundOperation(DetailedOperation):
    extension_attributes: dict[str, str]


class BulkStatus(Struct, Generic[Listed]):
    operations_list: list[Listed]
    user_type: int
    bulk_id: str
    description: str
    start_time: str
    user_id: int
    operation_count: int


class FoundOperations(Struct):
    items: list[FoundOperation]
    search_criteria: Criteria
    total_count: int


@router.get("/{uuid}/status", responses=documented(BulkStatus[ShortOperation]))
def bulk_status(caller: Integrator, uuid: str) -> Response:
    """The status of every item. An item is complete only once it is in the shop."""
    request = _request(caller.tenant, uuid)
    operations = map(_short, chain.from_iterable(item_pages(caller.tenant, request.job_id)))
    return with_streamed_list(_summary(request), "operations_list", operations)


@router.get("/{uuid}/detailed-status", responses=documented(BulkStatus[DetailedOperation]))
def detailed_bulk_status(caller: Integrator, uuid: str) -> Response:
    """The status of every item, with what was sent or the product's id."""
    request = _request(caller.tenant, uuid)
    items = chain.from_iterable(item_pages(caller.tenant, request.job_id))
    operations = _detailed(caller.tenant, request, items)
    return with_streamed_list(_summary(request), "operations_list", operations)


@router.get("/{uuid}/operation-status/{status}")
def count_operations(caller: Integrator, uuid: str, status: int) -> int:
    """How many items have this status: the cheapest way to poll. 0 for an unknown request."""
    try:
        return count_items(caller.tenant, get_request(caller.tenant, uuid).job_id)[status]
    except NotFound:
        return 0


@router.get("", responses=documented(FoundOperations))
def search_operations(
    request: Request,
    caller: Integrator,
    _page_size: Annotated[int, Query(alias="searchCriteria[pageSize]")] = 0,
) -> Response:
    """Items across requests, by Magento's `searchCriteria`."""
    criteria = read_criteria(request.query_params.multi_items())
    page, total = search_items(caller.tenant, criteria)
    reply = FoundOperations([], criteria, total)
    return with_streamed_list(reply, "items", _found(caller.tenant, page))


def _request(tenant: Tenant, uuid: str) -> BulkRequest:
    try:
        return get_request(tenant, uuid)
    except NotFound:
        message = "Bulk uuid %bulkUuid not exist"
        raise ApiError(404, "unknown_bulk", message, parameters={"bulkUuid": uuid}) from None


def _summary(request: BulkRequest) -> BulkStatus[Any]:
    return BulkStatus(
        operations_list=[],
        user_type=request.user_type,
        bulk_id=request.uuid,
        description=f"Topic {request.topic}",
        start_time=f"{request.created_at:{MAGENTO_TIME}}",
        user_id=request.user_id,
        operation_count=request.size,
    )


def _short(item: Item) -> ShortOperation:
    message = item.message
    if item.status == Status.COMPLETE and item.result:
        message = f"Service execution success: {item.result}. {message or ''}".rstrip()
    return ShortOperation(item.position, item.status, message, item.error_code)


def _detailed(
    tenant: Tenant, request: BulkRequest, items: Iterable[Item]
) -> Iterator[DetailedOperation]:
    with tenant.files.open(request.body) as body:
        for item in items:
            sent = result = None
            if item.status == Status.COMPLETE:
                deleted = request.method == "DELETE"
                result = _text(deleted or {"id": item.product_id, "sku": item.sku})
            else:
                text = item.json_in(body).decode()
                sent = _text({"entity_id": None, "entity_link": "", "meta_information": text})
            yield DetailedOperation(
                **asdict(_short(item)),
                bulk_uuid=request.uuid,
                topic_name=request.topic,
                serialized_data=sent,
                result_serialized_data=result,
            )


def _found(tenant: Tenant, page: list[tuple[int, Item]]) -> Iterator[FoundOperation]:
    for request_id, rows in groupby(page, itemgetter(0)):
        request = request_of_job(tenant, request_id)
        extension = {"start_time": f"{request.created_at:{MAGENTO_TIME}}"}
        for operation in _detailed(tenant, request, map(itemgetter(1), rows)):
            yield FoundOperation(**asdict(operation), extension_attributes=extension)


def _text(value: object) -> str:
    return to_json(value).decode()
