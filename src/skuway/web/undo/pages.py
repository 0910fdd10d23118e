"""The Undo button of a job's page."""

from fastapi import APIRouter, Request, Response

from skuway.runtime.jobs.records import get_job
from skuway.undo import can_undo
from skuway.web.caller import Viewer
from skuway.web.rendering import render

router = APIRouter()


@router.get("/jobs/{job_id}/undo-button")
def undo_button(request: Request, caller: Viewer, job_id: int) -> Response:
    job = get_job(caller.tenant, job_id)
    return render(request, "undo/button.html", job=job, can_undo=can_undo(caller.tenant, job))
