"""What a person can do to a job. A job in the wrong state raises Refused."""

from typing import Any

from sqlalchemy import select, update
from sqlalchemy.exc import IntegrityError

from skuway.product.message import Message, either
from skuway.product.problem import Problem, Refused
from skuway.runtime.jobs.records import JobRecord, get_job
from skuway.runtime.jobs.tables import State, jobs
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.tables import now

ALLOWED_STATES = {
    "approve": (State.HELD,),
    "reject": (State.HELD,),
    "retry": (State.WAITING, State.FAILED, State.CANCELLED),
    "cancel": (State.QUEUED, State.RUNNING, State.WAITING),
}


def allowed_actions(job: JobRecord) -> list[str]:
    """A retry after an undo would apply the rest of a job whose start has been taken back."""
    actions = [action for action, states in ALLOWED_STATES.items() if job.state in states]
    return [] if job.undone_by or job.is_stopping else actions


def is_undone(job: JobRecord) -> bool:
    """Its undo is done or under way. One that stopped early may be started again."""
    return job.undo_state not in (None, State.FAILED, State.CANCELLED)


def mark_undone(tenant: Tenant, job_id: int, undo_id: int) -> None:
    """Call this in the transaction that queues the undo."""
    with tenant.database.write() as connection:
        job = _locked(tenant, job_id)
        if not job.ended_at:
            raise Refused(
                Problem(
                    "cannot_undo",
                    Message(
                        "Job %(job_id)s is %(state)s.", job_id=job_id, state=Message(job.state)
                    ),
                )
            )
        # Asking again while the undo is still open gives that same undo.
        if is_undone(job) and job.undone_by != undo_id:
            raise Refused(Problem("cannot_undo", _undone_text(job)))
        connection.execute(update(jobs).filter_by(id=job_id).values(undone_by=undo_id))


def approve(tenant: Tenant, job_id: int, actor: str) -> None:
    with tenant.database.write():
        _require(tenant, job_id, "approve")
        _queue(tenant, job_id, approved_by=actor)


def reject(tenant: Tenant, job_id: int, actor: str) -> None:
    with tenant.database.write():
        _require(tenant, job_id, "reject")
        _cancel(tenant, job_id, Message("Rejected by %(actor)s.", actor=actor))


def cancel(tenant: Tenant, job_id: int, actor: str) -> None:
    """A running job stops at its next write. What it has committed stays."""
    with tenant.database.write():
        _require(tenant, job_id, "cancel")
        _cancel(tenant, job_id, Message("Cancelled by %(actor)s.", actor=actor))


def withdraw(tenant: Tenant, job_id: int, reason: str) -> None:
    """Cancel a job in whatever state it is, unless it has ended."""
    with tenant.database.write():
        if not _locked(tenant, job_id).ended_at:
            _cancel(tenant, job_id, reason)


def retry(tenant: Tenant, job_id: int) -> None:
    """Run a waiting job now, or an ended one again from its checkpoint."""
    try:
        with tenant.database.write():
            if _require(tenant, job_id, "retry") is State.WAITING:
                _queue(tenant, job_id)
            else:
                _queue(tenant, job_id, ending=None, ending_reason=None, ended_at=None)
    except IntegrityError:
        cause = Message("A later job is already doing the work of job %(job_id)s.", job_id=job_id)
        raise Refused(Problem("job_state", cause)) from None


def wake_aside(tenant: Tenant, lane: str) -> None:
    """Make the lane's waiting jobs that let others pass due now."""
    aside = update(jobs).filter_by(tenant=tenant.name, lane=lane, state=State.WAITING, aside=True)
    with tenant.database.write() as connection:
        connection.execute(aside.values(due_at=now()))
        tenant.database.after_commit(tenant.installation.new_work.set)


def _locked(tenant: Tenant, job_id: int) -> JobRecord:
    with tenant.database.write() as connection:
        row = select(jobs.c.id).filter_by(id=get_job(tenant, job_id).id)
        connection.execute(row.with_for_update())
        return get_job(tenant, job_id)


def _undone_text(job: JobRecord) -> str:
    return Message(
        "Job %(id)s was undone by job %(undone_by)s.", id=job.id, undone_by=job.undone_by
    )


def _require(tenant: Tenant, job_id: int, action: str) -> State:
    job = _locked(tenant, job_id)
    if job.undone_by:
        remedy = Message("Send it again if it is still wanted.")
        raise Refused(Problem("job_state", _undone_text(job), remedy))

    state = job.state
    if state not in ALLOWED_STATES[action]:
        remedy = Message(
            "You can %(action)s a job that is %(allowed_states)s.",
            action=Message(action),
            allowed_states=either(map(Message, ALLOWED_STATES[action])),
        )
        raise Refused(
            Problem(
                "job_state",
                Message("Job %(job_id)s is %(state)s.", job_id=job_id, state=Message(state)),
                remedy,
            )
        )
    return state


def _cancel(tenant: Tenant, job_id: int, reason: str) -> None:
    this_job = update(jobs).filter_by(id=job_id)
    with tenant.database.write() as connection:
        row = connection.execute(select(jobs).filter_by(id=job_id)).one()
        if row.ending is None:
            connection.execute(this_job.values(ending=State.CANCELLED, ending_reason=reason))

        if row.state == State.RUNNING:
            connection.execute(
                this_job.values(reason=Message("%(reason)s It is stopping.", reason=reason))
            )
        elif row.cleans_up:
            _queue(
                tenant,
                job_id,
                reason=Message("%(reason)s It ends once it has cleaned up.", reason=reason),
            )
        else:
            connection.execute(
                this_job.values(state=State.CANCELLED, reason=reason, ended_at=now())
            )


def _queue(tenant: Tenant, job_id: int, **values: Any) -> None:
    queued = {"state": State.QUEUED, "reason": None, "due_at": now(), "outages": 0}
    with tenant.database.write() as connection:
        connection.execute(update(jobs).filter_by(id=job_id).values(queued | values))
        tenant.database.after_commit(tenant.installation.new_work.set)
