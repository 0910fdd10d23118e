"""An uploaded file's dry run: a job that says what the file would change, and changes nothing."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from tempfile import TemporaryFile
from typing import NamedTuple

from msgspec import Struct
from sqlalchemy import select

from skuway.formats.spreadsheet import as_text, as_written
from skuway.hub.catalog.differences import Wording
from skuway.hub.catalog.records import Saved
from skuway.hub.catalog.rows import batches
from skuway.hub.catalog.structure import current_structure
from skuway.hub.intake.job import submit
from skuway.hub.intake.sources import find_source
from skuway.hub.intake.taking import preview
from skuway.product.encoding import from_json
from skuway.product.message import Message
from skuway.product.outcome import Result
from skuway.product.problem import Problem, Refused
from skuway.runtime.jobs.job import Job
from skuway.runtime.jobs.kinds import job_kind
from skuway.runtime.jobs.records import get_job, list_files
from skuway.runtime.jobs.tables import State, jobs
from skuway.runtime.sharing.file_drops import reporting_unreadable
from skuway.runtime.storage.files import StoredFile
from skuway.runtime.storage.installation import Tenant

DIFFERENCES = "dry-run-differences.csv"

COUNTS = {
    Result.CREATED: "to_create",
    Result.UPDATED: "to_update",
    Result.DELETED: "to_delete",
    Result.UNCHANGED: "unchanged",
    Result.REFUSED: "to_refuse",
}


class Upload(Struct):
    source: str
    name: str
    file: StoredFile


class DifferenceRow(NamedTuple):
    sku: str
    result: str
    field: str
    store: str
    before: str
    after: str


def request_dry_run(tenant: Tenant, upload: Upload, actor: str) -> int:
    find_source(tenant, upload.source)
    files = {upload.name: upload.file}
    return dry_run.enqueue(tenant, upload, title=upload.name, actor=actor, files=files)


@job_kind("dry_run", Upload, lane="dry_run")
def dry_run(job: Job, upload: Upload) -> None:
    with (
        job.tenant.files.local_copy(upload.file.digest, upload.name) as path,
        TemporaryFile() as file,
        io.TextIOWrapper(file, "utf-8-sig", newline="") as text,
        reporting_unreadable(job),
        preview(job.tenant, upload.source, path, upload.name) as (contents, results),
    ):
        job.report(contents.warnings)
        wording = Wording(current_structure(job.tenant))
        sheet = csv.writer(text)
        sheet.writerow(DifferenceRow._fields)

        done = 0
        for batch in batches(results):
            sheet.writerows(map(as_text, row) for row in differences_of(batch, wording))
            with job.write():
                job.count(_counts(batch))
                job.report(problem for saved in batch for problem in saved.problems)
                job.progress(done := done + len(batch), contents.count)

        text.flush()
        job.attach(DIFFERENCES, file)


def _counts(batch: list[Saved]) -> Counter[str]:
    counts = Counter(COUNTS[saved.result] for saved in batch)
    counts.update(
        "to_hold" if one.guard else "to_suggest" for saved in batch for one in saved.proposals
    )
    return counts


def differences_of(batch: list[Saved], wording: Wording) -> Iterator[DifferenceRow]:
    for saved in batch:
        for one in wording.differences(saved.changes):
            before, after = (
                "" if value is None else str(value) for value in (one.before, one.after)
            )
            yield DifferenceRow(saved.sku, saved.result, one.field, one.store or "", before, after)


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

    with tenant.database.read() as connection:
        payload = connection.execute(select(jobs.c.payload).filter_by(id=job.id)).scalar_one()
    upload = from_json(payload, Upload)
    return submit(tenant, upload.source, upload.file, upload.name, actor)
