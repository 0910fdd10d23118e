"""What a worker and a heartbeat share: finding due work, and doing one piece of it."""

import logging
import threading
from collections.abc import Iterable
from typing import NamedTuple, Self

from sqlalchemy import select

from skuway.runtime.jobs.attempts import attempt_job, is_due
from skuway.runtime.jobs.failures import choose_temporary_folder, describe, is_transient
from skuway.runtime.jobs.logs import logging_about
from skuway.runtime.jobs.modules import load_job_modules
from skuway.runtime.jobs.presence import Presence
from skuway.runtime.jobs.scans import SCANS, Scan, run_scan, schedule_scans
from skuway.runtime.jobs.tables import jobs, scans
from skuway.runtime.storage.installation import Installation
from skuway.runtime.tables import now

log = logging.getLogger(__name__)


class Task(NamedTuple):
    tenant: str
    subject: int | str
    """A job's id or a scan's name."""
    turn: int
    """How often it has been started before."""

    @property
    def is_job(self) -> bool:
        return isinstance(self.subject, int)


class Runner:
    """While it is open, this process counts as a living worker."""

    def __init__(self, installation: Installation, only_scans: Iterable[Scan] | None) -> None:
        load_job_modules()
        self.installation = installation
        declared = SCANS.values() if only_scans is None else only_scans
        self.scans = {scan.name: scan for scan in declared}
        self.presence = Presence(installation)
        self.stopping = threading.Event()
        """Once set, running jobs are interrupted at their next write."""
        self.active: list[Task] = []
        self._dropped: list[Task] = []
        """What may still be marked as ours, because its result could not be written."""
        self._closed = threading.Event()
        self._beating = threading.Thread(target=self._keep_beating, name="beat", daemon=True)

    def __enter__(self) -> Self:
        choose_temporary_folder()
        self.presence.beat()
        schedule_scans(self.installation, self.scans.values())
        self._beating.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stopping.set()
        self._closed.set()
        self._beating.join()
        try:
            self.presence.leave()
        except Exception as error:
            if not is_transient(error):
                raise
            log.warning("Other workers will notice that this one is gone. %s", describe(error))

    def due_tasks(self) -> list[Task]:
        due_jobs = select(jobs.c.tenant, jobs.c.id, jobs.c.attempts).where(is_due())
        due_scans = select(scans.c.tenant, scans.c.name, scans.c.runs).where(
            scans.c.due_at <= now(), scans.c.worker.is_(None), scans.c.name.in_(self.scans)
        )
        with self.installation.database.read() as connection:
            rows = [*connection.execute(due_jobs), *connection.execute(due_scans)]

        return [task for task in map(Task._make, rows) if self._can_run(task)]

    def run(self, task: Task) -> None:
        self.active.append(task)
        try:
            if self._can_run(task) and not self.stopping.is_set():
                self._attempt(task)
        except Exception:
            self._dropped.append(task)
            raise
        finally:
            self.active.remove(task)
            self.installation.new_work.set()

    def _can_run(self, task: Task) -> bool:
        """Another worker, whose settings differ, may have offered it."""
        tenant = self.installation.tenants.get(task.tenant)
        scan = self.scans.get(str(task.subject))
        return tenant is not None and (task.is_job or (scan is not None and scan.is_on(tenant)))

    def _attempt(self, task: Task) -> None:
        tenant = self.installation.tenant(task.tenant)
        if isinstance(task.subject, int):
            with logging_about(tenant=task.tenant, job_id=task.subject):
                attempt_job(tenant, task.subject, self.presence.id, self.stopping)
        else:
            with logging_about(tenant=task.tenant, scan=task.subject):
                run_scan(tenant, self.scans[task.subject], self.presence.id)

    def _keep_beating(self) -> None:
        while not self._closed.wait(self.presence.beat_seconds):
            try:
                self.presence.beat()
                while self._dropped:
                    self.presence.let_go(self._dropped[0].tenant, self._dropped[0].subject)
                    del self._dropped[0]
            except Exception as error:
                log.warning(describe(error), exc_info=not is_transient(error))
