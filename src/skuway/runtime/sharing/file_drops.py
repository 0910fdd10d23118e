"""Files that others drop in a folder of the exchange, from `pending` to `complete` or `failed`.

Nothing here depends on a lock file or on a name being new. Every step can be done again:
a file in `processing` that no job has is simply given one.
"""

import logging
import posixpath
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import Struct
from sqlalchemy import select

from skuway.exchange import Entry, Tree, open_tree
from skuway.exchange.inbox import free_name, local_copy, move_into, quiet_for
from skuway.exchange.tree import Forbidden
from skuway.product import limits
from skuway.product.message import Message
from skuway.product.problem import Origin, Problem, Unreadable
from skuway.runtime.jobs.job import Job
from skuway.runtime.jobs.records import get_job, iter_problems, list_files
from skuway.runtime.jobs.scans import note_trouble
from skuway.runtime.jobs.tables import jobs
from skuway.runtime.sharing.arrivals import arrival_of, forget_arrivals, note_arrivals
from skuway.runtime.sharing.restores import last_restore
from skuway.runtime.storage.files import StoredFile
from skuway.runtime.storage.installation import Tenant

log = logging.getLogger(__name__)

STAGES = ("pending", "processing", "complete", "failed")

_CUT_SHORT_CODES = ("empty_file", "cut_short", "bad_workbook", "no_header")
_LONGEST_PAUSE_SECONDS = 10

ReportWriter = Callable[[Path, Iterator[Problem]], None]


class Drop(Struct, frozen=True):
    """A file that has been taken. One that was uploaded has no place in the exchange."""

    name: str
    folder: str | None = None
    path: str | None = None
    """Its path while its job runs. This is also the job's key."""
    arrived_at: datetime | None = None
    """When it was first seen, whole or not."""


@dataclass(frozen=True)
class UploadCheck:
    """How to tell that a file's upload is over."""

    check: Callable[[Path, str], object]
    """Reads a local copy to its end, and raises Unreadable."""
    patience_seconds: float
    quiet_seconds: float = 0

    def is_complete(self, tree: Tree, folder: str, entry: Entry) -> bool:
        """True for a complete file, and for a malformed one whose upload is not cut short."""
        if entry.size > limits.FILE_BYTES:
            return True
        if self.quiet_seconds and not self._is_quiet(tree, folder, entry):
            return False

        with local_copy(tree, f"{folder}/{entry.name}") as copy:
            try:
                self.check(copy.path, entry.name)
            except Unreadable as error:
                if error.problem.code in _CUT_SHORT_CODES:
                    return quiet_for(tree, folder, entry).total_seconds() >= self.patience_seconds
            size = copy.path.stat().st_size

        current = tree.entry(f"{folder}/{entry.name}")
        return current is not None and current.size == size

    def _is_quiet(self, tree: Tree, folder: str, entry: Entry) -> bool:
        remaining = self.quiet_seconds - quiet_for(tree, folder, entry).total_seconds()
        if 0 < remaining <= _LONGEST_PAUSE_SECONDS:
            time.sleep(remaining)
            return tree.entry(f"{folder}/{entry.name}") == entry
        return remaining <= 0


def take_files(
    tenant: Tenant,
    folder: str,
    upload_check: UploadCheck,
    enqueue: Callable[[Drop], object],
    only_if: Callable[[Sequence[Entry]], bool] = lambda files: True,
) -> None:
    """Move each file whose upload is over to `processing`, oldest first, and enqueue it.

    A file that cannot be taken is named in the scan's error, and holds up no other.
    `only_if` is given the pending files, and may leave the whole folder to another scan.
    """
    pending, processing = f"{folder}/pending", f"{folder}/processing"
    # Read before listing: a job that ends in between has moved its file by then.
    with_open_job = paths_with_open_job(tenant)

    with open_tree(tenant.settings.exchange) as tree:
        tree.make_folder(pending)
        listing = tree.listing(pending)
        if not only_if(listing.files):
            return

        there = [entry.name for entry in tree.files(processing)]
        for name in there:
            if f"{processing}/{name}" not in with_open_job:
                arrived_at = arrival_of(tenant, pending, name)
                enqueue(Drop(name, folder, f"{processing}/{name}", arrived_at))

        arrivals = note_arrivals(tenant, pending, listing.in_order_of_arrival)
        left = [_unreachable(f"{pending}/{name}") for name in listing.unreachable]
        for entry in listing.files:
            name = _shortened(entry.name)
            # A job that is about to end must not find another file in the place of its own.
            if f"{processing}/{free_name(tree, processing, name)}" in with_open_job:
                continue
            try:
                if upload_check.is_complete(tree, pending, entry):
                    taken = move_into(tree, f"{pending}/{entry.name}", processing, name)
                    with tenant.database.write():
                        enqueue(Drop(name, folder, f"{processing}/{taken}", arrivals[entry.name]))
                        forget_arrivals(tenant, pending, [entry.name])
                else:
                    log.info("%s is still being uploaded.", entry.name)
            except FileNotFoundError:
                continue
            except Forbidden as error:
                left.append(str(error))

    for reason in left:
        note_trouble(reason)


def _unreachable(path: str) -> str:
    cause = Message("Its name has a line break, or letters that the server cannot pass on.")
    return str(Problem("bad_file_name", cause, Message("Rename it."), origin=Origin(path)))


def _shortened(name: str) -> str:
    """Leave room in the name for a number, and for the ending of its report."""
    if len(name.encode()) <= limits.FILE_NAME_BYTES:
        return name
    suffix = posixpath.splitext(name)[1][:16]
    room = limits.FILE_NAME_BYTES - len(suffix.encode())
    return name.encode()[:room].decode(errors="ignore") + suffix


def paths_with_open_job(tenant: Tenant) -> set[str]:
    query = select(jobs.c.key).filter_by(tenant=tenant.name, ended_at=None)
    with tenant.database.read() as connection:
        return set(connection.scalars(query.where(jobs.c.key.is_not(None))))


def was_done_before_restore(job: Job, drop: Drop) -> bool:
    """A job from a backup may find that its file was taken in and filed away after the backup."""
    restore = last_restore(job.tenant)
    if not restore or not drop.path or _kept_copy(job, drop):
        return False
    if get_job(job.tenant, job.id).created_at > restore.restored_at:
        return False

    with open_tree(job.tenant.settings.exchange) as tree:
        if tree.entry(drop.path):
            return False
    cause = Message("This file was dealt with after the backup was made.")
    job.report([Problem("done_after_backup", cause, origin=Origin(drop.name), warning=True)])
    return True


@contextmanager
def open_drop(job: Job, drop: Drop) -> Iterator[tuple[Path, StoredFile]]:
    """Yield the job's own copy, made at its first attempt, so that each reads the same bytes."""
    stored = _kept_copy(job, drop) or _keep_copy(job, drop)
    with job.tenant.files.local_copy(stored.digest, f"copy{Path(drop.name).suffix[:16]}") as path:
        yield path, stored


def file_away(job: Job, drop: Drop, stage: str, write_report: ReportWriter) -> None:
    """Move the file to `complete` or `failed`, with a report beside it if it had problems."""
    if drop.path is None:
        return

    stored = _kept_copy(job, drop)
    with open_tree(job.tenant.settings.exchange) as tree:
        path, entry = drop.path, tree.entry(drop.path)
        if entry is None and stage == "complete":
            # The job failed once and has been retried.
            path = f"{drop.folder}/failed/{drop.name}"
            entry = tree.entry(path)
        if entry is None:
            return

        if stored and entry.size != stored.size:
            if path == drop.path and "/processing/" in path:
                # Its upload went on after it was taken, so it has not been read yet.
                move_into(tree, path, f"{drop.folder}/pending", drop.name)
            return

        target = f"{drop.folder}/{stage}"
        name = free_name(tree, target, drop.name)
        _upload_report(job, tree, f"{target}/{name}.report.csv", write_report)
        job.check_owner()
        with suppress(FileNotFoundError):
            move_into(tree, path, target, name)


def _kept_copy(job: Job, drop: Drop) -> StoredFile | None:
    files = (one for one in list_files(job.tenant, job.id) if one.name == drop.name)
    return next((StoredFile(one.digest, one.size) for one in files), None)


def _keep_copy(job: Job, drop: Drop) -> StoredFile:
    with open_tree(job.tenant.settings.exchange) as tree:
        entry = tree.entry(drop.path) if drop.path else None
        if entry is None or drop.path is None:
            cause = Message(
                "It was taken out of %(path)s before it was read.",
                path=posixpath.dirname(drop.path or ""),
            )
            raise Unreadable(
                Problem("file_gone", cause, Message("Send it again."), origin=Origin(drop.name))
            )
        if entry.size > limits.FILE_BYTES:
            cause = Message(
                "It is larger than %(megabytes)s MB.",
                megabytes=f"{limits.FILE_BYTES // limits.MEGABYTE:,}",
            )
            raise Unreadable(
                Problem("file_too_large", cause, Message("Split it."), origin=Origin(drop.name))
            )

        with local_copy(tree, drop.path) as copy, copy.path.open("rb") as file:
            return job.attach(drop.name, file)


def _upload_report(job: Job, tree: Tree, path: str, write_report: ReportWriter) -> None:
    if next(_problems(job), None) is None:
        return
    with TemporaryDirectory(prefix="skuway-") as folder:
        write_report(report := Path(folder, "report.csv"), _problems(job))
        with report.open("rb") as file:
            tree.upload(path, file, overwrite=True)


def _problems(job: Job) -> Iterator[Problem]:
    reason = job.ending_reason
    for problem in iter_problems(job.tenant, job.id):
        reason = None if str(problem) == reason else reason
        yield problem
    if reason:
        yield Problem(str(job.ending), reason)


@contextmanager
def reporting_unreadable(job: Job) -> Iterator[None]:
    """List the reason why a whole file fails among its job's problems, with its place."""
    try:
        yield
    except Unreadable as error:
        job.report([error.problem])
        raise
