"""After a restore, jobs from the backup must not overwrite what the shop changed since."""

from collections.abc import Callable, Collection, Iterable
from datetime import datetime, timedelta

from msgspec import Struct
from sqlalchemy import delete, insert, select, update

from skuway.product.change import sku_key
from skuway.product.encoding import from_json
from skuway.product.observation import OwnWrite
from skuway.runtime.sharing.tables import (
    changed_since_backup,
    forgotten_changes,
    forgotten_writes,
    restores,
)
from skuway.runtime.storage.database import lock
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.storage.many_rows import among, upsert
from skuway.runtime.tables import now

_VERSIONS_PER_SECOND = 10
"""An upper bound on the rate at which one product gets new versions."""
_FORGOTTEN_LINES_LAND_WITHIN = timedelta(days=1)


class Restore(Struct):
    backup_at: datetime
    restored_at: datetime
    first_version: int
    """New versions start here, above any that the shop side was sent after the backup."""
    is_shop_surveyed: bool
    is_hub_caught_up: bool


def note_restore(tenant: Tenant, backup_at: datetime, last_version: int) -> None:
    seconds = max(int((now() - backup_at).total_seconds()), 0) + 2
    earlier = last_restore(tenant)
    last_version = max(last_version, earlier.first_version if earlier else 0)
    row = {
        "tenant": tenant.name,
        "backup_at": backup_at,
        "restored_at": now(),
        "first_version": last_version + seconds * _VERSIONS_PER_SECOND,
        "is_shop_surveyed": False,
        "is_hub_caught_up": False,
    }
    with tenant.database.write() as connection:
        upsert(connection, restores, [row])
        connection.execute(delete(forgotten_writes).filter_by(tenant=tenant.name))


def last_restore(tenant: Tenant) -> Restore | None:
    query = select(*(restores.c[name] for name in Restore.__struct_fields__))
    with tenant.database.read() as connection:
        row = connection.execute(query.filter_by(tenant=tenant.name)).first()
    return Restore(*row) if row else None


def survey_shop(tenant: Tenant, updated_since: Callable[[datetime], Iterable[str]]) -> None:
    """Note which products changed after the backup. Call it before any write to the shop."""
    restore = last_restore(tenant)
    if restore is None or restore.is_shop_surveyed:
        return

    rows = [{"sku_key": key} for key in set(map(sku_key, updated_since(restore.backup_at)))]
    with tenant.database.write() as connection:
        lock(connection, f"survey:{tenant.name}")
        first = update(restores).filter_by(tenant=tenant.name, is_shop_surveyed=False)
        if connection.execute(first.values(is_shop_surveyed=True)).rowcount:
            connection.execute(delete(changed_since_backup).filter_by(tenant=tenant.name))
            if rows:
                connection.execute(insert(changed_since_backup).values(tenant=tenant.name), rows)


def changed_after_backup(tenant: Tenant, skus: Collection[str]) -> set[str]:
    """Return the keys of those SKUs that changed in the shop between backup and restore."""
    key = changed_since_backup.c.sku_key
    query = select(key).filter_by(tenant=tenant.name).where(among(key, map(sku_key, skus)))
    with tenant.database.read() as connection:
        return set(connection.scalars(query))


def forgotten_arrivals(tenant: Tenant, keys: Collection[str]) -> dict[str, datetime]:
    """Return by `sku_key` the arrival of the last change that was published after the backup."""
    query = select(*forgotten_changes.c["sku_key", "arrived_at"]).filter_by(tenant=tenant.name)
    with tenant.database.read() as connection:
        return dict(connection.execute(query.where(forgotten_changes.c.sku_key.in_(keys))).all())


def forgotten_writes_of(
    tenant: Tenant, restore: Restore | None, keys: Collection[str]
) -> dict[str, list[OwnWrite]]:
    """Return by `sku_key` what was published after the backup, while it may still be loading."""
    found: dict[str, list[OwnWrite]] = {}
    if restore and now() < restore.restored_at + _FORGOTTEN_LINES_LAND_WITHIN:
        query = select(forgotten_writes).filter_by(tenant=tenant.name)
        with tenant.database.read() as connection:
            for row in connection.execute(query.where(forgotten_writes.c.sku_key.in_(keys))):
                found.setdefault(row.sku_key, []).append(from_json(row.written, OwnWrite))
    return found


def has_shop_gone_on(tenant: Tenant) -> bool:
    changed = select(changed_since_backup).filter_by(tenant=tenant.name)
    with tenant.database.read() as connection:
        return bool(connection.scalar(select(changed.exists())))
