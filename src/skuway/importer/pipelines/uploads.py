"""Upload records: a stored CSV file, and the step that will import it."""

from datetime import datetime

from msgspec import Struct, convert
from sqlalchemy import ColumnElement, delete, insert, select

from skuway.importer.pipelines.definitions import Destination
from skuway.importer.pipelines.tables import uploads
from skuway.product import limits
from skuway.product.change import Action
from skuway.product.message import Message
from skuway.product.problem import NotFound, Problem, Refused
from skuway.runtime.storage.files import StoredFile
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.tables import now


class Upload(Struct):
    id: int
    name: str
    size: int
    digest: str
    pipeline_name: str
    step: str
    mode: Action
    pipeline_id: int | None
    """None while it waits for its pipeline to be started."""
    actor: str
    created_at: datetime
    dropped_at: datetime | None


def add_upload(
    tenant: Tenant,
    name: str,
    file: StoredFile,
    destination: Destination,
    *,
    actor: str,
    mode: Action = Action.UPSERT,
    dropped_at: datetime | None = None,
) -> Upload:
    row = insert(uploads).values(
        tenant=tenant.name,
        name=_checked_name(name),
        size=file.size,
        digest=file.digest,
        pipeline_name=destination.pipeline,
        step=destination.step,
        mode=mode,
        actor=actor,
        created_at=now(),
        dropped_at=dropped_at,
    )
    with tenant.database.write() as connection:
        return convert(
            connection.execute(row.returning(uploads)).one(), Upload, from_attributes=True
        )


def get_upload(tenant: Tenant, upload_id: int) -> Upload:
    found = find_uploads(tenant, uploads.c.id == upload_id)
    if not found:
        raise NotFound(
            Problem(
                "unknown_upload", Message("There is no upload %(upload_id)s.", upload_id=upload_id)
            )
        )
    return found[0]


def find_uploads(tenant: Tenant, *conditions: ColumnElement[bool]) -> list[Upload]:
    """Return the oldest first."""
    query = select(uploads).filter_by(tenant=tenant.name).where(*conditions).order_by("id")
    with tenant.database.read() as connection:
        return [convert(row, Upload, from_attributes=True) for row in connection.execute(query)]


def list_uploads(tenant: Tenant, *, offset: int = 0, limit: int = 50) -> list[Upload]:
    """Return those that wait first, and then the newest."""
    order = (uploads.c.pipeline_id.is_not(None), uploads.c.id.desc())
    page = select(uploads).filter_by(tenant=tenant.name).order_by(*order).offset(offset)
    with tenant.database.read() as connection:
        return [
            convert(row, Upload, from_attributes=True)
            for row in connection.execute(page.limit(limit))
        ]


def discard_upload(tenant: Tenant, upload_id: int) -> None:
    waiting = delete(uploads).filter_by(tenant=tenant.name, id=upload_id, pipeline_id=None)
    with tenant.database.write() as connection:
        if not connection.execute(waiting).rowcount:
            pipeline_id = get_upload(tenant, upload_id).pipeline_id
            cause = Message(
                "Upload %(upload_id)s belongs to pipeline %(pipeline_id)s.",
                upload_id=upload_id,
                pipeline_id=pipeline_id,
            )
            raise Refused(Problem("upload_started", cause, Message("Cancel the pipeline instead.")))


def _checked_name(name: str) -> str:
    is_plain = name.isprintable() and not set(name) & set("/\\") and name.strip(". ")
    if not is_plain or len(name.encode()) > limits.FILE_NAME_BYTES:
        cause = Message(
            "A file's name has 1 to %(file_name_bytes)s characters, and no folder.",
            file_name_bytes=limits.FILE_NAME_BYTES,
        )
        raise Refused(Problem("bad_file_name", cause, field="filename"))
    return name
