"""Which jobs may start now."""

from datetime import datetime
from hashlib import sha256
from typing import Any, NamedTuple

from sqlalchemy import Row, and_, exists, or_, select

from skuway.runtime.jobs.tables import State, jobs
from skuway.runtime.storage.database import Database
from skuway.runtime.tables import NOW

_other = jobs.alias("other")
_IN_LANE = and_(_other.c.tenant == jobs.c.tenant, _other.c.lane == jobs.c.lane)
_LETS_OTHERS_PASS = (_other.c.state == State.HELD) | (_other.c.aside & (_other.c.due_at > NOW))
_IS_AHEAD = and_(_IN_LANE, _other.c.ended_at.is_(None), ~_LETS_OTHERS_PASS)
_IS_FIRST = and_(
    ~exists().where(_IS_AHEAD, _other.c.id < jobs.c.id, _other.c.is_urgent | ~jobs.c.is_urgent),
    jobs.c.is_urgent | ~exists().where(_IS_AHEAD, _other.c.is_urgent),
)

IS_NEXT = and_(
    jobs.c.ended_at.is_(None),
    jobs.c.state.in_([State.QUEUED, State.WAITING]),
    or_(jobs.c.ending.is_not(None), _IS_FIRST),
    ~exists().where(_IN_LANE, _other.c.state == State.RUNNING),
)
"""A lane runs one job at a time: urgent ones, then the oldest. A clean-up may pass others."""
IS_DUE = IS_NEXT & (jobs.c.due_at <= NOW)
IS_DUE_OR_BACKING_OFF = IS_NEXT & ((jobs.c.due_at <= NOW) | (jobs.c.outages > 0))

_DUE_JOBS = (
    select(*jobs.c["tenant", "lane", "id", "checkpoint", "counts", "due_at", "ending", "outages"])
    .where(IS_DUE)
    .order_by(jobs.c.id)
)


class DueJob(NamedTuple):
    tenant: str
    lane: str
    id: int
    progress: str
    """Changes whenever the job commits progress, waits or is stopped, but not when it dies."""

    @property
    def workflow_id(self) -> str:
        """DBOS counts recoveries by this id, so only deaths without progress add up."""
        return f"job-{self.id}-{self.progress}"


def due_jobs(database: Database, outages_until: datetime | None = None) -> list[DueJob]:
    """With `outages_until`, leave out the jobs whose backoff ended after that moment."""
    with database.read() as connection:
        return [
            _due_job(row)
            for row in connection.execute(_DUE_JOBS)
            if not (outages_until and row.outages and row.due_at > outages_until)
        ]


def is_still_due(database: Database, job: DueJob) -> bool:
    with database.read() as connection:
        row = connection.execute(_DUE_JOBS.where(jobs.c.id == job.id)).first()
    return row is not None and _due_job(row) == job


def _due_job(row: Row[Any]) -> DueJob:
    # Without a checkpoint, each attempt counts from zero.
    progress = (row.checkpoint, row.checkpoint and row.counts, row.due_at.isoformat(), row.ending)
    return DueJob(row.tenant, row.lane, row.id, sha256(repr(progress).encode()).hexdigest()[:16])
