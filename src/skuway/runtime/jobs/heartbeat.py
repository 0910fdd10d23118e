"""Doing all due work, and what follows from it, in this process."""

import time
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import timedelta

from msgspec import Struct
from sqlalchemy import func, select, update

from skuway.runtime.jobs.attempts import attempt_job, is_due
from skuway.runtime.jobs.records import JobRecord, get_job, list_jobs, list_scans
from skuway.runtime.jobs.runner import Runner, Task
from skuway.runtime.jobs.scans import Scan, wake_scan
from skuway.runtime.jobs.tables import State, jobs, scans
from skuway.runtime.storage.installation import Installation, Tenant
from skuway.runtime.tables import now

POLL_SECONDS = 0.2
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
    """Jobs that wait or are held, and those queued behind them."""
    failed_scans: list[ScanFailure]


def run_heartbeat(
    installation: Installation, only_scans: Iterable[Scan] | None = None
) -> HeartbeatReport:
    """Return once all that is left waits for an outage, a set time or a person."""
    with Runner(installation, only_scans) as runner:
        heartbeat = _Heartbeat(runner)
        heartbeat.run()
        return heartbeat.report()


def run_one_job(tenant: Tenant, job_id: int) -> JobRecord:
    """See a job through, with those before it in its lane, unless a worker takes them first.

    Return when it has ended, or when its lane is held or still waits after one try here:
    this process may reach what the workers cannot.
    """
    lane = {"tenant": tenant.name, "lane": get_job(tenant, job_id).lane, "ended_at": None}
    tried: set[int] = set()
    with Runner(tenant.installation, only_scans=()) as runner:
        while not get_job(tenant, job_id).ended_at:
            untried = is_due(early=True) & jobs.c.id.not_in(tried)
            moving = is_due() | untried | (jobs.c.state == State.RUNNING)
            with tenant.database.read() as connection:
                first = connection.scalar(select(jobs.c.id).filter_by(**lane).where(moving))
            if first is None:
                break

            if attempt_job(tenant, first, runner.presence.id, runner.stopping, early=True):
                tried.add(first)
            else:
                time.sleep(POLL_SECONDS)
    return get_job(tenant, job_id)


class _Heartbeat:
    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._installation = runner.installation
        self._running: dict[Task, Future[None]] = {}
        self._attempted: dict[int, str] = {}
        self._troubled: set[tuple[str, int | str]] = set()
        """What met an outage in this run. It gets no second try, so that the run ends."""

    def run(self) -> None:
        self._end_backoffs()
        threads = self._installation.settings.worker.jobs_per_tenant
        with ThreadPoolExecutor(threads * len(self._installation.tenants)) as pool:
            try:
                # A finished job may have left a file that the next round's scans find.
                finished = None
                while finished != (finished := self._count_finished()):
                    self._wake_scans()
                    self._work_until_idle(pool)
            finally:
                self._runner.stopping.set()

    def report(self) -> HeartbeatReport:
        tenants = self._installation.tenants
        attempted = [get_job(tenants[name], job) for job, name in sorted(self._attempted.items())]
        open_states = (State.QUEUED, State.WAITING, State.HELD)
        return HeartbeatReport(
            ended=[job for job in attempted if job.ended_at],
            left=[
                job
                for tenant in tenants.values()
                for job in reversed(list_jobs(tenant, states=open_states, limit=1000))
            ],
            failed_scans=[
                ScanFailure(tenant.name, scan.name, scan.error)
                for tenant in tenants.values()
                for scan in list_scans(tenant)
                if scan.error and (tenant.name, scan.name) in self._troubled
            ],
        )

    def _work_until_idle(self, pool: ThreadPoolExecutor) -> None:
        while True:
            self._installation.new_work.clear()
            self._collect()
            more_to_come = self._more_is_coming()
            for task in self._runner.due_tasks():
                if task not in self._running and task[:2] not in self._troubled:
                    self._running[task] = pool.submit(self._runner.run, task)
                    self._running[task].add_done_callback(
                        lambda _: self._installation.new_work.set()
                    )

            if not self._running and not more_to_come:
                return
            self._installation.new_work.wait(POLL_SECONDS)

    def _collect(self) -> None:
        for task in [task for task, future in self._running.items() if future.done()]:
            self._running.pop(task).result()
            if isinstance(task.subject, int):
                self._attempted[task.subject] = task.tenant
                query = select(jobs.c.outages).filter_by(id=task.subject, state=State.WAITING)
            else:
                query = select(scans.c.outages).filter_by(tenant=task.tenant, name=task.subject)
            with self._installation.database.read() as connection:
                if connection.scalar(query):
                    self._troubled.add(task[:2])

    def _more_is_coming(self) -> bool:
        """Some worker is busy, or a short wait is about to end."""
        open_jobs = select(jobs.c.id).where(
            jobs.c.ended_at.is_(None), jobs.c.tenant.in_(self._installation.tenants)
        )
        running = open_jobs.filter_by(state=State.RUNNING)
        pausing = open_jobs.filter_by(state=State.WAITING, outages=0).where(
            jobs.c.due_at.between(now(), now() + SHORT_WAIT)
        )
        scanning = select(scans.c.name).where(scans.c.worker.is_not(None))
        with self._installation.database.read() as connection:
            coming = running.exists() | pausing.exists() | scanning.exists()
            return bool(connection.scalar(select(coming)))

    def _count_finished(self) -> int:
        with self._installation.database.read() as connection:
            finished = select(func.count()).where(jobs.c.state == State.FINISHED)
            return connection.execute(finished).scalar_one()

    def _end_backoffs(self) -> None:
        """Whoever starts a heartbeat may just have ended the outage."""
        backing_off = update(jobs).filter_by(ended_at=None, state=State.WAITING)
        with self._installation.database.write() as connection:
            connection.execute(backing_off.where(jobs.c.outages > 0).values(due_at=now()))

    def _wake_scans(self) -> None:
        with self._installation.database.write():
            for scan in self._runner.scans.values():
                if scan.on_every_heartbeat:
                    for tenant in self._installation.tenants.values():
                        wake_scan(tenant, scan.name)
