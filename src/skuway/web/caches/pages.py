"""The notice of stale caches on a job's page."""

from fastapi import APIRouter, Request, Response

from skuway.hub.publish.feedback.file_rows import publishing_jobs
from skuway.runtime.jobs.records import get_job
from skuway.runtime.storage.stale_caches import find_stale
from skuway.web.caller import Viewer
from skuway.web.rendering import render

router = APIRouter()


@router.get("/jobs/{job_id}/caches")
def caches_notice(request: Request, caller: Viewer, job_id: int) -> Response:
    job = get_job(caller.tenant, job_id)
    if job.kind != "intake":
        stale = find_stale(caller.tenant, job.id)
        return render(request, "caches/notice.html", stale=stale, job_id=job.id)

    # A file's rows are written by other jobs, which it may share with other files.
    stale = find_stale(caller.tenant)
    if stale and set(stale.jobs).isdisjoint([job.id, *publishing_jobs(caller.tenant, job.id)]):
        stale = None
    return render(request, "caches/notice.html", stale=stale, job_id=None)
