"""One attempt at a job: claim its row, call its handler, and record what came of it."""

import logging
import threading
from datetime import timedelta
from typing import Any

from sqlalchemy import ColumnElement, Row, and_, delete, exists, func, literal, or_, select, update
from sqlalchemy.exc import IntegrityError

from skuway.product.encoding import from_json
from skuway.product.message import Message
from skuway.product.problem import Problem, ProblemError
from skuway.runtime.jobs.failures import backoff, describe, is_transient
from skuway.runtime.jobs.job import Hold, Interrupted, Job, Wait
from skuway.runtime.jobs.kinds import KINDS
from skuway.runtime.jobs.tables import State, job_problems, jobs
from skuway.runtime.notify.alerts import alert
from skuway.runtime.sharing.tenant_shop import cleaning_caches_once
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.tables import UtcTime, now, storable

log = logging.getLogger(__name__)

Columns = dict[str, Any]

MOST_DEATHS = 5
"""A job fails once its worker has died under it this often, with no progress in between."""
SUSPECT_DEATHS = 2
"""From here on, such jobs run one at a time, so that one cannot take the others down with it."""

_OTHER_JOBS = jobs.alias("other")


def is_due(*, early: bool = False) -> ColumnElement[bool]:
    """A lane runs one job at a time, oldest first. A job that only cleans up may pass others.

    With `early`, a job that waits on an outage is due before its time.
    """
    other = _OTHER_JOBS
    in_lane = and_(other.c.tenant == jobs.c.tenant, other.c.lane == jobs.c.lane)
    steps_aside = and_(other.c.aside, other.c.state == State.WAITING, other.c.due_at > now())
    lets_pass = steps_aside | (other.c.state == State.HELD)
    on_time = jobs.c.due_at <= now()
    return and_(
        jobs.c.ended_at.is_(None),
        jobs.c.state.in_([State.QUEUED, State.WAITING]),
        on_time | (jobs.c.outages > 0) if early else on_time,
        or_(
            jobs.c.ending.is_not(None),
            ~exists().where(
                in_lane, other.c.ended_at.is_(None), other.c.id < jobs.c.id, ~lets_pass
            ),
        ),
        ~exists().where(in_lane, other.c.state == State.RUNNING),
        or_(
            jobs.c.deaths < SUSPECT_DEATHS,
            ~exists().where(
                other.c.ended_at.is_(None),
                other.c.state == State.RUNNING,
                other.c.deaths >= SUSPECT_DEATHS,
            ),
        ),
    )


def attempt_job(
    tenant: Tenant, job_id: int, worker: str, stopping: threading.Event, *, early: bool = False
) -> bool:
    """Do nothing unless the job is due, so that offering it twice is harmless. Say if it ran."""
    row = claim_job(tenant, job_id, worker, early=early)
    if row is None:
        return False

    job = Job(tenant, row, stopping)
    log.info("Started: %s", job.title)
    _record(job, _run(job, row))
    return True


def finish_by_hand(job: Job, failure: str | None) -> None:
    """End a job whose work the caller did, in place of its handler."""
    _record(job, _ended(State.FAILED if failure else State.FINISHED, failure))


def claim_job(tenant: Tenant, job_id: int, worker: str, *, early: bool = False) -> Row[Any] | None:
    claim = (
        update(jobs)
        .where(jobs.c.id == job_id, jobs.c.tenant == tenant.name, is_due(early=early))
        .values(
            state=State.RUNNING,
            worker=worker,
            reason=None,
            aside=False,
            attempts=jobs.c.attempts + 1,
            started_at=func.coalesce(jobs.c.started_at, literal(now(), UtcTime)),
        )
        .returning(jobs)
    )
    try:
        with tenant.database.write() as connection:
            row = connection.execute(claim).first()
            if row and row.attempts > 1 and row.checkpoint is None and row.ending is None:
                connection.execute(delete(job_problems).filter_by(job_id=job_id))
                connection.execute(update(jobs).filter_by(id=job_id).values(counts="{}", done=0))
    except IntegrityError:
        # Another job of the lane was claimed at the same moment.
        return None
    return row


def _run(job: Job, row: Row[Any]) -> Columns:
    """Call the handler, or the clean-up of a job that is ending, and return the next state."""
    try:
        if row.deaths >= MOST_DEATHS:
            cause = Message("Its worker died %(deaths)s times while running it.", deaths=row.deaths)
            remedy = Message(
                "The likely cause is a lack of memory: see the server's log, then retry."
            )
            raise ProblemError(Problem("worker_died", cause, remedy))
        kind = KINDS.get(job.kind)
        if kind is None:
            raise Wait(
                Message(
                    "This worker's version of Skuway has no jobs of the kind %(kind)s.",
                    kind=job.kind,
                )
            )
        step = kind.clean_up if job.ending else kind.handler
        if step:
            with cleaning_caches_once(job.tenant, job.id):
                step(job, from_json(row.payload, kind.payload))
    except Interrupted:
        return {"state": State.QUEUED}
    except Hold as hold:
        return {"state": State.HELD, "reason": storable(str(hold))}
    except Wait as wait:
        return _waiting(job, storable(str(wait)), wait.seconds) | {"aside": wait.aside}
    except Exception as error:
        if is_transient(error):
            return _waiting(job, describe(error), None)
        return _failing(job, error, cleans_up=row.cleans_up)
    return _ended(job.ending or State.FINISHED, job.ending_reason)


def _waiting(job: Job, reason: str, seconds: float | None) -> Columns:
    outages = 0
    if seconds is None:
        with job.tenant.database.read() as connection:
            earlier = connection.execute(select(jobs.c.outages).filter_by(id=job.id)).scalar_one()
        seconds = backoff(earlier, job.tenant.installation.settings.worker.longest_wait_seconds)
        outages = earlier + 1

    due_at = now() + timedelta(seconds=seconds)
    return {"state": State.WAITING, "reason": reason, "due_at": due_at, "outages": outages}


def _failing(job: Job, error: Exception, *, cleans_up: bool) -> Columns:
    reason = describe(error)
    if not isinstance(error, ProblemError):
        log.error(reason, exc_info=error)

    if job.ending:
        return _ended(
            State.FAILED,
            Message(
                "%(ending_reason)s Cleaning up failed too: %(reason)s",
                ending_reason=job.ending_reason,
                reason=reason,
            ),
        )
    if cleans_up:
        return {"state": State.QUEUED, "ending": State.FAILED, "ending_reason": reason}
    return _ended(State.FAILED, reason)


def _ended(state: State, reason: str | None) -> Columns:
    return {"state": state, "reason": reason, "ended_at": now()}


def _record(job: Job, result: Columns) -> None:
    owned = {"id": job.id, "attempts": job.attempt, "state": State.RUNNING}
    with job.tenant.database.write() as connection:
        row = connection.execute(select(jobs.c.ending).filter_by(**owned).with_for_update()).first()
        if row is None:
            log.warning("Another worker has taken this job over.")
            return

        if row.ending != job.ending and "ended_at" not in result:
            # Cancelled meanwhile. That need not wait for an outage or an approval.
            result = {"state": State.QUEUED}
        connection.execute(update(jobs).filter_by(**owned).values(**result, worker=None, deaths=0))
        if result["state"] in (State.FAILED, State.HELD):
            alert(job.tenant, job.id)

    log.info("%s: %s", result["state"].capitalize(), result.get("reason") or job.title)
