"""Jobs, scans and workers as people and programs read them."""

from collections.abc import Collection, Iterator
from datetime import datetime
from typing import Any

from msgspec import Struct
from sqlalchemy import Row, func, select

from skuway.product.encoding import from_json
from skuway.product.message import Message
from skuway.product.problem import Problem, Refused
from skuway.runtime.jobs.tables import State, job_files, job_problems, jobs, scans, workers
from skuway.runtime.storage.installation import Installation, Tenant

LARGEST_ID = 2**63 - 1


class UnknownJob(Refused):
    def __init__(self, job_id: int) -> None:
        super().__init__(
            Problem("unknown_job", Message("There is no job %(job_id)s.", job_id=job_id))
        )


class JobRecord(Struct):
    id: int
    tenant: str
    kind: str
    lane: str
    title: str
    actor: str
    state: State
    reason: str | None
    """Why it waits, is held, failed or was cancelled."""
    approved_by: str | None
    attempts: int
    done: int
    total: int | None
    counts: dict[str, int]
    created_at: datetime
    due_at: datetime
    scheduled_for: datetime | None
    started_at: datetime | None
    ended_at: datetime | None
    undone_by: int | None
    """The job that was started to take this one back."""
    undo_state: State | None
    is_stopping: bool
    """It is cancelled or has failed, and has yet to stop or to clean up."""


class ProblemGroup(Struct):
    code: str
    warning: bool
    count: int
    example: Problem


class JobFile(Struct):
    name: str
    digest: str
    size: int


class ScanRecord(Struct):
    name: str
    ran_at: datetime | None
    due_at: datetime
    error: str | None


class WorkerRecord(Struct):
    id: str
    host: str
    process: int
    started_at: datetime
    seen_at: datetime


IS_STOPPING = jobs.c.ending.is_not(None) & jobs.c.ended_at.is_(None)
_UNDO = jobs.alias("undo")
_JOB = select(
    *(jobs.c[name] for name in JobRecord.__struct_fields__ if name in jobs.c),
    select(_UNDO.c.state).filter_by(id=jobs.c.undone_by).scalar_subquery().label("undo_state"),
    IS_STOPPING.label("is_stopping"),
)


def get_job(tenant: Tenant, job_id: int) -> JobRecord:
    if not 0 < job_id <= LARGEST_ID:
        raise UnknownJob(job_id)
    with tenant.database.read() as connection:
        row = connection.execute(_JOB.filter_by(tenant=tenant.name, id=job_id)).first()
    if row is None:
        raise UnknownJob(job_id)
    return _job_record(row)


def list_jobs(
    tenant: Tenant,
    *,
    states: Collection[State] = (),
    kinds: Collection[str] = (),
    without_kinds: Collection[str] = (),
    ids: Collection[int] | None = None,
    lane: str | None = None,
    search: str = "",
    before: int | None = None,
    limit: int = 50,
) -> list[JobRecord]:
    """Return the newest first. `before` is the last id of the previous page."""
    query = _JOB.filter_by(tenant=tenant.name).order_by(jobs.c.id.desc()).limit(limit)
    if states:
        query = query.where(jobs.c.state.in_(states))
    if kinds:
        query = query.where(jobs.c.kind.in_(kinds))
    if without_kinds:
        query = query.where(jobs.c.kind.not_in(without_kinds))
    if ids is not None:
        query = query.where(jobs.c.id.in_(ids))
    if lane is not None:
        query = query.where(jobs.c.lane == lane)
    if search:
        query = query.where(jobs.c.title.icontains(search, autoescape=True))
    if before is not None:
        query = query.where(jobs.c.id < before)
    with tenant.database.read() as connection:
        return [_job_record(row) for row in connection.execute(query)]


def count_jobs(tenant: Tenant) -> dict[State, int]:
    query = select(jobs.c.state, func.count()).filter_by(tenant=tenant.name).group_by(jobs.c.state)
    with tenant.database.read() as connection:
        found = {row[0]: row[1] for row in connection.execute(query)}
    return {state: found.get(state, 0) for state in State}


def problem_groups(tenant: Tenant, job_id: int) -> list[ProblemGroup]:
    """Group a job's problems by code: errors first, and then the most frequent."""
    groups = (
        select(func.min(job_problems.c.id).label("first"), func.count().label("size"))
        .where(job_problems.c.tenant == tenant.name, job_problems.c.job_id == job_id)
        .group_by(job_problems.c.code, job_problems.c.warning)
        .subquery()
    )
    query = (
        select(job_problems, groups.c.size)
        .join(groups, groups.c.first == job_problems.c.id)
        .order_by(job_problems.c.warning, groups.c.size.desc(), job_problems.c.id)
    )
    with tenant.database.read() as connection:
        return [
            ProblemGroup(row.code, row.warning, row.size, from_json(row.problem, Problem))
            for row in connection.execute(query)
        ]


def list_problems(
    tenant: Tenant,
    job_id: int,
    *,
    code: str | None = None,
    warning: bool | None = None,
    offset: int = 0,
    limit: int = 100,
) -> list[Problem]:
    query = select(job_problems.c.problem).filter_by(tenant=tenant.name, job_id=job_id)
    if code is not None:
        query = query.filter_by(code=code)
    if warning is not None:
        query = query.filter_by(warning=warning)
    with tenant.database.read() as connection:
        page = connection.scalars(query.order_by(job_problems.c.id).offset(offset).limit(limit))
        return [from_json(problem, Problem) for problem in page]


def iter_problems(tenant: Tenant, job_id: int) -> Iterator[Problem]:
    """Yield all of a job's problems, holding no connection in between."""
    query = select(job_problems).filter_by(tenant=tenant.name, job_id=job_id)
    query = query.order_by(job_problems.c.id).limit(1000)
    last = 0
    while True:
        with tenant.database.read() as connection:
            rows = connection.execute(query.where(job_problems.c.id > last)).all()
        if not rows:
            return
        yield from (from_json(row.problem, Problem) for row in rows)
        last = rows[-1].id


def list_files(tenant: Tenant, job_id: int) -> list[JobFile]:
    query = select(job_files).filter_by(tenant=tenant.name, job_id=job_id).order_by("name")
    with tenant.database.read() as connection:
        return [JobFile(row.name, row.digest, row.size) for row in connection.execute(query)]


def list_scans(tenant: Tenant) -> list[ScanRecord]:
    query = select(*(scans.c[name] for name in ScanRecord.__struct_fields__))
    with tenant.database.read() as connection:
        rows = connection.execute(query.filter_by(tenant=tenant.name).order_by("name"))
        return [ScanRecord(*row) for row in rows]


def list_workers(installation: Installation) -> list[WorkerRecord]:
    query = select(*(workers.c[name] for name in WorkerRecord.__struct_fields__))
    with installation.database.read() as connection:
        return [WorkerRecord(*row) for row in connection.execute(query.order_by("started_at"))]


def _job_record(row: Row[*tuple[Any, ...]]) -> JobRecord:
    job = JobRecord(**row._asdict())
    job.state, job.counts = State(row.state), from_json(row.counts, dict[str, int])
    job.undo_state = State(row.undo_state or State.FINISHED) if job.undone_by else None
    return job
