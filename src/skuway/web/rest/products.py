"""The routes that take products in bulk."""

from typing import Any

from fastapi import APIRouter, Request, Response
from msgspec import Struct

from skuway.importer.bulk.accepting import Sender, accept_request
from skuway.importer.bulk.records import UserType
from skuway.importer.bulk.stores import may_be_store
from skuway.product.problem import ProblemError
from skuway.web.caller import Caller, Integrator
from skuway.web.errors import ApiError
from skuway.web.replies import documented
from skuway.web.rest.bodies import Body, documented_body
from skuway.web.rest.errors import in_magentos_words
from skuway.web.rest.streaming import with_streamed_list

router = APIRouter(prefix="/async/bulk/V1", tags=["Magento: bulk products"])


class ProductToSave(Struct):
    product: dict[str, Any]
    """Magento's product JSON."""


class ProductToDelete(Struct):
    sku: str


class AcceptedItem(Struct):
    id: int
    data_hash: str
    status: str = "accepted"


class AcceptedBulk(Struct):
    bulk_uuid: str
    request_items: list[AcceptedItem]
    errors: bool


ACCEPTED: dict[str, Any] = {"status_code": 202, "responses": documented(AcceptedBulk, 202)}
SAVING = {**ACCEPTED, "openapi_extra": documented_body(list[ProductToSave])}
DELETING = {**ACCEPTED, "openapi_extra": documented_body(list[ProductToDelete])}


@router.post("/pacemaker/products", **SAVING)
@router.put("/pacemaker/products", **SAVING)
@router.post("/products", **SAVING)
@router.put("/products", **SAVING)
@router.put("/products/bySku", **SAVING)
def save_products(request: Request, caller: Integrator, body: Body) -> Response:
    """Create or update products. The request is stored before it is answered."""
    return _accept(request, caller, body)


@router.delete("/products/bySku", **DELETING)
def delete_products(request: Request, caller: Integrator, body: Body) -> Response:
    """Delete products. The request is stored before it is answered."""
    return _accept(request, caller, body)


def _accept(request: Request, caller: Caller, body: Body) -> Response:
    store = request.path_params.get("store")
    if store is not None and not may_be_store(caller.tenant, store):
        raise ApiError(404, "not_found", "Request does not match any route.")

    user_type = UserType.ADMIN if caller.identity.role else UserType.INTEGRATION
    sender = Sender(caller.name, user_type, caller.identity.id)
    try:
        uuid, hashes = accept_request(caller.tenant, sender, request.method, store, body)
    except ProblemError as error:
        raise in_magentos_words(error.problem) from None

    accepted = (AcceptedItem(position, digest.hex()) for position, digest in enumerate(hashes))
    return with_streamed_list(AcceptedBulk(uuid, [], errors=False), "request_items", accepted, 202)
