"""The list of the jobs that carried a file's rows to the shop."""

from fastapi import APIRouter, Request, Response

from skuway.hub.publish.feedback.file_rows import publishing_jobs
from skuway.runtime.jobs.records import get_job, list_jobs
from skuway.web.caller import Viewer
from skuway.web.rendering import render

router = APIRouter()


@router.get("/jobs/{job_id}/publications")
def publications_panel(request: Request, caller: Viewer, job_id: int) -> Response:
    tenant = caller.tenant
    ids = publishing_jobs(tenant, get_job(tenant, job_id).id)
    return render(request, "receipts/publications.html", jobs=list_jobs(tenant, ids=ids)[::-1])
