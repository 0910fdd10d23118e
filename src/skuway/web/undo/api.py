"""Undoing a job."""

from fastapi import APIRouter
from pydantic import BaseModel

from skuway.undo import start_undo
from skuway.web.caller import Editor

router = APIRouter(tags=["Jobs"])


class QueuedUndo(BaseModel):
    job_id: int


@router.post("/jobs/{job_id}/undo", status_code=202)
def undo_job(caller: Editor, job_id: int) -> QueuedUndo:
    """Queues a job that takes this one back. Fields changed again since are kept and listed."""
    return QueuedUndo(job_id=start_undo(caller.tenant, job_id, caller.name))
