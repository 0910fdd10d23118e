"""The list of jobs, a job, and all of its problems of one cause."""

from enum import StrEnum

from fastapi import APIRouter, Request, Response

from skuway.runtime.jobs import records
from skuway.runtime.jobs.control import allowed_actions
from skuway.runtime.jobs.presence import living_workers
from skuway.runtime.jobs.tables import State
from skuway.web.caller import Viewer
from skuway.web.errors import ApiError
from skuway.web.parameters import Before, PageNumber, SearchText
from skuway.web.rendering import render
from skuway.web.translation import N_

router = APIRouter(prefix="/jobs")

JOBS_PER_PAGE = 50
PROBLEMS_PER_PAGE = 100
PROBLEMS_PER_GROUP = 5


class Tab(StrEnum):
    ALL = "all"
    OPEN = "open"
    HELD = "held"
    FAILED = "failed"


TAB_STATES = {
    Tab.ALL: [],
    Tab.OPEN: [State.QUEUED, State.RUNNING, State.WAITING],
    Tab.HELD: [State.HELD],
    Tab.FAILED: [State.FAILED],
}


@router.get("")
def jobs_page(
    request: Request,
    caller: Viewer,
    show: Tab = Tab.ALL,
    kind: SearchText = "",
    search: SearchText = "",
    before: Before = None,
) -> Response:
    jobs = records.list_jobs(
        caller.tenant,
        states=TAB_STATES[show],
        kinds=[kind] if kind else [],
        search=search.strip(),
        before=before,
        limit=JOBS_PER_PAGE + 1,
    )
    counts = records.count_jobs(caller.tenant)
    return render(
        request,
        "jobs/jobs.html",
        jobs=jobs[:JOBS_PER_PAGE],
        has_older=len(jobs) > JOBS_PER_PAGE,
        tab_counts={tab: sum(map(counts.__getitem__, TAB_STATES[tab])) for tab in Tab},
        show=show,
        kind=kind,
        search=search,
        before=before,
    )


@router.get("/{job_id}")
def job_page(request: Request, caller: Viewer, job_id: int) -> Response:
    tenant = caller.tenant
    job = records.get_job(tenant, job_id)
    groups = [
        (
            group,
            records.list_problems(
                tenant, job_id, code=group.code, warning=group.warning, limit=PROBLEMS_PER_GROUP
            ),
        )
        for group in records.problem_groups(tenant, job_id)
    ]
    return render(
        request,
        "jobs/job.html",
        job=job,
        groups=groups,
        files=records.list_files(tenant, job_id),
        actions=allowed_actions(job),
        has_worker=bool(living_workers(tenant.installation)),
    )


@router.get("/{job_id}/problems")
def problems_page(
    request: Request,
    caller: Viewer,
    job_id: int,
    code: SearchText,
    warning: bool = False,
    page: PageNumber = 1,
) -> Response:
    job = records.get_job(caller.tenant, job_id)
    groups = records.problem_groups(caller.tenant, job_id)
    group = next((each for each in groups if (each.code, each.warning) == (code, warning)), None)
    if group is None:
        raise ApiError(404, "unknown_problem", N_("This job has no problem of that kind."))

    size = PROBLEMS_PER_PAGE
    problems = records.list_problems(
        caller.tenant, job_id, code=code, warning=warning, offset=(page - 1) * size, limit=size
    )
    return render(
        request, "jobs/problems.html", job=job, group=group, problems=problems, page=page, size=size
    )
