"""The export: outbox rows become a JSONL file, and are deleted once it is in `pending`.

The file is stored before it is uploaded. After a crash the same bytes go out under the
same name, and the shop side recognises the repeat.
"""

from tempfile import TemporaryFile
from typing import Any

from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import (
    Connection,
    Row,
    bindparam,
    case,
    delete,
    insert,
    select,
    tuple_,
    update,
)

from skuway.exchange import Tree, open_tree
from skuway.exchange.inbox import put_once
from skuway.hub.catalog.batch import EXPORT_SCAN
from skuway.hub.catalog.early_links import note_early_links
from skuway.hub.catalog.outbox_tables import deliveries, exports
from skuway.hub.catalog.records import State
from skuway.hub.catalog.rows import json_text, lock_catalog
from skuway.hub.catalog.tables import outbox, products
from skuway.hub.publish.outbox.draft import Draft, write_lines
from skuway.hub.publish.outbox.images import send_images
from skuway.product.message import Message
from skuway.product.problem import Problem
from skuway.runtime.jobs.job import Job
from skuway.runtime.jobs.kinds import job_kind
from skuway.runtime.jobs.records import get_job
from skuway.runtime.jobs.scans import scan, wake_scan
from skuway.runtime.jobs.tables import State as JobState
from skuway.runtime.settings.root import TenantSettings
from skuway.runtime.storage.files import StoredFile
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.storage.many_rows import among, upsert
from skuway.runtime.tables import now


class Export(Struct):
    pass


def export_interval(settings: TenantSettings) -> float | None:
    return settings.menzzo.interval_seconds if settings.menzzo.enabled else None


@scan(EXPORT_SCAN, every=export_interval, side="hub")
def look_at_outbox(tenant: Tenant) -> None:
    due = select(outbox.c.id).filter_by(tenant=tenant.name).exists()
    unsent = select(exports.c.name).filter_by(tenant=tenant.name, sent_at=None).exists()
    with tenant.database.read() as connection:
        has_work = connection.scalar(select(due | unsent))
    if not has_work:
        return

    job_id = export.enqueue(tenant, Export(), title=Message("Export to Menzzo"), key="export")
    # A running export may already have taken its last look at the outbox.
    if get_job(tenant, job_id).state is JobState.RUNNING:
        wake_scan(tenant, EXPORT_SCAN, after_seconds=0.3)


@job_kind("export", Export, lane="export")
def export(job: Job, _: Export) -> None:
    tenant = job.tenant
    if not tenant.settings.menzzo.enabled:
        return

    with open_tree(tenant.settings.exchange) as tree:
        while True:
            unsent = select(exports).filter_by(tenant=tenant.name, sent_at=None)
            with tenant.database.read() as connection:
                rows = connection.execute(unsent.order_by(exports.c.name)).all()
            for row in rows:
                _deliver(job, tree, row)
            if not _prepare(job):
                break


def _prepare(job: Job) -> bool:
    """Write the next file into the file store. False if the outbox has nothing for one."""
    tenant = job.tenant
    with TemporaryFile() as file:
        draft = write_lines(tenant, file)
        if not draft.outbox_ids and not draft.dropped_ids:
            return False
        stored = tenant.files.put(file) if draft.versions else None

    with job.write() as connection:
        lock_catalog(connection, tenant)
        connection.execute(delete(outbox).where(among(outbox.c.id, draft.dropped_ids)))
        _hold(job, connection, draft.held)
        if stored:
            _record(job, connection, draft, stored)
        job.save_checkpoint(True)
    return True


def _hold(job: Job, connection: Connection, held: dict[tuple[str, int], Problem]) -> None:
    if not held:
        return

    statement = update(products).where(
        products.c.tenant == job.tenant.name,
        products.c.sku_key == bindparam("key"),
        products.c.published_version == bindparam("number"),
    )
    rows = [
        {"key": key, "number": number, "state": State.HELD.value, "problems": json_text([reason])}
        for (key, number), reason in held.items()
    ]
    connection.execute(statement, rows)
    job.count({"held": len(held)})
    job.report(replace(reason, warning=True) for reason in held.values())


def _record(job: Job, connection: Connection, draft: Draft, stored: StoredFile) -> None:
    tenant, name, at = job.tenant.name, _new_name(), now()
    row = {"tenant": tenant, "name": name, "digest": stored.digest, "lines": len(draft.versions)}
    connection.execute(insert(exports).values(row))
    connection.execute(
        update(outbox).where(among(outbox.c.id, draft.outbox_ids)).values(export=name)
    )

    sent = [
        {"tenant": tenant, "sku_key": key, "version": version, "export": name, "at": at}
        | {"warnings": draft.warnings.get(key)}
        for key, version in draft.versions.items()
    ]
    upsert(connection, deliveries, sent)
    note_early_links(connection, job.tenant, draft.links, draft.versions)
    job.attach(name, stored)


def _new_name() -> str:
    """Menzzo's naming scheme, with milliseconds for its random number so that names differ."""
    moment = now()
    stamp = f"{moment:%Y%m%d%H%M%S}"
    return f"{stamp}_{moment.microsecond // 1000}_export-products-{stamp}.jsonl"


def _deliver(job: Job, tree: Tree, export: Row[Any]) -> None:
    tenant = job.tenant
    send_images(tenant, tree, export.digest)

    job.check_owner()
    with tenant.files.local_copy(export.digest, export.name) as path:
        put_once(tree, path, f"{tenant.settings.menzzo.folder}/pending", export.name)

    carried = select(outbox.c.sku_key, outbox.c.version).filter_by(
        tenant=tenant.name, export=export.name
    )
    with job.write() as connection:
        lock_catalog(connection, tenant)
        # Its feedback may have been quicker than this.
        connection.execute(
            update(products)
            .filter_by(tenant=tenant.name)
            .where(tuple_(products.c.sku_key, products.c.published_version).in_(carried))
            .values(
                state=case(
                    (products.c.state == State.SAVED.value, State.SENT.value),
                    else_=products.c.state,
                )
            )
        )
        connection.execute(delete(outbox).filter_by(tenant=tenant.name, export=export.name))
        this_export = update(exports).filter_by(tenant=tenant.name, name=export.name)
        connection.execute(this_export.values(sent_at=now()))
        job.count({"sent": export.lines})
        wake_scan(tenant, "receiver")
