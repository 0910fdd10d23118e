"""Keeping changes that wait for a mapping from ever overwriting what came after them."""

from collections.abc import Sequence

from msgspec.structs import replace
from sqlalchemy import ColumnElement, Connection, bindparam, delete, select, update

from skuway.hub.catalog.rows import json_text, lock_catalog
from skuway.hub.catalog.tables import waiting
from skuway.product.change import ProductChange, sku_key
from skuway.product.encoding import from_json
from skuway.product.folding import fold
from skuway.runtime.installation import Tenant
from skuway.runtime.jobs.scans import wake_scan

RELEASE_SCAN = "release"


def nudge_waiting(tenant: Tenant, *conditions: ColumnElement[bool]) -> None:
    """Have waiting changes looked at again."""
    statement = update(waiting).filter_by(tenant=tenant.name).where(*conditions)
    with tenant.database.write() as connection:
        lock_catalog(connection, tenant)
        connection.execute(statement.values(nudges=waiting.c.nudges + 1))
        wake_scan(tenant, RELEASE_SCAN)


def forget_waiting(tenant: Tenant, job_id: int) -> int:
    """Drop what a file left waiting, as when it is undone. Return how many changes that was."""
    with tenant.database.write() as connection:
        lock_catalog(connection, tenant)
        statement = delete(waiting).filter_by(tenant=tenant.name, job_id=job_id)
        return connection.execute(statement).rowcount


def note_newer(
    connection: Connection,
    tenant: Tenant,
    changes: Sequence[ProductChange],
    older_than: Sequence[int | None],
) -> None:
    """Fold saved changes into the rows that wait for their SKUs.

    Even a change that made no difference counts: it said what the value is now.
    `older_than` gives, for each change, the id from which waiting rows came after it.
    """
    keys = {sku_key(change.sku) for change in changes}
    query = select(waiting.c.id, waiting.c.sku_key, waiting.c.newer).filter_by(tenant=tenant.name)
    rows: dict[str, dict[int, ProductChange | None]] = {}
    for row in connection.execute(query.where(waiting.c.sku_key.in_(keys))):
        newer = from_json(row.newer, ProductChange) if row.newer else None
        rows.setdefault(row.sku_key, {})[row.id] = newer

    touched: dict[int, ProductChange] = {}
    for change, limit in zip(changes, older_than, strict=True):
        for row_id, newer in rows.get(sku_key(change.sku), {}).items():
            if limit is None or row_id < limit:
                newer = touched.get(row_id, newer)
                bare = replace(change, origin=None, problems=[])
                touched[row_id] = fold(newer, bare) if newer else bare

    if touched:
        statement = update(waiting).where(waiting.c.id == bindparam("row_id"))
        statement = statement.values(nudges=waiting.c.nudges + 1)
        parameters = [{"row_id": key, "newer": json_text(one)} for key, one in touched.items()]
        connection.execute(statement, parameters)
        wake_scan(tenant, RELEASE_SCAN)
