"""Undoing a job."""

from fastapi import APIRouter

from skuway.undo import start_undo
from skuway.web.caller import Editor
from skuway.web.replies import Queued

router = APIRouter(tags=["Jobs"])


@router.post("/jobs/{job_id}/undo", status_code=202)
def undo_job(caller: Editor, job_id: int) -> Queued:
    """Queues a job that takes this one back. Fields changed again since are kept and listed."""
    return Queued(job_id=start_undo(caller.tenant, job_id, caller.name))
