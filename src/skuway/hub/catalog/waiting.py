"""Changes that wait for a mapping of a supplier's value."""

from collections.abc import Collection, Mapping

from sqlalchemy import ColumnElement, delete, func, select, update

from skuway.hub.catalog.rows import json_text, lock_catalog
from skuway.hub.catalog.tables import waiting
from skuway.product.encoding import from_json
from skuway.runtime.jobs.scans import wake_scan
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.storage.many_rows import among

RELEASE_SCAN = "release"


def nudge_waiting(tenant: Tenant, *conditions: ColumnElement[bool]) -> None:
    """Mark waiting changes to be checked again, since what they wait for may exist now."""
    statement = update(waiting).filter_by(tenant=tenant.name).where(*conditions)
    with tenant.database.write() as connection:
        lock_catalog(connection, tenant)
        if connection.execute(statement.values(nudges=waiting.c.nudges + 1)).rowcount:
            wake_scan(tenant, RELEASE_SCAN)


def forget_waiting(tenant: Tenant, job_id: int) -> int:
    """Delete a file's waiting changes, as when it is undone. Return how many there were."""
    with tenant.database.write() as connection:
        lock_catalog(connection, tenant)
        statement = delete(waiting).filter_by(tenant=tenant.name, job_id=job_id)
        count = connection.execute(statement).rowcount
        # Later changes may have waited only for these.
        nudge_waiting(tenant)
        return count


def first_waiting(tenant: Tenant, keys: Collection[str]) -> dict[str, int]:
    """Return by `sku_key` the id of the oldest change that waits."""
    query = select(waiting.c.sku_key, func.min(waiting.c.id)).filter_by(tenant=tenant.name)
    query = query.where(among(waiting.c.sku_key, keys)).group_by(waiting.c.sku_key)
    with tenant.database.read() as connection:
        return dict(connection.execute(query).all())


def overtake_waiting(
    tenant: Tenant, job_id: int | None, later: Mapping[str, tuple[int | None, Collection[str]]]
) -> None:
    """Keep a file's waiting lines from overwriting fields that its later lines have set.

    `later` has by `sku_key` the id under which the line waited, if it did, and its fields.
    """
    query = select(waiting.c.id, waiting.c.sku_key, waiting.c.done)
    query = query.filter_by(tenant=tenant.name, job_id=job_id).where(waiting.c.sku_key.in_(later))
    with tenant.database.write() as connection:
        for id_, key, done in connection.execute(query).all():
            own_id, fields = later[key]
            if own_id is None or id_ < own_id:
                both = json_text(sorted({*from_json(done or "[]", list[str]), *fields}))
                connection.execute(update(waiting).filter_by(id=id_).values(done=both))
