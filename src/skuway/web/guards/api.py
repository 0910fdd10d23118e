"""What the guards hold. A file that is held whole is approved or rejected under /api/jobs."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from msgspec import Struct

from skuway.hub.editing.decisions import (
    Chosen,
    Decided,
    WaitingValue,
    count_waiting_values,
    list_waiting_values,
)
from skuway.hub.intake.guards.files import HeldDifference, held_differences
from skuway.runtime.jobs.records import LARGEST_ID, get_job
from skuway.web.caller import Editor, Viewer
from skuway.web.decisions import ValueChoice, decide_chosen
from skuway.web.parameters import JobFilter, PageSize, SearchText
from skuway.web.replies import documented, json_reply

router = APIRouter(tags=["Guards"])


class HeldValues(Struct):
    held_values: list[WaitingValue]
    total: int


@router.get("/held-values", responses=documented(HeldValues))
def list_held_values(
    caller: Viewer,
    sku: SearchText = "",
    source: SearchText = "",
    job_id: JobFilter = None,
    after: Annotated[int, Query(ge=0, le=LARGEST_ID, description="The last id read.")] = 0,
    limit: PageSize = 100,
) -> Response:
    """The prices that wait for a person, the oldest first."""
    chosen = Chosen(True, skus=[sku] if sku else None, source=source or None, job_id=job_id)
    values = list_waiting_values(caller.tenant, chosen, after=after, limit=limit)
    return json_reply(HeldValues(values, count_waiting_values(caller.tenant, chosen)))


@router.post("/held-values/approve", responses=documented(Decided))
def approve_held_values(request: Request, caller: Editor, choice: ValueChoice) -> Response:
    """They go to the shop. One that a later price has replaced is passed over."""
    return decide_chosen(request, caller, choice, is_held=True, write=True)


@router.post("/held-values/reject", responses=documented(Decided))
def reject_held_values(request: Request, caller: Editor, choice: ValueChoice) -> Response:
    """The shop keeps its prices."""
    return decide_chosen(request, caller, choice, is_held=True, write=False)


@router.get("/jobs/{job_id}/differences", responses=documented(list[HeldDifference]))
def list_held_differences(caller: Viewer, job_id: int, limit: PageSize = 100) -> Response:
    """The differences for which a guard held a file. The job's CSV file has all others."""
    return json_reply(held_differences(caller.tenant, get_job(caller.tenant, job_id).id, limit))
