"""One feedback file, from Menzzo's `complete` to Logidav's `finished`."""

from collections import Counter
from contextlib import suppress
from itertools import islice
from pathlib import Path

from msgspec import Struct
from sqlalchemy import delete, select

from skuway.exchange import open_tree
from skuway.exchange.inbox import put_once
from skuway.formats.feedback import PATTERN, Answer, Feedback, Verdict, input_name
from skuway.formats.report import write_report
from skuway.hub.catalog.early_links import resend_for_late_targets
from skuway.hub.catalog.outbox_tables import exports, feedback_files
from skuway.hub.catalog.rows import batches
from skuway.hub.catalog.structure import freshest_structure
from skuway.hub.catalog.writing import Catalog
from skuway.hub.follow.catching_up import ShopView
from skuway.hub.follow.follower import follow
from skuway.hub.publish.feedback.answers import answered_versions, apply_answers, refusal_of
from skuway.hub.publish.feedback.file_rows import note_answers
from skuway.hub.publish.feedback.finished import write_finished
from skuway.hub.publish.feedback.unsent_rows import report_unsent_rows
from skuway.hub.receipts.recording import FEEDBACK_SCAN
from skuway.product.message import Message
from skuway.product.problem import Origin, Problem
from skuway.runtime.jobs.job import Job
from skuway.runtime.jobs.kinds import job_kind
from skuway.runtime.jobs.scans import scan
from skuway.runtime.sharing.file_drops import (
    Drop,
    UploadCheck,
    file_away,
    open_drop,
    paths_with_open_job,
    reporting_unreadable,
    was_done_before_restore,
)
from skuway.runtime.storage.files import StoredFile
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.storage.many_rows import upsert
from skuway.runtime.tables import now


class _Progress(Struct):
    rows: int = 0
    finished: StoredFile | None = None
    """Kept, so that after a crash the same bytes go to `finished` and are known there."""


@scan(FEEDBACK_SCAN, every=lambda settings: settings.menzzo.interval_seconds, side="hub")
def look_for_feedback(tenant: Tenant) -> None:
    folder = tenant.settings.menzzo.folder
    upload_check = UploadCheck(Feedback, tenant.settings.logidav.upload_patience_seconds)
    in_hand = paths_with_open_job(tenant)

    with open_tree(tenant.settings.exchange) as tree:
        for entry in tree.files(f"{folder}/complete", PATTERN):
            drop = Drop(entry.name, folder, f"{folder}/complete/{entry.name}")
            with suppress(FileNotFoundError):
                if drop.path not in in_hand and upload_check.is_complete(
                    tree, f"{folder}/complete", entry
                ):
                    feedback.enqueue(
                        tenant, drop, title=Message("Read %(name)s", name=entry.name), key=drop.path
                    )
        report_unsent_rows(tenant, tree)


def _fail(job: Job, drop: Drop) -> None:
    file_away(job, drop, "failed", write_report)


@job_kind("feedback", Drop, lane="feedback", clean_up=_fail)
def feedback(job: Job, drop: Drop) -> None:
    if was_done_before_restore(job, drop):
        return

    tenant = job.tenant
    with reporting_unreadable(job), open_drop(job, drop) as (path, stored):
        file = Feedback(path, drop.name)
        if not _is_repeated(tenant, drop, stored, file):
            progress = job.checkpoint(_Progress) or _Progress()
            with ShopView(Catalog(tenant, freshest_structure(tenant))) as view:
                _apply(job, view, drop, file, progress)
            _hand_on(job, drop, file, progress, path.with_name("finished.csv"))

    with job.write() as connection:
        seen = {"tenant": tenant.name, "digest": stored.digest, "name": drop.name, "at": now()}
        upsert(connection, feedback_files, [seen], update=[])
        connection.execute(
            delete(exports)
            .filter_by(tenant=tenant.name, name=input_name(drop.name))
            .where(exports.c.sent_at.is_not(None))
        )

    resend_for_late_targets(tenant)
    _remove(job, drop, stored)


def _is_repeated(tenant: Tenant, drop: Drop, stored: StoredFile, file: Feedback) -> bool:
    query = select(feedback_files.c.name).filter_by(tenant=tenant.name, digest=stored.digest)
    with tenant.database.read() as connection:
        names = connection.scalars(query).all()
    # Without versions, two exports of one product are answered in the same words.
    return bool(names) if "version" in file.headers else drop.name in names


def _apply(job: Job, view: ShopView, drop: Drop, file: Feedback, progress: _Progress) -> None:
    """A product becomes live together with what the shop has made of it."""
    export = input_name(drop.name)
    for batch in batches(islice(file.rows(), progress.rows, None)):
        answers = [row.answer for row in batch if isinstance(row.answer, Answer)]
        faults = [row.answer for row in batch if isinstance(row.answer, Problem)]
        origin = Origin(drop.name)

        answered = answered_versions(job.tenant, answers, export)
        with view.reading(list(answered), answered) as observations, job.write() as connection:
            unknown = apply_answers(connection, job.tenant, answers, drop.name, export)
            follow(view.catalog, observations)
            note_answers(job.tenant, answers, export)
            job.report(faults)
            job.report(refusal_of(one, origin) for one in answers if one.result is Verdict.REFUSED)
            job.report(_unknown(answer, origin) for answer in unknown)
            job.count(Counter(answer.result for answer in answers))
            progress.rows += len(batch)
            job.progress(progress.rows, file.count)
            job.save_checkpoint(progress)


def _hand_on(job: Job, drop: Drop, file: Feedback, progress: _Progress, scratch: Path) -> None:
    tenant = job.tenant
    if progress.finished is None:
        write_finished(tenant, file, scratch)
        with scratch.open("rb") as content:
            progress.finished = job.attach(f"finished_{drop.name}", content)
        job.save_checkpoint(progress)

    job.check_owner()
    with (
        open_tree(tenant.settings.exchange) as tree,
        tenant.files.local_copy(progress.finished.digest, "finished.csv") as path,
    ):
        put_once(tree, path, f"{tenant.settings.logidav.folder}/finished", drop.name)


def _remove(job: Job, drop: Drop, stored: StoredFile) -> None:
    job.check_owner()
    with open_tree(job.tenant.settings.exchange) as tree, suppress(FileNotFoundError):
        # One that has been written to since is read again by the next scan.
        entry = tree.entry(str(drop.path))
        if entry and entry.size == stored.size:
            tree.remove(str(drop.path))


def _unknown(answer: Answer, origin: Origin) -> Problem:
    cause = Message("The hub has no product with this SKU.")
    return Problem("unknown_sku", cause, sku=answer.sku, origin=origin, warning=True)
