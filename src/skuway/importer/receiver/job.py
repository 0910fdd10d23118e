"""One JSONL file, from Menzzo's `pending` into the shop, with its feedback."""

from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import astuple, replace
from sqlalchemy import select

from skuway.exchange import open_tree
from skuway.exchange.inbox import put_once
from skuway.formats import feedback
from skuway.formats.jsonl import check_lines, read_lines
from skuway.formats.report import write_report
from skuway.formats.spreadsheet import write_rows
from skuway.importer.receiver.loading import load_publications, report_again
from skuway.importer.receiver.tables import answered_files
from skuway.importer.reports.sending import runs_apart
from skuway.magento.destination import open_destination
from skuway.product.message import Message
from skuway.product.problem import Unreadable
from skuway.runtime.jobs.job import Job
from skuway.runtime.jobs.kinds import job_kind
from skuway.runtime.jobs.scans import scan, wake_scan
from skuway.runtime.sharing.file_drops import (
    Drop,
    UploadCheck,
    file_away,
    open_drop,
    reporting_unreadable,
    take_files,
    was_done_before_restore,
)
from skuway.runtime.storage.files import StoredFile
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.storage.many_rows import upsert
from skuway.runtime.tables import now


@scan("receiver", every=lambda settings: settings.menzzo.interval_seconds, side="shop")
def look_for_files(tenant: Tenant) -> None:
    urgent_names = set()

    def check(path: Path, name: str) -> None:
        _count_lines(path, name)
        with path.open("rb") as file:
            if all(line.is_urgent for line in read_lines(file, name)):
                urgent_names.add(name)

    def enqueue(drop: Drop) -> None:
        title, is_urgent = Message("Load %(name)s", name=drop.name), drop.name in urgent_names
        receive.enqueue(tenant, drop, title=title, key=drop.path, is_urgent=is_urgent)

    upload_check = UploadCheck(check, tenant.settings.logidav.upload_patience_seconds)
    take_files(tenant, tenant.settings.menzzo.folder, upload_check, enqueue)


def _count_lines(path: Path, name: str) -> int:
    with path.open("rb") as file:
        return check_lines(file, name)


def _fail(job: Job, drop: Drop) -> None:
    file_away(job, drop, "failed", write_report)


@job_kind("receive", Drop, lane="receive", clean_up=_fail)
def receive(job: Job, drop: Drop) -> None:
    if was_done_before_restore(job, drop):
        return

    tenant, name = job.tenant, feedback.feedback_name(drop.name)
    with reporting_unreadable(job):
        try:
            with open_drop(job, drop) as (path, stored):
                answer = _earlier_answer(tenant, stored)
                if answer is None:
                    answer = _load(job, drop, path, stored)
                elif runs_apart(tenant):
                    with open_destination(tenant.shop) as shop, path.open("rb") as file:
                        report_again(job, shop, read_lines(file, drop.name))
        except Unreadable as error:
            if error.problem.code != "file_gone":
                raise
            # A hub that runs apart moves a file that has waited long back to `pending`, and any
            # hub sends a lost one again. Either way another job loads it, so nobody has to act.
            job.report([replace(error.problem, remedy="", warning=True)])
            return

    job.attach(name, answer)
    with (
        open_tree(tenant.settings.exchange) as tree,
        tenant.files.local_copy(answer.digest, "feedback.csv") as path,
    ):
        job.check_owner()
        put_once(tree, path, f"{drop.folder}/complete", name)

    wake_scan(tenant, "feedback")
    file_away(job, drop, "complete", write_report)


def _earlier_answer(tenant: Tenant, file: StoredFile) -> StoredFile | None:
    """A file that comes again is not loaded again. It gets the same answer, to the byte."""
    query = select(answered_files.c.feedback_digest)
    with tenant.database.read() as connection:
        digest = connection.scalar(query.filter_by(tenant=tenant.name, digest=file.digest))
    try:
        return StoredFile(digest, tenant.files.size(digest)) if digest else None
    except FileNotFoundError:
        return None


def _load(job: Job, drop: Drop, path: Path, stored: StoredFile) -> StoredFile:
    tenant, scratch = job.tenant, path.with_name("feedback.csv")
    job.progress(0, _count_lines(path, drop.name))

    is_versioned = True
    with open_destination(tenant.shop) as shop, path.open("rb") as file:

        def rows() -> Iterator[tuple[object, ...]]:
            nonlocal is_versioned
            for answer in load_publications(job, shop, read_lines(file, drop.name)):
                is_versioned &= answer.version is not None
                yield astuple(answer)

        write_rows(scratch, feedback.COLUMNS, rows())

    with scratch.open("rb") as content:
        answer = tenant.files.put(content)
    with job.write() as connection:
        # Without versions, the same content may be a later change back to earlier values.
        if is_versioned:
            row = {"digest": stored.digest, "feedback_digest": answer.digest, "at": now()}
            upsert(connection, answered_files, [row | {"tenant": tenant.name}])
            job.save_checkpoint(True)
    return answer
