"""Suppliers' column mappings in the JSON API. Their files are sent to /api/dry-runs."""

import shutil
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Annotated

from fastapi import APIRouter, Form, Query, Response, UploadFile

from skuway.formats.supplier.layout import Layout
from skuway.hub.intake.feeds.store import save_feed
from skuway.hub.intake.suppliers import removal, store
from skuway.hub.intake.suppliers.product_range import RangeSize, ShownOffer, list_offers, range_size
from skuway.hub.intake.suppliers.store import Supplier
from skuway.web.caller import Editor, Viewer
from skuway.web.errors import ApiError
from skuway.web.replies import documented, json_reply
from skuway.web.suppliers import feed_api, set_up_api
from skuway.web.suppliers.bodies import SupplierBody
from skuway.web.translation import N_

router = APIRouter(tags=["Suppliers"])
router.include_router(feed_api.router)
router.include_router(set_up_api.router)


@router.get("/suppliers", responses=documented(list[Supplier]))
def list_suppliers(caller: Viewer) -> Response:
    return json_reply(store.list_suppliers(caller.tenant))


@router.post("/suppliers", status_code=201, responses=documented(Supplier, 201))
def add_supplier(
    caller: Editor,
    name: Annotated[str, Form(max_length=100)],
    sample: UploadFile,
    encoding: Annotated[str, Form(max_length=100)] = "utf-8",
) -> Response:
    """Guesses the mapping from the headers of a sample file. No product is taken in."""
    _refuse_taken_name(caller, name)
    return json_reply(
        _with_columns_of(sample, Supplier(name, Layout(encoding=encoding)), caller), 201
    )


@router.get("/suppliers/{name}", responses=documented(Supplier))
def get_supplier(caller: Viewer, name: str) -> Response:
    return json_reply(store.get_supplier(caller.tenant, name))


@router.put("/suppliers/{name}", responses=documented(Supplier))
def save_supplier(
    caller: Editor,
    name: str,
    body: SupplierBody,
    only_new: Annotated[bool, Query(description="Refuse if the name is taken.")] = False,
) -> Response:
    """Adds the supplier, or replaces its mapping.

    Members of `rules`, and those of `layout` from `preset` on, keep their values unless sent.
    """
    tenant = caller.tenant
    if only_new:
        _refuse_taken_name(caller, name)
    supplier = body.as_supplier(tenant, name)
    # Reading the shop's structure for the first time must not wait inside a transaction.
    store.check_supplier(tenant, supplier)
    with tenant.database.write():
        store.save_supplier(tenant, supplier)
        if body.feed:
            save_feed(tenant, name, body.feed.as_change(tenant, name))
    return json_reply(supplier)


@router.post("/suppliers/{name}/columns", responses=documented(Supplier))
def add_columns(caller: Editor, name: str, sample: UploadFile) -> Response:
    """Adds the columns of a sample file that the mapping does not know yet."""
    return json_reply(_with_columns_of(sample, store.get_supplier(caller.tenant, name), caller))


@router.delete("/suppliers/{name}", status_code=204)
def remove_supplier(caller: Editor, name: str) -> None:
    """Its products stay in the catalog. What waits is dropped, and its files go to `failed`."""
    removal.remove_supplier(caller.tenant, name, caller.name)


@router.get("/suppliers/{name}/waiting", responses=documented(removal.Waiting))
def show_waiting(caller: Viewer, name: str) -> Response:
    """What removing the supplier would drop."""
    return json_reply(removal.what_waits(caller.tenant, store.get_supplier(caller.tenant, name)))


@router.get("/suppliers/{name}/range", responses=documented(RangeSize))
def show_range(caller: Viewer, name: str) -> Response:
    """Counts what `/api/products` lists with `filter=supplier=NAME` and `missing_from=NAME`."""
    return json_reply(range_size(caller.tenant, store.get_supplier(caller.tenant, name).name))


@router.get("/product-offers/{sku:path}", responses=documented(list[ShownOffer]))
def show_offers(caller: Viewer, sku: str) -> Response:
    """What each supplier last said of a product's stock, cost and price. The best comes first."""
    return json_reply(list_offers(caller.tenant, sku))


def _refuse_taken_name(caller: Editor, name: str) -> None:
    if store.find_supplier(caller.tenant, name):
        raise ApiError(409, "name_taken", N_("There is already a supplier of that name."))


def _with_columns_of(sample: UploadFile, supplier: Supplier, caller: Editor) -> Supplier:
    with NamedTemporaryFile() as copy:
        shutil.copyfileobj(sample.file, copy)
        copy.flush()
        name = (sample.filename or "sample")[:200]
        store.add_columns(caller.tenant, supplier, Path(copy.name), name)
    store.save_supplier(caller.tenant, supplier)
    return supplier
