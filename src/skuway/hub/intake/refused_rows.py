"""A file's refused rows in the file's own form, to correct and send again."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from pathlib import Path

from msgspec.structs import replace
from sqlalchemy import select

from skuway.formats.inputs import open_input
from skuway.formats.options import ReadOptions
from skuway.formats.table import Table
from skuway.hub.catalog.structure import current_structure
from skuway.hub.intake.dry_run import dry_run
from skuway.hub.intake.job import Intake, intake
from skuway.hub.intake.mapping.translation import Translator
from skuway.hub.intake.sources import MAGENTO_FORM, find_source
from skuway.hub.intake.structure_file import structure_file
from skuway.hub.intake.uploads import Upload
from skuway.hub.receipts.recording import UNMAPPED
from skuway.product.encoding import from_json
from skuway.product.message import Message
from skuway.product.problem import NotFound, Problem
from skuway.runtime.jobs.records import JobRecord, iter_problems, list_files
from skuway.runtime.jobs.tables import jobs
from skuway.runtime.storage.files import StoredFile
from skuway.runtime.storage.installation import Tenant

FILE_KINDS = (intake.name, dry_run.name, structure_file.name)


def write_refused_rows(
    tenant: Tenant, job: JobRecord, folder: Path, say: Callable[[str], str] = str
) -> Path:
    """Return the file written in `folder`. `say` puts each row's problems in a language."""
    reasons: dict[int, list[str]] = defaultdict(list)
    for one in iter_problems(tenant, job.id) if job.kind in FILE_KINDS else ():
        if one.origin and one.origin.row and not one.warning and one.code != UNMAPPED:
            reasons[one.origin.row].append(say(str(replace(one, sku=None, origin=None))))
    if not reasons:
        raise NotFound(
            Problem("no_refused_rows", Message("This job has refused no row of a file."))
        )

    upload = _upload_of(tenant, job)
    name = Path(upload.name)
    target = folder / f"{name.stem[:150]}-refused{name.suffix}"
    with tenant.files.local_copy(upload.file.digest, upload.name) as path:
        _write(tenant, upload, path, {row: " ".join(all_) for row, all_ in reasons.items()}, target)
    return target


def _upload_of(tenant: Tenant, job: JobRecord) -> Upload:
    with tenant.database.read() as connection:
        payload = connection.execute(select(jobs.c.payload).filter_by(id=job.id)).scalar_one()
    if job.kind != intake.name:
        return from_json(payload, Upload)

    taken = from_json(payload, Intake)
    file = next(one for one in list_files(tenant, job.id) if one.name == taken.drop.name)
    return Upload(taken.source, file.name, StoredFile(file.digest, file.size), taken.action)


def _write(
    tenant: Tenant, upload: Upload, path: Path, reasons: Mapping[int, str], target: Path
) -> None:
    if upload.source != MAGENTO_FORM:
        translator = Translator(tenant, upload.source, current_structure(tenant))
        contents = find_source(tenant, upload.source).read(path, upload.name, translator)
        assert contents.write_refused
        contents.write_refused(reasons, target)
    elif isinstance(
        file := open_input(path, upload.name, ReadOptions(action=upload.action)), Table
    ):
        # A set, attribute or category may take several rows, so all are kept.
        file.write_copy(target, ((row, reasons.get(row.number, "")) for row in file.rows()))
    else:
        file.write_refused(reasons, target)
