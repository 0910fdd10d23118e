"""After a restore, the hub reads the whole shop again and resends its unanswered exports."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from io import BytesIO

from sqlalchemy import select, update

from skuway.exchange import Tree, open_tree
from skuway.exchange.inbox import local_copy
from skuway.formats.jsonl import read_lines
from skuway.formats.shop_reports import RESEND_REQUEST
from skuway.hub.catalog.batch import EXPORT_SCAN
from skuway.hub.catalog.outbox_tables import exports
from skuway.hub.catalog.rows import batches, json_text, lock_catalog
from skuway.hub.catalog.structure import reaches_shop
from skuway.magento.destination import Look
from skuway.product.change import Action, ProductChange, sku_key
from skuway.product.fields import flatten
from skuway.product.observation import OwnWrite
from skuway.product.pending import PendingChange, for_existing
from skuway.product.problem import Unreadable
from skuway.runtime.jobs.kinds import SYSTEM
from skuway.runtime.jobs.scans import wake_scan
from skuway.runtime.sharing.looks import store_look, stored_look
from skuway.runtime.sharing.own_writes import record_own_writes
from skuway.runtime.sharing.restores import Restore, last_restore
from skuway.runtime.sharing.tables import forgotten_changes, forgotten_writes, restores
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.storage.many_rows import upsert

_STAGES = ("pending", "processing", "complete")


def catch_up_with_restore(tenant: Tenant) -> None:
    restore = last_restore(tenant)
    if restore is None or restore.is_hub_caught_up:
        return

    arrivals: dict[str, datetime] = {}
    with open_tree(tenant.settings.exchange) as tree:
        for changes in batches(_published_since(tenant, tree, restore)):
            record_own_writes(tenant, map(_own_write, changes))
            _keep_values(tenant, changes)
            for pending in changes:
                key, at = sku_key(pending.change.sku), pending.arrived_at
                arrivals[key] = max(at, arrivals.get(key, at))
        if not reaches_shop(tenant):
            request_every_product(tenant, tree)

    with tenant.database.write() as connection:
        lock_catalog(connection, tenant)
        rows = [
            {"tenant": tenant.name, "sku_key": key, "arrived_at": at}
            for key, at in arrivals.items()
        ]
        upsert(connection, forgotten_changes, rows)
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


def _published_since(tenant: Tenant, tree: Tree, restore: Restore) -> Iterator[PendingChange]:
    """Read the exports made after the backup, which the exchange still has."""
    first, last = (f"{moment:%Y%m%d%H%M%S}" for moment in (restore.backup_at, restore.restored_at))
    with tenant.database.read() as connection:
        unanswered = set(connection.scalars(select(exports.c.name).filter_by(tenant=tenant.name)))

    folders = [f"{tenant.settings.menzzo.folder}/{stage}" for stage in _STAGES]
    names = {entry.name for folder in folders for entry in tree.files(folder, "*.jsonl")}
    for name in sorted(names - unanswered):
        if first <= name[: len(first)] <= last:
            yield from _changes_in(tree, folders, name)


def _changes_in(tree: Tree, folders: list[str], name: str) -> Iterator[PendingChange]:
    """The receiver may move the file on while we look for it."""
    for folder in folders:
        with (
            suppress(FileNotFoundError, Unreadable),
            local_copy(tree, f"{folder}/{name}") as copy,
            copy.path.open("rb") as file,
        ):
            for line in read_lines(file, name):
                yield from line.changes
            return


def _keep_values(tenant: Tenant, changes: list[PendingChange]) -> None:
    """The log of own writes ends at a product's next reading, which may precede these lines."""
    writes = {(sku_key(one.change.sku), one.version): _own_write(one) for one in changes}
    rows = [
        {"tenant": tenant.name, "sku_key": key, "version": version, "written": json_text(write)}
        for (key, version), write in writes.items()
    ]
    with tenant.database.write() as connection:
        lock_catalog(connection, tenant)
        upsert(connection, forgotten_writes, rows)


def _own_write(pending: PendingChange) -> OwnWrite:
    change = for_existing(pending.change)
    return OwnWrite(
        ProductChange(change.sku, values=change.values),
        list(flatten(change)),
        whole=change.action is not Action.UPSERT or not pending.before,
        who=pending.source or SYSTEM,
        from_source=pending.source is not None,
    )
