"""The drift page."""

from typing import Literal

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse

from skuway.hub.follow import jobs
from skuway.hub.follow.findings import (
    DriftKind,
    DriftSelection,
    count_drift,
    drifting_fields,
    list_drift,
)
from skuway.web.caller import Viewer
from skuway.web.parameters import PageNumber, SearchText
from skuway.web.rendering import render

router = APIRouter()

PAGE_SIZE = 50


@router.get("/drift")
def drift_page(
    request: Request,
    caller: Viewer,
    kind: DriftKind | Literal[""] = "",
    field: SearchText = "",
    page: PageNumber = 1,
) -> HTMLResponse:
    tenant = caller.tenant
    selection = DriftSelection(fields=[field] if field else None, kind=kind or None)
    total = sum(count_drift(tenant, selection).values())
    # Settling the last products of a page leaves its reader on the one before.
    page = min(page, max(1, -(-total // PAGE_SIZE)))

    return render(
        request,
        "drift/drift.html",
        check=jobs.last_check(tenant),
        unended=jobs.unended_jobs(tenant),
        failure=jobs.last_failure(tenant),
        every_hours=tenant.settings.drift.every_hours,
        is_following=bool(tenant.settings.drift.follow_seconds),
        counts=count_drift(tenant, DriftSelection()),
        drifting_fields=drifting_fields(tenant),
        selection=selection,
        products=list_drift(tenant, selection, offset=(page - 1) * PAGE_SIZE, limit=PAGE_SIZE),
        total=total,
        page=page,
        size=PAGE_SIZE,
    )
