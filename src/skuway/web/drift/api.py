"""Pull and drift in the JSON API."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Response
from msgspec import Struct
from pydantic import Field

from skuway.hub.follow import jobs
from skuway.hub.follow.findings import Drift, DriftKind, DriftSelection, count_drift, list_drift
from skuway.hub.follow.settling import Winner
from skuway.web.caller import Editor, Viewer
from skuway.web.errors import ApiError
from skuway.web.parameters import Body, PageSize, SearchText
from skuway.web.replies import Queued, documented, json_reply
from skuway.web.translation import N_

router = APIRouter(tags=["Pull and drift"])

Names = Annotated[
    list[Annotated[str, Field(max_length=200, pattern=r"^[^\x00]*$")]],
    Field(min_length=1, max_length=10_000),
]


class DriftChoice(Body):
    """Which of the listed drift to settle. Each part narrows it."""

    skus: Names | None = None
    fields: Names | None = None
    kind: DriftKind | None = None
    all: bool = Field(False, description="Needed when nothing narrows it.")


class DriftReport(Struct):
    checked_at: datetime | None
    counts: dict[DriftKind, int]
    products: list[Drift]


@router.post("/pull", status_code=202)
def pull_the_shop(caller: Editor) -> Queued:
    """Read the shop's structure and products into the hub. Nothing is written to the shop."""
    return Queued(job_id=jobs.start_pull(caller.tenant, caller.name))


@router.post("/drift/check", status_code=202)
def look_for_drift(caller: Editor) -> Queued:
    return Queued(job_id=jobs.start_check(caller.tenant, caller.name))


@router.get("/drift", responses=documented(DriftReport))
def show_drift(
    caller: Viewer,
    field: SearchText = "",
    kind: DriftKind | None = None,
    after: SearchText = "",
    limit: PageSize = 100,
) -> Response:
    """What others have changed, by SKU. `after` is the last SKU of the page before."""
    selection = DriftSelection(fields=[field] if field else None, kind=kind)
    check = jobs.last_check(caller.tenant)
    products = list_drift(caller.tenant, selection, after=after, limit=limit)
    counts = count_drift(caller.tenant, selection)
    return json_reply(DriftReport(check.ended_at if check else None, counts, products))


@router.post("/drift/publish-ours", status_code=202)
def publish_ours(caller: Editor, choice: DriftChoice) -> Queued:
    """Puts the earlier values back, makes a deleted product again, and frees a stranded one."""
    return _settle(caller, Winner.OURS, choice)


@router.post("/drift/take-theirs", status_code=202)
def take_theirs(caller: Editor, choice: DriftChoice) -> Queued:
    """Leaves the shop as it is, and takes the chosen changes off the list."""
    return _settle(caller, Winner.THEIRS, choice)


def _settle(caller: Editor, winner: Winner, choice: DriftChoice) -> Queued:
    selection = DriftSelection(choice.skus, choice.fields, choice.kind)
    if selection == DriftSelection() and not choice.all:
        raise ApiError(422, "nothing_chosen", N_("Give skus, fields or kind, or set all to true."))
    return Queued(job_id=jobs.start_settling(caller.tenant, caller.name, winner, selection))
