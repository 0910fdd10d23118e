"""Jobs in the JSON API."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from msgspec.structs import asdict

from skuway.hub.receipts.reading import receipt_of
from skuway.hub.receipts.records import Receipt
from skuway.product.problem import Problem
from skuway.runtime.jobs import control, records
from skuway.runtime.jobs.records import JobFile, JobRecord, ProblemGroup
from skuway.runtime.jobs.tables import State
from skuway.runtime.storage.stale_caches import StaleCaches, find_stale
from skuway.web.caller import Editor, Viewer
from skuway.web.errors import ApiError
from skuway.web.jobs.problem_sheet import problem_sheet
from skuway.web.parameters import Before, Offset, PageSize, SearchText
from skuway.web.replies import DOWNLOAD, documented, download, json_reply
from skuway.web.translation import N_, language_of

router = APIRouter(prefix="/jobs", tags=["Jobs"])


class JobDetails(JobRecord):
    problem_groups: list[ProblemGroup]
    files: list[JobFile]
    receipt: Receipt | None
    """Where the rows of a file of products stand now."""
    stale_caches: StaleCaches | None
    """Magento's caches that someone must still clean for this job."""


@router.get("", responses=documented(list[JobRecord]))
def list_jobs(
    caller: Viewer,
    state: Annotated[list[State], Query(default_factory=list)],
    kind: SearchText = "",
    search: SearchText = "",
    before: Before = None,
    limit: PageSize = 50,
) -> Response:
    """The newest first. `search` looks in the title, which for a file is its name."""
    kinds = [kind] if kind else []
    return json_reply(
        records.list_jobs(
            caller.tenant, states=state, kinds=kinds, search=search, before=before, limit=limit
        )
    )


@router.get("/{job_id}", responses=documented(JobDetails))
def show_job(caller: Viewer, job_id: int) -> Response:
    """A job has ended once it is `finished`, `failed` or `cancelled`."""
    job = records.get_job(caller.tenant, job_id)
    groups = records.problem_groups(caller.tenant, job_id)
    files = records.list_files(caller.tenant, job_id)
    return json_reply(
        JobDetails(
            **asdict(job),
            problem_groups=groups,
            files=files,
            receipt=receipt_of(caller.tenant, job),
            stale_caches=find_stale(caller.tenant, job_id),
        )
    )


@router.get("/{job_id}/problems", responses=documented(list[Problem]))
def list_problems(
    caller: Viewer, job_id: int, code: SearchText = "", offset: Offset = 0, limit: PageSize = 100
) -> Response:
    job = records.get_job(caller.tenant, job_id)
    return json_reply(
        records.list_problems(caller.tenant, job.id, code=code or None, offset=offset, limit=limit)
    )


@router.get("/{job_id}/problems.csv", response_class=Response, responses=DOWNLOAD)
def download_problems(caller: Viewer, job_id: int, request: Request) -> Response:
    """Every problem, with its cause in the Accept-Language."""
    job = records.get_job(caller.tenant, job_id)
    sheet = problem_sheet(records.iter_problems(caller.tenant, job.id), language_of(request))
    return download(f"job-{job.id}-problems.csv", sheet)


@router.get("/{job_id}/files/{name:path}", response_class=Response, responses=DOWNLOAD)
def download_file(caller: Viewer, job_id: int, name: str) -> Response:
    job = records.get_job(caller.tenant, job_id)
    for file in records.list_files(caller.tenant, job.id):
        if file.name == name:
            return download(name, caller.tenant.files.chunks(file.digest))
    raise ApiError(404, "unknown_file", N_("This job has no file of that name."))


@router.post("/{job_id}/retry", responses=documented(JobRecord))
def retry(caller: Editor, job_id: int) -> Response:
    """Runs a waiting job now, or a failed or cancelled one again from where it stopped."""
    control.retry(caller.tenant, job_id)
    return json_reply(records.get_job(caller.tenant, job_id))


@router.post("/{job_id}/cancel", responses=documented(JobRecord))
def cancel(caller: Editor, job_id: int) -> Response:
    """What the job has already written stays."""
    control.cancel(caller.tenant, job_id, caller.name)
    return json_reply(records.get_job(caller.tenant, job_id))


@router.post("/{job_id}/approve", responses=documented(JobRecord))
def approve(caller: Editor, job_id: int) -> Response:
    """Lets a held job go on."""
    control.approve(caller.tenant, job_id, caller.name)
    return json_reply(records.get_job(caller.tenant, job_id))


@router.post("/{job_id}/reject", responses=documented(JobRecord))
def reject(caller: Editor, job_id: int) -> Response:
    """Ends a held job without its changes."""
    control.reject(caller.tenant, job_id, caller.name)
    return json_reply(records.get_job(caller.tenant, job_id))
