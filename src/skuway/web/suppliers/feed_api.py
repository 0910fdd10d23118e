"""Suppliers' feeds in the JSON API. A secret can be stored, and is never given back."""

from fastapi import APIRouter, Response

from skuway.hub.intake.feeds import store
from skuway.hub.intake.feeds.jobs import last_deliveries, request_fetch
from skuway.hub.intake.feeds.sampling import add_columns_from_url, saved_access
from skuway.hub.intake.feeds.store import FeedView
from skuway.hub.intake.suppliers.store import Supplier, get_supplier, save_supplier
from skuway.runtime.jobs.records import JobRecord
from skuway.web.caller import Editor, Viewer
from skuway.web.replies import Queued, documented, json_reply
from skuway.web.suppliers.bodies import FeedBody

router = APIRouter()


@router.get("/suppliers/{name}/feed", responses=documented(FeedView))
def get_feed(caller: Viewer, name: str) -> Response:
    """`null` for a supplier without a feed."""
    return json_reply(store.view_feed(caller.tenant, get_supplier(caller.tenant, name).name))


@router.patch("/suppliers/{name}/feed", responses=documented(FeedView))
def save_feed(caller: Editor, name: str, body: FeedBody) -> Response:
    store.save_feed(caller.tenant, name, body.as_change(caller.tenant, name))
    return json_reply(store.view_feed(caller.tenant, name))


@router.post("/suppliers/{name}/feed/columns", responses=documented(Supplier))
def add_columns(caller: Editor, name: str) -> Response:
    """Downloads the feed, and adds the columns that the mapping does not know yet."""
    supplier = get_supplier(caller.tenant, name)
    add_columns_from_url(caller.tenant, supplier, saved_access(caller.tenant, name))
    save_supplier(caller.tenant, supplier)
    return json_reply(supplier)


@router.post("/suppliers/{name}/fetch", status_code=202)
def fetch(caller: Editor, name: str) -> Queued:
    """Fetches the feed now. If it has changed, the job that takes it in is the next delivery."""
    return Queued(job_id=request_fetch(caller.tenant, name, caller.name))


@router.get("/suppliers/{name}/deliveries", responses=documented(list[JobRecord]))
def list_deliveries(caller: Viewer, name: str) -> Response:
    """The last ten files with their counts, and fetches that went wrong."""
    return json_reply(last_deliveries(caller.tenant, get_supplier(caller.tenant, name).name))
