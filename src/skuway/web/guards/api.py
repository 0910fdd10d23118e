"""What a guard saw. A held job is approved or rejected under /api/jobs."""

from fastapi import APIRouter, Response

from skuway.hub.intake.guards.files import HeldDifference, held_differences
from skuway.runtime.jobs.records import get_job
from skuway.web.caller import Viewer
from skuway.web.parameters import PageSize
from skuway.web.replies import documented, json_reply

router = APIRouter(tags=["Jobs"])


@router.get("/jobs/{job_id}/differences", responses=documented(list[HeldDifference]))
def list_held_differences(caller: Viewer, job_id: int, limit: PageSize = 100) -> Response:
    """The differences for which a guard held a file. The job's CSV file has all others."""
    return json_reply(held_differences(caller.tenant, get_job(caller.tenant, job_id).id, limit))
