"""The list of jobs, a job, and all of its problems of one cause."""

from enum import StrEnum

from fastapi import APIRouter, Request, Response
from msgspec.structs import replace

from skuway.hub.intake.dry_run import dry_run, tried_upload
from skuway.hub.intake.job import intake
from skuway.hub.intake.refused_rows import FILE_KINDS
from skuway.hub.intake.release import release
from skuway.hub.publish.feedback.file_rows import PUBLISHING_KINDS
from skuway.hub.receipts.reading import count_undecided, is_about_waiting
from skuway.hub.receipts.records import Status
from skuway.runtime.jobs import records
from skuway.runtime.jobs.control import allowed_actions
from skuway.runtime.jobs.presence import living_workers
from skuway.runtime.jobs.records import JobRecord
from skuway.runtime.jobs.tables import State
from skuway.runtime.storage.installation import Tenant
from skuway.web.caller import Viewer
from skuway.web.errors import ApiError
from skuway.web.parameters import Before, PageNumber, SearchText
from skuway.web.receipts.panel import receipt_panel
from skuway.web.rendering import is_scheduled, render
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
    publishing: bool = False,
) -> Response:
    has_hub = "hub" in caller.tenant.installation.settings.worker.sides
    hides_publishing = has_hub and show is Tab.ALL and not (publishing or kind or search)
    jobs = records.list_jobs(
        caller.tenant,
        states=TAB_STATES[show],
        kinds=[kind] if kind else [],
        without_kinds=[*PUBLISHING_KINDS, release.name] if hides_publishing else [],
        search=search.strip(),
        before=before,
        limit=JOBS_PER_PAGE + 1,
    )
    counts = records.count_jobs(caller.tenant)
    return render(
        request,
        "jobs/jobs.html",
        jobs=_with_current_counts(caller.tenant, jobs[:JOBS_PER_PAGE]),
        hides_publishing=hides_publishing,
        has_older=len(jobs) > JOBS_PER_PAGE,
        tab_counts={tab: sum(map(counts.__getitem__, TAB_STATES[tab])) for tab in Tab},
        show=show,
        kind=kind,
        search=search,
        before=before,
    )


@router.get("/{job_id}")
def job_page(
    request: Request,
    caller: Viewer,
    job_id: int,
    status: Status | None = None,
    page: PageNumber = 1,
) -> Response:
    tenant = caller.tenant
    (job,) = _with_current_counts(tenant, [records.get_job(tenant, job_id)])
    receipt = receipt_panel(tenant, job, status, page)
    groups = [
        (
            group,
            records.list_problems(
                tenant, job_id, code=group.code, warning=group.warning, limit=PROBLEMS_PER_GROUP
            ),
        )
        for group in records.problem_groups(tenant, job_id)
        # The receipt tells which of these still wait.
        if not (receipt and group.example.sku and is_about_waiting(group.code))
    ]
    return render(
        request,
        "jobs/job.html",
        job=job,
        groups=groups,
        receipt=receipt,
        has_refused_rows=job.kind in (*FILE_KINDS, "bulk_request")
        and any(map(job.counts.get, ("refused", "to_refuse"))),
        upload=tried_upload(tenant, job)[0] if job.kind == dry_run.name else None,
        ahead=_first_in_lane(tenant, job) if job.state is State.QUEUED else None,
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


def _with_current_counts(tenant: Tenant, jobs: list[JobRecord]) -> list[JobRecord]:
    """A file's job counts the values that it set aside. People have decided on some since."""
    undecided = count_undecided(tenant, [job.id for job in jobs if job.kind == intake.name])
    return [
        replace(job, counts={name: n for name, n in (job.counts | undecided[job.id]).items() if n})
        if job.id in undecided
        else job
        for job in jobs
    ]


def _first_in_lane(tenant: Tenant, job: JobRecord) -> JobRecord | None:
    earlier = records.list_jobs(tenant, states=TAB_STATES[Tab.OPEN], lane=job.lane, before=job.id)
    return next((one for one in reversed(earlier) if not is_scheduled(one)), None)
