"""The engine of `worker` and `heartbeat`: it runs due scans, and hands due jobs to DBOS."""

import ctypes
import platform
import random
import sys
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING, Self

from skuway.runtime.jobs.attempts import attempt_job, fail_deadly_job
from skuway.runtime.jobs.due import DueJob, due_jobs, is_still_due
from skuway.runtime.jobs.failures import choose_temporary_folder
from skuway.runtime.jobs.logs import logging_about
from skuway.runtime.jobs.presence import Presence
from skuway.runtime.jobs.scans import SCANS, Scan, due_scans, run_scan, schedule_scans
from skuway.runtime.storage.installation import Installation, Tenant

if TYPE_CHECKING:
    from skuway.runtime.jobs.job_queue import JobQueue

POLL_SECONDS = 0.1
HANDOVER_POLL_SECONDS = 0.02
"""Just after a job is submitted, the workflow before it may still hold its lane."""
SUBMIT_AGAIN_SECONDS = 0.5
LEAVE_TO_IDLE_SECONDS = 0.12
"""How long a busy worker leaves a due job to the idle ones."""
THREAD_TURN_SECONDS = 0.001
"""Beside a job that computes, another waits one turn after each of its queries. With Python's
usual 5 ms, a small feed crawls while a huge file is read."""

_M_ARENA_MAX = -8
_dbos_in_use = threading.Lock()


class Engine:
    """While it is open, this process counts as a living worker."""

    def __init__(self, installation: Installation, only_scans: Iterable[Scan] | None) -> None:
        _share_one_heap()
        sys.setswitchinterval(THREAD_TURN_SECONDS)
        self.installation = installation
        self.presence = Presence(installation)
        self.stopping = self.presence.stopping
        self.scans = {
            (tenant.name, scan.name): scan
            for scan in (SCANS.values() if only_scans is None else only_scans)
            for tenant in installation.tenants.values()
            if scan.is_on(tenant)
        }
        self.running_jobs: list[DueJob] = []
        self.running_scans: set[tuple[str, str]] = set()
        self.on_attempt: Callable[[DueJob], object] = lambda job: None

        threads = installation.settings.worker.jobs_per_tenant
        self._scan_pools = {name: ThreadPoolExecutor(threads) for name in installation.tenants}
        self._opened = ExitStack()
        self._queue: JobQueue | None = None
        self._submitted: dict[DueJob, float] = {}
        self._next_recovery = 0.0
        self._unrecorded: list[tuple[str, int | str, Exception]] = []
        """Jobs and scans that may still be marked as ours, because a write failed."""

    def __enter__(self) -> Self:
        """After an error this may be called again."""
        choose_temporary_folder()
        schedule_scans(self.installation, self.scans)
        self._opened.enter_context(self.presence)
        return self

    def __exit__(self, *_: object) -> None:
        """Interrupt the running jobs at their next write, and wait a while for that."""
        self.stopping.set()
        deadline = time.monotonic() + self.installation.settings.worker.stop_seconds
        with self._opened:
            for pool in self._scan_pools.values():
                self._opened.callback(pool.shutdown, wait=False)
            while self.is_busy and time.monotonic() < deadline:
                time.sleep(0.02)
            if self._queue:
                self._opened.callback(_dbos_in_use.release)
                self._queue.close(deadline)

    @property
    def is_busy(self) -> bool:
        return bool(self.running_jobs or self.running_scans)

    def open_queue(self) -> "JobQueue | None":
        """Return None while another engine of this process has DBOS, and so runs the jobs."""
        if self._queue is None and _dbos_in_use.acquire(blocking=False):
            try:
                # Imported late, so that an idle heartbeat does not load DBOS.
                from skuway.runtime.jobs.job_queue import JobQueue

                self._queue = JobQueue(self.installation, self.presence.id, self._run_job)
            except BaseException:
                _dbos_in_use.release()
                raise
        return self._queue

    def dispatch(self, outages_until: datetime | None = None) -> bool:
        """Start what is due, and return whether anything was.

        What meets an outage after `outages_until` gets no further try.
        """
        self.installation.new_work.clear()
        if self._unrecorded:
            self.presence.release(*self._unrecorded[0][:2])
            raise self._unrecorded.pop(0)[2]

        database, tenants = self.installation.database, self.installation.tenants
        scans = [key for key in due_scans(database, outages_until) if key in self.scans]
        for key in scans:
            if key not in self.running_scans:
                self.running_scans.add(key)
                self._scan_pools[key[0]].submit(self._run_scan, *key)

        jobs = [job for job in due_jobs(database, outages_until) if job.tenant in tenants]
        if queue := self.open_queue() if jobs else self._queue:
            if time.monotonic() >= self._next_recovery:
                queue.recover([job.workflow_id for job in self.running_jobs.copy()])
                self._next_recovery = time.monotonic() + self.presence.beat_seconds
            self._submit(queue, jobs)
        return bool(scans or jobs)

    def wait_for_work(self) -> None:
        just_now = time.monotonic() - POLL_SECONDS
        is_handing_over = any(moment > just_now for moment in self._submitted.values())
        self.installation.new_work.wait(HANDOVER_POLL_SECONDS if is_handing_over else POLL_SECONDS)

    def _submit(self, queue: "JobQueue", jobs: list[DueJob]) -> None:
        recent = time.monotonic() - SUBMIT_AGAIN_SECONDS
        self._submitted = {
            job: moment
            for job, moment in self._submitted.items()
            if moment > recent and job in jobs
        }
        fresh = [job for job in jobs if job not in self._submitted]
        if fresh and self.presence.has_peers:
            # One at a time, or the first worker to look would take them all.
            fresh = [random.choice(fresh)]
            self.stopping.wait(LEAVE_TO_IDLE_SECONDS if self.running_jobs else 0)

        for job in fresh:
            if not queue.submit(job):
                self._attempt(job, partial(fail_deadly_job, deaths=queue.MOST_DEATHS))
                queue.forget(job)
            self._submitted[job] = time.monotonic()
        for tenant in {job.tenant for job in jobs}:
            queue.wake(tenant)

    def _run_job(self, job: DueJob) -> None:
        self._attempt(job, partial(attempt_job, stopping=self.stopping))

    def _attempt(self, job: DueJob, attempt: Callable[[Tenant, int, str], bool]) -> None:
        # The quarantine queue may bring the job of a tenant that only other workers have.
        if not (tenant := self.installation.tenants.get(job.tenant)):
            return

        self.running_jobs.append(job)
        try:
            with logging_about(tenant=job.tenant, job_id=job.id):
                may_run = not self.stopping.is_set() and is_still_due(tenant.database, job)
                if may_run and attempt(tenant, job.id, self.presence.id):
                    self.on_attempt(job)
        except Exception as error:
            self._unrecorded.append((job.tenant, job.id, error))
        finally:
            self.running_jobs.remove(job)
            self.installation.new_work.set()

    def _run_scan(self, tenant: str, name: str) -> None:
        scan = self.scans[tenant, name]
        try:
            with logging_about(tenant=tenant, scan=name):
                if not self.stopping.is_set():
                    run_scan(self.installation.tenant(tenant), scan, self.presence.id)
        except Exception as error:
            self._unrecorded.append((tenant, name, error))
        finally:
            self.running_scans.remove((tenant, name))
            self.installation.new_work.set()


def _share_one_heap() -> None:
    """glibc gives each thread a heap of its own, and each stays as large as its largest batch."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
