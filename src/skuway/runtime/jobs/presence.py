"""A worker's lease, and releasing the jobs and scans of workers whose lease has run out."""

import logging
import os
import socket
import threading
import time
import uuid
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, Self

from sqlalchemy import Connection, Row, delete, func, select, update

from skuway.product.message import Message
from skuway.runtime.jobs.failures import choose_temporary_folder, describe, is_transient
from skuway.runtime.jobs.records import WorkerRecord
from skuway.runtime.jobs.tables import State, jobs, scans, workers
from skuway.runtime.storage.installation import Installation
from skuway.runtime.storage.many_rows import upsert
from skuway.runtime.tables import now

log = logging.getLogger(__name__)

BEATS_PER_SILENCE = 10


class Presence:
    """While it is open, a thread renews this process's lease as a worker."""

    def __init__(self, installation: Installation) -> None:
        self.id = uuid.uuid4().hex
        self.stopping = threading.Event()
        """Once set, running jobs are interrupted at their next write."""
        self.has_peers = False
        self._database = installation.database
        self._silence = timedelta(seconds=installation.settings.worker.silence_seconds)
        self.beat_seconds = self._silence.total_seconds() / BEATS_PER_SILENCE
        self._row = {
            "id": self.id,
            "host": socket.gethostname(),
            "process_space": _process_space(),
            "process": os.getpid(),
            "started_at": now(),
        }
        self._last_beat: float | None = None
        self._steady_since = -float("inf")
        self._closed = threading.Event()
        self._beating = threading.Thread(target=self._keep_beating, name="lease", daemon=True)

    def __enter__(self) -> Self:
        choose_temporary_folder()
        self.beat()
        self._beating.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stopping.set()
        self._closed.set()
        self._beating.join()
        try:
            with self._database.write() as connection:
                connection.execute(delete(workers).filter_by(id=self.id))
                _release_orphans(connection)
        except Exception as error:
            if not is_transient(error):
                raise
            log.warning("Other workers will notice that this one is gone. %s", describe(error))

    def beat(self) -> None:
        """Renew this worker's lease, and queue the work of dead workers again."""
        self._database.migrate()
        last_beat = self._last_beat or time.monotonic()
        with self._database.write() as connection:
            # After a database outage, give the other workers time to renew their leases.
            self._last_beat = time.monotonic()
            if self._last_beat - last_beat > 3 * self.beat_seconds:
                self._steady_since = self._last_beat

            moment = _shared_clock(connection)
            upsert(connection, workers, [{**self._row, "seen_at": moment}])
            listed = connection.execute(select(workers)).all()
            self.has_peers = len(listed) > 1
            for worker in listed:
                if self._is_dead(worker, moment):
                    log.warning("Process %s on %s is gone.", worker.process, worker.host)
                    connection.execute(delete(workers).filter_by(id=worker.id))
            _release_orphans(connection)

    def release(self, tenant: str, subject: int | str) -> None:
        """Queue one job, or one scan, again if it is marked as ours."""
        if isinstance(subject, int):
            release = update(jobs).filter_by(id=subject).values(state=State.QUEUED)
        else:
            release = update(scans).filter_by(name=subject).values(due_at=now())
        with self._database.write() as connection:
            connection.execute(release.filter_by(tenant=tenant, worker=self.id).values(worker=None))

    def _keep_beating(self) -> None:
        while not self._closed.wait(self.beat_seconds):
            try:
                self.beat()
            except Exception as error:
                log.warning(describe(error), exc_info=not is_transient(error))

    def _is_dead(self, worker: Row[Any], moment: datetime) -> bool:
        if _has_exited(worker):
            return True
        steady = time.monotonic() - self._steady_since > 2 * self.beat_seconds
        return steady and moment - worker.seen_at > self._silence


def living_workers(installation: Installation) -> list[WorkerRecord]:
    silence = timedelta(seconds=installation.settings.worker.silence_seconds)
    with installation.database.read() as connection:
        heard = select(workers).where(workers.c.seen_at > _shared_clock(connection) - silence)
        return [
            WorkerRecord(row.id, row.host, row.process, row.started_at, row.seen_at)
            for row in connection.execute(heard.order_by(workers.c.started_at))
            if not _has_exited(row)
        ]


def _release_orphans(connection: Connection) -> None:
    """Rows that a frozen worker still has locked are left for a later beat."""
    living = select(workers.c.id)
    orphans = (
        select(jobs.c.id)
        .where(jobs.c.ended_at.is_(None), jobs.c.worker.is_not(None), jobs.c.worker.not_in(living))
        .with_for_update(skip_locked=True, key_share=True)
    )
    connection.execute(
        update(jobs)
        .where(jobs.c.id.in_(orphans))
        .values(state=State.QUEUED, worker=None, reason=Message("Its worker stopped."))
    )
    connection.execute(
        update(scans)
        .where(scans.c.worker.is_not(None), scans.c.worker.not_in(living))
        .values(worker=None, due_at=now())
    )


def _shared_clock(connection: Connection) -> datetime:
    """Machines' clocks differ, so leases are measured on the database's clock."""
    if connection.dialect.name == "sqlite":
        return now()
    moment: datetime = connection.execute(select(func.clock_timestamp())).scalar_one()
    return moment


def _process_space() -> str:
    """Identify this host and PID namespace. Containers may share a host name."""
    namespace = Path("/proc/self/ns/pid")
    return f"{socket.gethostname()} {namespace.readlink() if namespace.exists() else ''}"


def _has_exited(worker: Row[Any]) -> bool:
    """On its own machine, a worker's death is seen before its lease runs out."""
    if worker.process_space != _process_space():
        return False
    try:
        os.kill(worker.process, 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False
