"""The panel of differences on a held job's page."""

from fastapi import APIRouter, Request, Response

from skuway.hub.intake.guards.files import DIFFERENCES, held_differences
from skuway.runtime.jobs.records import get_job
from skuway.web.caller import Viewer
from skuway.web.rendering import render

router = APIRouter()

SHOWN = 100


@router.get("/jobs/{job_id}/differences")
def differences_panel(request: Request, caller: Viewer, job_id: int) -> Response:
    job = get_job(caller.tenant, job_id)
    differences = held_differences(caller.tenant, job.id, SHOWN)
    return render(
        request, "guards/differences.html", job=job, differences=differences, file=DIFFERENCES
    )
