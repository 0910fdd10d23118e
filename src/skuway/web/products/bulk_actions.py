"""Previewing and starting bulk actions."""

from datetime import date

from fastapi import APIRouter, Request, Response
from pydantic import AwareDatetime, Field

from skuway.hub.catalog.search.finder import Selection
from skuway.hub.editing.bulk_actions import (
    CountChanged,
    Preview,
    Scheduled,
    list_scheduled,
    preview,
    start,
)
from skuway.hub.editing.operations import BulkAction, Operation
from skuway.product import limits
from skuway.product.change import ADMIN
from skuway.web.caller import Editor, Viewer
from skuway.web.errors import ApiError
from skuway.web.parameters import Body
from skuway.web.products.bodies import AnyValue, Name, Number
from skuway.web.replies import Queued, documented, json_reply
from skuway.web.translation import language_of, translate_sentence, translated

router = APIRouter()


class BulkRequest(Body):
    """Without `search`, `filters` and `skus`, it acts on the whole catalog."""

    operation: Operation
    field: Name | None = Field(None, description="The attribute to set or clear, or the price.")
    value: AnyValue = Field(None, description="The value, percentage, amount, category or website.")
    ending: AnyValue = Field(None, description="For a sale: round to an ending such as 0.99.")
    starts_on: date | None = Field(None, description="A sale's first day.")
    ends_on: date | None = Field(None, description="A sale's last day.")
    store: Name = Field(ADMIN, description="The store view whose values are tested and changed.")
    search: str = Field("", max_length=limits.SEARCH_CHARACTERS)
    filters: list[Name] = Field([], max_length=limits.SEARCH_FILTERS)
    skus: list[Name] | None = Field(None, max_length=limits.NAMED_SKUS)
    except_skus: list[Name] = Field([], max_length=limits.NAMED_SKUS)
    run_at: AwareDatetime | None = Field(None, description="When to do it. Without it, at once.")
    expected_count: Number | None = Field(
        None, description="The preview's count. If another number matches, nothing is started."
    )

    @property
    def selection(self) -> Selection:
        return Selection(self.search, self.filters, self.store, self.skus, self.except_skus)

    @property
    def action(self) -> BulkAction:
        sale = (self.ending, self.starts_on, self.ends_on)
        return BulkAction(self.operation, self.field, self.value, self.store, *sale)


@router.post("/bulk-actions/preview", responses=documented(Preview))
def preview_bulk_action(request: Request, caller: Editor, body: BulkRequest) -> Response:
    """Count the products, and show a few before and after. Nothing is written."""
    shown = preview(caller.tenant, body.selection, body.action)
    for sampled in shown.sample:
        sampled.problems = translated(request, sampled.problems)
    return json_reply(shown)


@router.post("/bulk-actions", status_code=202)
def start_bulk_action(caller: Editor, body: BulkRequest) -> Queued:
    """Queue a job that does the action to every product that matches now."""
    try:
        terms = (body.expected_count, body.run_at)
        job_id = start(caller.tenant, body.selection, body.action, caller.name, *terms)
    except CountChanged as changed:
        raise ApiError(409, changed.problem.code, str(changed.problem)) from None
    return Queued(job_id=job_id)


@router.get("/bulk-actions/scheduled", responses=documented(list[Scheduled]))
def list_scheduled_actions(request: Request, caller: Viewer) -> Response:
    """List the actions that wait for their time. Cancel one as any job."""
    scheduled = list_scheduled(caller.tenant)
    for one in scheduled:
        one.title = translate_sentence(one.title, language_of(request))
    return json_reply(scheduled)
