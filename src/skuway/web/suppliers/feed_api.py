"""Suppliers' feeds in the JSON API. A secret can be stored, and is never given back."""

from typing import Annotated

from fastapi import APIRouter, Response
from pydantic import Field

from skuway.hub.intake.feeds import store
from skuway.hub.intake.feeds.access import Access
from skuway.hub.intake.feeds.jobs import last_deliveries, request_fetch
from skuway.hub.intake.feeds.sampling import add_columns_from_url
from skuway.hub.intake.feeds.store import FeedChange, FeedView
from skuway.hub.intake.suppliers.store import Supplier, get_supplier, save_supplier
from skuway.product.message import Message
from skuway.product.values import refusal
from skuway.runtime.jobs.records import JobRecord
from skuway.web.caller import Editor, Viewer
from skuway.web.parameters import Body
from skuway.web.replies import Queued, documented, json_reply

router = APIRouter()

Text = Annotated[str, Field(max_length=10_000)]


class FeedBody(Body):
    """What is left out stays as it is. An empty text removes it."""

    url: Text | None = Field(None, description="Another server drops the stored secrets.")
    schedule: Text | None = Field(None, description="Five cron fields, in the shop's time zone.")
    late_after_hours: int | None = Field(None, description="0 for never.")
    user: Text | None = None
    password: Text | None = None
    token: Text | None = Field(None, description="Sent as `Authorization: Bearer`.")
    header: Text | None = Field(None, description="`Name: value`.")
    key: Text | None = Field(None, description="The text of a private SSH key.")
    host_key: Text | None = Field(None, description="The SFTP server's `SHA256:…`.")


@router.get("/suppliers/{name}/feed", responses=documented(FeedView))
def get_feed(caller: Viewer, name: str) -> Response:
    """`null` for a supplier without a feed."""
    return json_reply(store.view_feed(caller.tenant, get_supplier(caller.tenant, name).name))


@router.patch("/suppliers/{name}/feed", responses=documented(FeedView))
def save_feed(caller: Editor, name: str, body: FeedBody) -> Response:
    saved = store.view_feed(caller.tenant, name)
    if body.url and body.url.strip() and not (saved and saved.url == body.url):
        _refuse_local_files(Access.of_url(body.url.strip()))
    store.save_feed(caller.tenant, name, FeedChange(**body.model_dump()))
    return json_reply(store.view_feed(caller.tenant, name))


@router.post("/suppliers/{name}/feed/columns", responses=documented(Supplier))
def add_columns(caller: Editor, name: str) -> Response:
    """Downloads the feed, and adds the columns that the mapping does not know yet."""
    supplier, feed = get_supplier(caller.tenant, name), store.find_feed(caller.tenant, name)
    if feed is None or feed.settings.access is None:
        cause = Message("The supplier %(name)s has no URL to fetch.", name=name)
        raise refusal("no_url", "url", cause)
    add_columns_from_url(caller.tenant, supplier, feed.settings.access)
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


def _refuse_local_files(access: Access) -> None:
    if access.names_local_files:
        cause = Message("A URL that is given here cannot name files on Skuway's server.")
        raise refusal("bad_url", "url", cause, Message("Give the key and the host key as text."))
