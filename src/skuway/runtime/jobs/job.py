"""A job as its handler sees it."""

import copy
import threading
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import IO, Any, Self, TypeVar

from sqlalchemy import Connection, Row, insert, select, update

from skuway.product.encoding import from_json, to_json, to_stored_json
from skuway.product.problem import Problem
from skuway.runtime.jobs.tables import State, job_files, job_problems, jobs
from skuway.runtime.storage.files import StoredFile
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.storage.many_rows import upsert

Checkpoint = TypeVar("Checkpoint")


class Wait(Exception):
    """Raise this to run again later, keeping the job's place in its lane.

    Without `seconds` it counts as an outage, and the waits grow. With `aside`, later jobs
    of the lane pass it while it waits.
    """

    def __init__(self, reason: str, seconds: float | None = None, *, aside: bool = False) -> None:
        super().__init__(reason)
        self.seconds = seconds
        self.aside = aside


class Hold(Exception):
    """Raise this, unless `job.approved_by` is set, to wait for a person. Later jobs go on."""


class Interrupted(BaseException):
    """The job was cancelled, another worker owns it now, or this worker is stopping.

    It is no Exception, so that code which refuses one product and goes on lets it pass.
    """


class Job:
    """Every method that writes joins the open transaction, and fails once the job is not ours.

    Counts and problems stay across attempts if there is a checkpoint; without one the job
    starts over, and so do they.
    """

    def __init__(self, tenant: Tenant, row: Row[Any], stopping: threading.Event) -> None:
        self.tenant = tenant
        self.id: int = row.id
        self.kind: str = row.kind
        self.title: str = row.title
        self.actor: str = row.actor
        self.attempt: int = row.attempts
        """The fencing token: only the latest attempt may write."""
        self.approved_by: str | None = row.approved_by
        self.ending: State | None = row.ending and State(row.ending)
        """Failed or cancelled, while the job cleans up."""
        self.ending_reason: str | None = row.ending_reason
        self._stopping = stopping
        self._checks_stop = True

    def despite_stop(self) -> Self:
        """Return this job for recording what has already happened outside our database.

        Its writes go on after a cancel and in a worker that stops, while the attempt is ours.
        """
        job = copy.copy(self)
        job._checks_stop = False
        return job

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """Open a transaction that commits only if this attempt still owns the job."""
        with self.tenant.database.write() as connection:
            yield connection
            # The row stays locked until the commit, so no other worker can claim it in between.
            self._owned_row(connection, lock=True)

    def check_owner(self) -> None:
        """Call this just before an effect outside our database. Any thread may."""
        with self.tenant.database.read() as connection:
            self._owned_row(connection)

    def checkpoint(self, kind: type[Checkpoint]) -> Checkpoint | None:
        with self.tenant.database.read() as connection:
            saved = self._owned_row(connection).checkpoint
        return None if saved is None else from_json(saved, kind)

    def save_checkpoint(self, checkpoint: object) -> None:
        self._update(checkpoint=to_json(checkpoint).decode(), outages=0)

    def start_over(self) -> None:
        """Drop the checkpoint, so that the next attempt starts afresh."""
        self._update(checkpoint=None)

    def progress(self, done: int, total: int | None = None) -> None:
        self._update(done=done, total=jobs.c.total if total is None else total)

    def count(self, counts: Mapping[Any, int]) -> None:
        """Add to the job's named counts, such as those of each Result."""
        with self.tenant.database.write() as connection:
            totals = Counter(from_json(self._owned_row(connection, lock=True).counts, dict))
            totals.update({str(name): count for name, count in counts.items()})
            taken_back = {name for name, count in counts.items() if count < 0}
            kept = {
                name: total for name, total in totals.items() if total or name not in taken_back
            }
            self._update(counts=to_json(kept).decode())

    def report(self, problems: Iterable[Problem]) -> None:
        rows = [
            {"code": problem.code, "warning": problem.warning, "problem": to_stored_json(problem)}
            for problem in problems
        ]
        if rows:
            with self.write() as connection:
                statement = insert(job_problems).values(tenant=self.tenant.name, job_id=self.id)
                connection.execute(statement, rows)

    def attach(self, name: str, content: StoredFile | bytes | IO[bytes]) -> StoredFile:
        """Offer a file for download with the job. It replaces one of the same name."""
        file = content if isinstance(content, StoredFile) else self.tenant.files.put(content)
        with self.write():
            attach_file(self.tenant, self.id, name, file)
        return file

    def _update(self, **values: Any) -> None:
        with self.tenant.database.write() as connection:
            self._owned_row(connection, lock=True)
            connection.execute(update(jobs).filter_by(id=self.id).values(values))

    def _owned_row(self, connection: Connection, *, lock: bool = False) -> Row[Any, Any, Any]:
        query = select(jobs.c.ending, jobs.c.checkpoint, jobs.c.counts).filter_by(
            id=self.id, attempts=self.attempt, state=State.RUNNING
        )
        row = connection.execute(query.with_for_update(key_share=True) if lock else query).first()
        if row is None:
            raise Interrupted
        if self._checks_stop and (row.ending != self.ending or self._stopping.is_set()):
            raise Interrupted
        return row


def attach_file(tenant: Tenant, job_id: int, name: str, file: StoredFile) -> None:
    row = {"job_id": job_id, "name": name, "digest": file.digest, "size": file.size}
    with tenant.database.write() as connection:
        upsert(connection, job_files, [{**row, "tenant": tenant.name}])
