"""The hub's periodic scans: the shop's structure, completeness, and stale or lost files."""

from contextlib import suppress
from datetime import timedelta

from msgspec import Struct
from sqlalchemy import bindparam, insert, literal, select, update

from skuway.exchange import Tree, open_tree
from skuway.exchange.inbox import move_into, quiet_for
from skuway.formats.feedback import PATTERN, input_name
from skuway.hub.catalog.batch import EXPORT_SCAN
from skuway.hub.catalog.completeness import Completeness
from skuway.hub.catalog.early_links import resend_for_late_targets
from skuway.hub.catalog.outbox_tables import exports
from skuway.hub.catalog.records import State
from skuway.hub.catalog.rows import all_products, completeness_columns, lock_catalog
from skuway.hub.catalog.structure import current_structure, refresh_structure, structures
from skuway.hub.catalog.tables import outbox, products
from skuway.product.change import sku_key
from skuway.product.message import Message
from skuway.runtime.jobs.job import Job
from skuway.runtime.jobs.kinds import job_kind
from skuway.runtime.jobs.scans import scan, wake_scan
from skuway.runtime.sharing.file_drops import STAGES, paths_with_open_job
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.tables import UtcTime, now


class Remeasure(Struct):
    pass


@scan("structure", every=lambda settings: settings.menzzo.interval_seconds, side="hub")
def follow_structure(tenant: Tenant) -> None:
    rules = Completeness(tenant.settings.completeness, refresh_structure(tenant)).rules
    with tenant.database.read() as connection:
        measured_by = connection.scalar(
            select(structures.c.measured_by).filter_by(tenant=tenant.name)
        )
    if measured_by != rules:
        remeasure.enqueue(
            tenant, Remeasure(), title=Message("Work out completeness again"), key="all"
        )

    resend_for_late_targets(tenant)


@job_kind("completeness", Remeasure, lane="completeness")
def remeasure(job: Job, _: Remeasure) -> None:
    """After the rules change, recompute completeness and queue held products again."""
    tenant = job.tenant
    completeness = Completeness(tenant.settings.completeness, current_structure(tenant))
    unchanged_product = update(products).where(
        products.c.tenant == tenant.name,
        products.c.sku_key == bindparam("key"),
        products.c.version == bindparam("number"),
    )
    for batch in all_products(tenant):
        rows = [
            {"key": sku_key(product.document.sku), "number": product.version}
            | completeness_columns(product.document, completeness)
            for product in batch
        ]
        with job.write() as connection:
            lock_catalog(connection, tenant)
            connection.execute(unchanged_product, rows)
            job.count({"updated": len(rows)})

    is_held = (products.c.tenant == tenant.name) & (products.c.state == State.HELD.value)
    held = select(
        products.c.tenant, products.c.sku_key, products.c.published_version, literal(now(), UtcTime)
    )
    with job.write() as connection:
        lock_catalog(connection, tenant)
        columns = ["tenant", "sku_key", "version", "at"]
        connection.execute(insert(outbox).from_select(columns, held.where(is_held)))
        connection.execute(
            update(products).where(is_held).values(state=State.SAVED.value, problems="[]")
        )
        this_tenant = update(structures).filter_by(tenant=tenant.name)
        connection.execute(this_tenant.values(measured_by=completeness.rules))
        wake_scan(tenant, EXPORT_SCAN)


@scan("stale-files", every=lambda settings: settings.menzzo.stale_seconds, side="hub")
def offer_stale_files_again(tenant: Tenant) -> None:
    menzzo, logidav = tenant.settings.menzzo, tenant.settings.logidav
    stale = timedelta(seconds=menzzo.stale_seconds)
    with open_tree(tenant.settings.exchange) as tree:
        # A receiver of this installation takes up what lies in processing by itself.
        if "shop" not in tenant.installation.settings.worker.sides:
            _return_to_pending(tenant, tree, stale)
        _send_lost_files_again(tenant, tree, stale)

        for stage in (*STAGES, "finished"):
            tree.remove_leftovers(f"{menzzo.folder}/{stage}")
            tree.remove_leftovers(f"{logidav.folder}/{stage}")


def _return_to_pending(tenant: Tenant, tree: Tree, stale: timedelta) -> None:
    folder = tenant.settings.menzzo.folder
    processing, in_hand = f"{folder}/processing", paths_with_open_job(tenant)
    for entry in tree.files(processing):
        path = f"{processing}/{entry.name}"
        if path not in in_hand and quiet_for(tree, processing, entry) >= stale:
            with suppress(FileNotFoundError):
                move_into(tree, path, f"{folder}/pending")


def _send_lost_files_again(tenant: Tenant, tree: Tree, stale: timedelta) -> None:
    """An export that has no feedback and lies in no folder was lost or damaged."""
    overdue = (exports.c.tenant == tenant.name) & (exports.c.sent_at < now() - stale)
    with tenant.database.read() as connection:
        names = set(connection.scalars(select(exports.c.name).where(overdue)))
    if not names:
        return

    folder = tenant.settings.menzzo.folder
    for stage in ("pending", "processing"):
        names -= {entry.name for entry in tree.files(f"{folder}/{stage}")}
    names -= {input_name(entry.name) for entry in tree.files(f"{folder}/complete", PATTERN)}

    with tenant.database.write() as connection:
        lost = update(exports).where(overdue, exports.c.name.in_(names))
        connection.execute(lost.values(sent_at=None))
        wake_scan(tenant, EXPORT_SCAN)
