"""Saving the grid's edits, and learning what became of them."""

from typing import Annotated

from fastapi import APIRouter, Request, Response
from msgspec import Struct
from pydantic import Field

from skuway.hub.editing.edits import Edit, EditConflict, conflicts_of_job, queue_edits, save_edits
from skuway.product import limits
from skuway.product.change import ADMIN
from skuway.product.pending import DISABLED, ENABLED
from skuway.product.problem import Problem
from skuway.runtime.jobs.records import UnknownJob, get_job, list_problems
from skuway.runtime.jobs.tables import State
from skuway.web.caller import Editor, Viewer
from skuway.web.parameters import LARGEST_NUMBER, Body
from skuway.web.products.bodies import Name, Number, Values
from skuway.web.replies import Queued, documented, json_reply
from skuway.web.translation import language_of, translate_sentence, translated

ROUTE = "/bulk-update-products-excel"

router = APIRouter()


class EditedRow(Body):
    sku: Name
    is_enabled: bool | None = None
    version: Number | None = Field(
        None, description="The version that you saw. A field changed since is not overwritten."
    )
    store: Name | None = Field(None, description="A store view's code. Without it: the defaults.")
    values: Values = {}

    def as_edit(self) -> Edit:
        status = (
            {} if self.is_enabled is None else {"status": ENABLED if self.is_enabled else DISABLED}
        )
        return Edit(self.sku.strip(), {**self.values, **status}, self.store or ADMIN, self.version)


class EditedRows(Body):
    products: Annotated[list[EditedRow], Field(min_length=1, max_length=limits.REQUEST_ITEMS)]


class SaveResult(Struct):
    state: State
    reason: str | None
    counts: dict[str, int]
    problems: list[Problem]
    """Once the job has ended. A product with a problem that is no warning was not saved."""
    conflicts: list[EditConflict]


@router.post(ROUTE, status_code=202)
def save_rows(caller: Editor, body: EditedRows) -> Queued:
    """Queue a job that saves changed cells. Each product is saved whole, or refused alone."""
    edits = [row.as_edit() for row in body.products]
    return Queued(job_id=queue_edits(caller.tenant, edits, caller.name))


@router.get(ROUTE + "/{job_id}", responses=documented(SaveResult))
def show_save(request: Request, caller: Viewer, job_id: int) -> Response:
    """Tell what a save has done. A product's `publication` then says when it is live."""
    job = get_job(caller.tenant, job_id)
    if job.kind != save_edits.name:
        raise UnknownJob(job_id)

    reason = job.reason and translate_sentence(job.reason, language_of(request))
    result = SaveResult(job.state, reason, job.counts, [], [])
    if job.ended_at:
        problems = list_problems(caller.tenant, job_id, limit=LARGEST_NUMBER)
        result.problems = translated(request, problems)
        result.conflicts = conflicts_of_job(caller.tenant, job_id)
    return json_reply(result)
