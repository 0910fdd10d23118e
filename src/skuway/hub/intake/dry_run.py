"""An upload's dry run: a job that gives the file's receipt in advance, and changes nothing."""

import csv
import io
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from itertools import islice
from tempfile import TemporaryFile
from typing import NamedTuple

from sqlalchemy import select

from skuway.formats.spreadsheet import as_text, as_written
from skuway.hub.catalog.records import Saved
from skuway.hub.catalog.rows import batches
from skuway.hub.catalog.writing import Catalog
from skuway.hub.intake.job import submit
from skuway.hub.intake.structure_file import submit_structure, write_structure
from skuway.hub.intake.taking import HELD, SUGGESTED, preview
from skuway.hub.intake.uploads import NOT_PRODUCTS, Upload, source_for
from skuway.hub.receipts.recording import record_dry_run
from skuway.product.encoding import from_json
from skuway.product.fields import FieldChange, flatten
from skuway.product.message import Message
from skuway.product.outcome import Difference, Result
from skuway.product.problem import Problem, Refused, Unreadable
from skuway.product.wording import Wording
from skuway.runtime.jobs.job import Job
from skuway.runtime.jobs.kinds import job_kind
from skuway.runtime.jobs.records import JobRecord, get_job, list_files
from skuway.runtime.jobs.tables import State, jobs
from skuway.runtime.sharing.file_drops import reporting_unreadable
from skuway.runtime.storage.installation import Tenant

DIFFERENCES = "dry-run-differences.csv"
COUNTS = {
    Result.CREATED: "to_create",
    Result.UPDATED: "to_update",
    Result.DELETED: "to_delete",
    Result.UNCHANGED: "unchanged",
    Result.REFUSED: "to_refuse",
}

_IS_STRUCTURE = "structure"
"""The checkpoint of a dry run that has found no products in its file."""


class DifferenceRow(NamedTuple):
    sku: str
    result: str
    """A Result, or for a value that would wait for a person `held` or `suggested`."""
    field: str
    store: str
    before: str
    after: str


_WriteRows = Callable[[Iterable[DifferenceRow]], None]


def request_dry_run(tenant: Tenant, upload: Upload, actor: str) -> int:
    source_for(tenant, upload.source, upload.action)
    files = {upload.name: upload.file}
    return dry_run.enqueue(tenant, upload, title=upload.name, actor=actor, files=files)


@job_kind("dry_run", Upload, lane="dry_run")
def dry_run(job: Job, upload: Upload) -> None:
    if job.checkpoint(str):
        return

    with (
        TemporaryFile() as file,
        io.TextIOWrapper(file, "utf-8-sig", newline="") as text,
        reporting_unreadable(job),
    ):
        sheet = csv.writer(text)
        sheet.writerow(DifferenceRow._fields)

        def write(rows: Iterable[DifferenceRow]) -> None:
            sheet.writerows(map(as_text, row) for row in rows)

        has_products = _try_products(job, upload, write)
        if not has_products:
            _try_structure(job, upload, write)
        text.flush()
        job.attach(DIFFERENCES, file)
    if not has_products:
        job.save_checkpoint(_IS_STRUCTURE)


def _try_products(job: Job, upload: Upload, write: _WriteRows) -> bool:
    """Return False for a file of attribute sets, attributes or categories."""
    tenant = job.tenant
    with ExitStack() as stack:
        path = stack.enter_context(tenant.files.local_copy(upload.file.digest, upload.name))
        try:
            contents, results = stack.enter_context(
                preview(tenant, upload.source, path, upload.name, upload.action)
            )
        except Unreadable as error:
            if error.problem.code == NOT_PRODUCTS:
                return False
            raise

        catalog, done = Catalog(tenant), 0
        wording = Wording(catalog.structure)
        for batch in batches(results):
            write(row for saved in batch for row in differences_of(saved, wording))
            with job.write():
                record_dry_run(tenant, job.id, batch, catalog.completeness)
                job.count(_counts(batch))
                job.report(problem for saved in batch for problem in saved.problems)
                done += len(batch)
                job.progress(min(done, contents.count), contents.count)
        job.report(contents.warnings)
        job.count(contents.counts)
    return True


def _try_structure(job: Job, upload: Upload, write: _WriteRows) -> None:
    outcomes = write_structure(job, upload, dry_run=True)
    job.count(Counter(COUNTS[outcome.result] for outcome in outcomes))
    write(
        _row(outcome.sku, outcome.result, difference)
        for outcome in outcomes
        if outcome.result not in (Result.UNCHANGED, Result.REFUSED)
        for difference in outcome.differences or [Difference("")]
    )


def _counts(batch: list[Saved]) -> Counter[str]:
    counts = Counter("to_wait" if saved.is_waiting else COUNTS[saved.result] for saved in batch)
    counts.update(
        "to_hold" if one.guard else "to_suggest" for saved in batch for one in saved.proposals
    )
    return counts


def differences_of(saved: Saved, wording: Wording) -> Iterator[DifferenceRow]:
    """Yield what a row would change, and then its values that would wait for a person."""
    if saved.result is not Result.REFUSED or saved.is_waiting:
        for difference in wording.differences(saved.changes):
            yield _row(saved.sku, Result.UPDATED if saved.is_waiting else saved.result, difference)

    for proposal in saved.proposals:
        field, now = proposal.field, flatten(saved.product.document) if saved.product else {}
        change = FieldChange(field, now.get(field), flatten(proposal.change).get(field))
        yield _row(saved.sku, HELD if proposal.guard else SUGGESTED, wording.difference(change))


def _row(sku: str, result: str, one: Difference) -> DifferenceRow:
    before, after = ("" if value is None else str(value) for value in (one.before, one.after))
    return DifferenceRow(sku, result, one.field, one.store or "", before, after)


def first_differences(tenant: Tenant, job_id: int, count: int) -> list[DifferenceRow]:
    for file in list_files(tenant, get_job(tenant, job_id).id):
        if file.name == DIFFERENCES:
            with io.TextIOWrapper(tenant.files.open(file.digest), "utf-8-sig", newline="") as text:
                rows = islice(csv.reader(text), 1, count + 1)
                return [DifferenceRow(*map(as_written, row)) for row in rows]
    return []


def start_for_real(tenant: Tenant, job_id: int, actor: str) -> int:
    """Takes the file in, against the catalog as it is by then. Returns that job's id."""
    job = get_job(tenant, job_id)
    if (job.kind, job.state) != (dry_run.name, State.FINISHED):
        raise Refused(
            Problem(
                "job_state", Message("Job %(job_id)s is not a finished dry run.", job_id=job_id)
            )
        )

    upload, is_structure = tried_upload(tenant, job)
    if is_structure:
        return submit_structure(tenant, upload, actor)
    return submit(tenant, upload.source, upload.file, upload.name, actor, upload.action)


def tried_upload(tenant: Tenant, job: JobRecord) -> tuple[Upload, bool]:
    """Return a dry run's file, and whether it holds structure in place of products."""
    query = select(jobs.c.payload, jobs.c.checkpoint).filter_by(id=job.id)
    with tenant.database.read() as connection:
        payload, checkpoint = connection.execute(query).one()
    return from_json(payload, Upload), checkpoint is not None
