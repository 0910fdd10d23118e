"""One attempt at a job: claim its row, call its handler, and record what came of it."""

import logging
import threading
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from sqlalchemy import Row, delete, func, select, update
from sqlalchemy.exc import IntegrityError

from skuway.product.encoding import from_json
from skuway.product.message import Message
from skuway.product.problem import Problem, ProblemError
from skuway.runtime.jobs.due import IS_DUE, IS_DUE_OR_BACKING_OFF
from skuway.runtime.jobs.failures import backoff, describe, is_transient
from skuway.runtime.jobs.job import Hold, Interrupted, Job, Wait
from skuway.runtime.jobs.kinds import KINDS
from skuway.runtime.jobs.tables import State, job_problems, jobs
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.storage.tenant_shop import cleaning_caches_once
from skuway.runtime.tables import NOW, now, storable

log = logging.getLogger(__name__)

Columns = dict[str, Any]

on_failed_or_held: list[Callable[[Tenant, int], None]] = []
"""Each is called with the job's id, in the transaction that changes its state."""


def attempt_job(
    tenant: Tenant,
    job_id: int,
    worker: str,
    stopping: threading.Event,
    *,
    skip_backoff: bool = False,
) -> bool:
    """Run the job only if it is due, so that calling this twice is harmless. Say if it ran."""
    row = claim_job(tenant, job_id, worker, skip_backoff=skip_backoff)
    if row is None:
        return False

    job = Job(tenant, row, stopping)
    log.info("Started: %s", job.title)
    _record(job, _run(job, row))
    return True


def fail_deadly_job(tenant: Tenant, job_id: int, worker: str, deaths: int) -> bool:
    """Fail a job that keeps killing its worker, without calling its handler again."""
    row = claim_job(tenant, job_id, worker)
    if row is None:
        return False

    cause = Message("Its worker died %(deaths)s times while running it.", deaths=deaths)
    remedy = Message("The likely cause is a lack of memory: see the server's log, then retry.")
    job, error = Job(tenant, row, threading.Event()), Problem("worker_died", cause, remedy)
    _record(job, _failing(job, ProblemError(error), cleans_up=row.cleans_up))
    return True


def finish_job(job: Job, failure: str | None) -> None:
    """End a job whose work the caller did, in place of its handler."""
    _record(job, _ended(State.FAILED if failure else State.FINISHED, failure))


def claim_job(
    tenant: Tenant, job_id: int, worker: str, *, skip_backoff: bool = False
) -> Row[Any] | None:
    """Mark a due job as running, and raise its fencing token."""
    is_due = IS_DUE_OR_BACKING_OFF if skip_backoff else IS_DUE
    claim = (
        update(jobs)
        .where(jobs.c.id == job_id, jobs.c.tenant == tenant.name, is_due)
        .values(
            state=State.RUNNING,
            worker=worker,
            reason=None,
            aside=False,
            attempts=jobs.c.attempts + 1,
            started_at=func.coalesce(jobs.c.started_at, NOW),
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
        kind = KINDS.get(job.kind)
        if kind is None:
            raise Wait(
                Message(
                    "This worker's version of Skuway has no jobs of the kind %(kind)s.",
                    kind=job.kind,
                )
            )
        handler = kind.clean_up if job.ending else kind.handler
        if handler:
            with cleaning_caches_once(job.tenant, job.id):
                handler(job, from_json(row.payload, kind.payload))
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
        connection.execute(update(jobs).filter_by(**owned).values(**result, worker=None))
        if result["state"] in (State.FAILED, State.HELD):
            for listener in on_failed_or_held:
                listener(job.tenant, job.id)

    log.info("%s: %s", result["state"].capitalize(), result.get("reason") or job.title)
