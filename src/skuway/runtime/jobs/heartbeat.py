"""Running the engine until it is idle, or one job to its end, in this process."""

import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta

from msgspec import Struct
from sqlalchemy import func, select, tuple_, update

from skuway.runtime.jobs.attempts import attempt_job
from skuway.runtime.jobs.due import IS_DUE, IS_DUE_OR_BACKING_OFF, DueJob
from skuway.runtime.jobs.engine import POLL_SECONDS, Engine
from skuway.runtime.jobs.presence import Presence
from skuway.runtime.jobs.records import JobRecord, get_job, list_jobs, list_scans
from skuway.runtime.jobs.scans import Scan
from skuway.runtime.jobs.tables import State, jobs, scans
from skuway.runtime.storage.installation import Installation, Tenant
from skuway.runtime.tables import now

SHORT_WAIT = timedelta(seconds=10)
"""A heartbeat stays for a job that chose to wait no longer than this."""


class ScanFailure(Struct):
    tenant: str
    scan: str
    error: str


class HeartbeatReport(Struct):
    ended: list[JobRecord]
    """The jobs that this run brought to an end."""
    left: list[JobRecord]
    """Jobs that wait, are held or are scheduled, and those queued behind them."""
    failed_scans: list[ScanFailure]


def run_heartbeat(
    installation: Installation, only_scans: Iterable[Scan] | None = None
) -> HeartbeatReport:
    """Return once all that is left waits for an outage, a set time or a person."""
    engine = Engine(installation, only_scans)
    # DBOS cannot be called from a thread that runs an event loop, which the caller's may.
    with ThreadPoolExecutor(1) as thread:
        try:
            return thread.submit(_run_until_idle, engine).result()
        finally:
            engine.stopping.set()


def run_one_job(tenant: Tenant, job_id: int) -> JobRecord:
    """See a job through, with those before it in its lane, unless a worker takes them first.

    Return when it has ended, or when its lane is held or still waits after one try here:
    this process may reach what the workers cannot.
    """
    lane = {"tenant": tenant.name, "lane": get_job(tenant, job_id).lane, "ended_at": None}
    tried: set[int] = set()
    with Presence(tenant.installation) as presence:
        while not get_job(tenant, job_id).ended_at:
            untried = IS_DUE_OR_BACKING_OFF & jobs.c.id.not_in(tried)
            moving = IS_DUE | untried | (jobs.c.state == State.RUNNING)
            with tenant.database.read() as connection:
                first = connection.scalar(select(jobs.c.id).filter_by(**lane).where(moving))
            if first is None:
                break

            if attempt_job(tenant, first, presence.id, presence.stopping, skip_backoff=True):
                tried.add(first)
            else:
                time.sleep(POLL_SECONDS)
    return get_job(tenant, job_id)


def _run_until_idle(engine: Engine) -> HeartbeatReport:
    installation, tenants = engine.installation, engine.installation.tenants
    attempted: list[DueJob] = []
    engine.on_attempt = attempted.append
    with engine:
        started = now()
        with installation.database.write() as connection:
            # Whoever starts a heartbeat may just have ended the outage.
            waiting = update(jobs).filter_by(ended_at=None, state=State.WAITING)
            connection.execute(waiting.where(jobs.c.outages > 0).values(due_at=started))

        # A finished job may have left a file that the next round's scans find.
        finished = None
        while finished != (finished := _count_finished(installation)):
            _wake_scans(engine)
            while not engine.stopping.is_set():
                is_busy = engine.is_busy or _has_work(installation, started)
                if not (engine.dispatch(outages_until=started) or is_busy):
                    break
                engine.wait_for_work()

    owners = sorted({(job.id, job.tenant) for job in attempted})
    open_states = (State.QUEUED, State.WAITING, State.HELD)
    return HeartbeatReport(
        ended=[job for one, name in owners if (job := get_job(tenants[name], one)).ended_at],
        left=[
            job
            for tenant in tenants.values()
            for job in reversed(list_jobs(tenant, states=open_states, limit=1000))
        ],
        failed_scans=[
            ScanFailure(tenant.name, scan.name, scan.error)
            for tenant in tenants.values()
            for scan in list_scans(tenant)
            if scan.error and scan.ran_at and scan.ran_at > started
        ],
    )


def _has_work(installation: Installation, started: datetime) -> bool:
    """Something is due, running or in a short wait. One statement, so no change slips between."""
    open_jobs = select(jobs.c.id).where(
        jobs.c.ended_at.is_(None), jobs.c.tenant.in_(installation.tenants)
    )
    due = open_jobs.where(IS_DUE, (jobs.c.outages == 0) | (jobs.c.due_at <= started))
    running = open_jobs.filter_by(state=State.RUNNING)
    pausing = open_jobs.filter_by(state=State.WAITING, outages=0).where(
        jobs.c.due_at.between(now(), now() + SHORT_WAIT)
    )
    scanning = select(scans.c.name).where(scans.c.worker.is_not(None))
    with installation.database.read() as connection:
        coming = due.exists() | running.exists() | pausing.exists() | scanning.exists()
        return bool(connection.scalar(select(coming)))


def _count_finished(installation: Installation) -> int:
    with installation.database.read() as connection:
        return connection.execute(
            select(func.count()).where(jobs.c.state == State.FINISHED)
        ).scalar_one()


def _wake_scans(engine: Engine) -> None:
    keys = [key for key, scan in engine.scans.items() if scan.on_every_heartbeat]
    these = update(scans).where(tuple_(scans.c.tenant, scans.c.name).in_(keys))
    with engine.installation.database.write() as connection:
        connection.execute(these.values(due_at=now()))
