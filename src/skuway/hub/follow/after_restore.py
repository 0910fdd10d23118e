"""After a restore, the hub reads the whole shop again and resends its unanswered exports."""

from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO

from sqlalchemy import select, update

from skuway.exchange import Tree, open_tree
from skuway.exchange.inbox import local_copy
from skuway.formats.jsonl import read_lines
from skuway.formats.shop_reports import RESEND_REQUEST
from skuway.hub.catalog.batch import EXPORT_SCAN
from skuway.hub.catalog.outbox_tables import exports
from skuway.hub.catalog.rows import batches, lock_catalog
from skuway.hub.catalog.structure import reaches_shop
from skuway.magento.destination import Look
from skuway.product.change import Action, ProductChange
from skuway.product.fields import flatten
from skuway.product.observation import OwnWrite
from skuway.product.pending import for_existing
from skuway.product.problem import Unreadable
from skuway.runtime.jobs.kinds import SYSTEM
from skuway.runtime.jobs.scans import wake_scan
from skuway.runtime.sharing.looks import store_look, stored_look
from skuway.runtime.sharing.own_writes import record_own_writes
from skuway.runtime.sharing.restores import Restore, last_restore
from skuway.runtime.sharing.tables import restores
from skuway.runtime.storage.installation import Tenant


def catch_up_with_restore(tenant: Tenant) -> None:
    restore = last_restore(tenant)
    if restore is None or restore.is_hub_caught_up:
        return

    with open_tree(tenant.settings.exchange) as tree:
        for writes in batches(_published_since(tenant, tree, restore)):
            record_own_writes(tenant, writes)
        if not reaches_shop(tenant):
            request_every_product(tenant, tree)

    with tenant.database.write() as connection:
        lock_catalog(connection, tenant)
        if look := stored_look(tenant, "hub", Look):
            look.due, look.wants_everything = [], True
            store_look(tenant, "hub", look)
        # Their feedback may have been read, and so lost, after the backup.
        connection.execute(update(exports).filter_by(tenant=tenant.name).values(sent_at=None))
        wake_scan(tenant, EXPORT_SCAN)
        caught_up = update(restores).filter_by(tenant=tenant.name).values(is_hub_caught_up=True)
        connection.execute(caught_up)


def request_every_product(tenant: Tenant, tree: Tree) -> None:
    path = f"{tenant.settings.menzzo.reports_folder}/{RESEND_REQUEST}"
    tree.upload(path, BytesIO(), overwrite=True)


def _published_since(tenant: Tenant, tree: Tree, restore: Restore) -> Iterator[OwnWrite]:
    """Read the exports made after the backup, so that they do not pass for others' edits."""
    first, last = (f"{moment:%Y%m%d%H%M%S}" for moment in (restore.backup_at, restore.restored_at))
    with tenant.database.read() as connection:
        unanswered = set(connection.scalars(select(exports.c.name).filter_by(tenant=tenant.name)))

    paths = {
        entry.name: f"{tenant.settings.menzzo.folder}/{stage}/{entry.name}"
        for stage in ("pending", "processing", "complete")
        for entry in tree.files(f"{tenant.settings.menzzo.folder}/{stage}", "*.jsonl")
        if first <= entry.name[: len(first)] <= last and entry.name not in unanswered
    }
    for name in sorted(paths):
        with (
            suppress(FileNotFoundError, Unreadable),
            local_copy(tree, paths[name]) as copy,
            copy.path.open("rb") as file,
        ):
            for line in read_lines(file, name):
                for pending in line.changes:
                    change = for_existing(pending.change)
                    yield OwnWrite(
                        ProductChange(change.sku, values=change.values),
                        list(flatten(change)),
                        whole=change.action is not Action.UPSERT or not pending.before,
                        who=pending.source or SYSTEM,
                        from_source=pending.source is not None,
                    )
