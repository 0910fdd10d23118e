"""The page of held values, and the panel of differences on a held job's page."""

from fastapi import APIRouter, Request, Response

from skuway.hub.editing.decisions import (
    Chosen,
    count_waiting_values,
    last_waiting_id,
    list_waiting_values,
)
from skuway.hub.intake.guards.files import DIFFERENCES, held_differences
from skuway.runtime.jobs.records import count_jobs, get_job
from skuway.runtime.jobs.tables import State
from skuway.web.caller import Viewer
from skuway.web.parameters import JobFilter, PageNumber
from skuway.web.rendering import render

router = APIRouter()

SHOWN = 100
PAGE_SIZE = 50


@router.get("/held-values")
def held_values_page(
    request: Request, caller: Viewer, job_id: JobFilter = None, page: PageNumber = 1
) -> Response:
    tenant = caller.tenant
    chosen = Chosen(is_held=True, job_id=job_id, up_to=last_waiting_id(tenant))
    total = count_waiting_values(tenant, chosen)
    # Deciding on the last values of a page leaves its reader on the one before.
    page = min(page, max(1, -(-total // PAGE_SIZE)))
    return render(
        request,
        "guards/held_values.html",
        values=list_waiting_values(tenant, chosen, offset=(page - 1) * PAGE_SIZE, limit=PAGE_SIZE),
        choice={"job_id": job_id, "up_to": chosen.up_to},
        job=get_job(tenant, job_id) if job_id else None,
        held_files=count_jobs(tenant)[State.HELD],
        total=total,
        page=page,
        size=PAGE_SIZE,
    )


@router.get("/jobs/{job_id}/differences")
def differences_panel(request: Request, caller: Viewer, job_id: int) -> Response:
    job = get_job(caller.tenant, job_id)
    differences = held_differences(caller.tenant, job.id, SHOWN)
    return render(
        request, "guards/differences.html", job=job, differences=differences, file=DIFFERENCES
    )
