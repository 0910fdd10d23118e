"""Reading a product's versions, and rebuilding it as it was at one of them."""

from collections.abc import Collection, Iterator
from typing import Any

from sqlalchemy import ColumnElement, Row, select

from skuway.hub.catalog.records import Cause, Kind, Version
from skuway.hub.catalog.rows import BATCH, batches, get_product
from skuway.hub.catalog.tables import versions
from skuway.product.change import ProductChange, sku_key
from skuway.product.encoding import from_json
from skuway.product.fields import FieldChange, flatten, unflatten
from skuway.product.netting import Write, net_changes
from skuway.product.outcome import Result
from skuway.product.problem import Origin
from skuway.runtime.storage.installation import Tenant


def history(
    tenant: Tenant, sku: str, *, below: int | None = None, limit: int | None = None
) -> list[Version]:
    """Return a product's versions, the newest first."""
    query = select(versions).filter_by(tenant=tenant.name, sku_key=sku_key(sku))
    if below is not None:
        query = query.where(versions.c.version < below)
    with tenant.database.read() as connection:
        rows = connection.execute(query.order_by(versions.c.version.desc()).limit(limit))
        return [_version(row) for row in rows]


def job_of_version(tenant: Tenant, key: str, number: int) -> int | None:
    query = select(versions.c.job_id).filter_by(tenant=tenant.name, sku_key=key, version=number)
    with tenant.database.read() as connection:
        job_id: int | None = connection.scalar(query)
    return job_id


def versions_of(
    tenant: Tenant, keys: Collection[str], *conditions: ColumnElement[bool]
) -> dict[str, list[Version]]:
    """Return some products' versions by `sku_key`, the oldest first."""
    query = select(versions).filter_by(tenant=tenant.name).where(*conditions)
    found: dict[str, list[Version]] = {}
    with tenant.database.read() as connection:
        for batch in batches(keys):
            for row in connection.execute(query.where(versions.c.sku_key.in_(batch))):
                found.setdefault(row.sku_key, []).append(_version(row))
    return {key: sorted(some, key=lambda one: one.number) for key, some in found.items()}


def versions_by_job(tenant: Tenant, job_id: int, after: str = "") -> Iterator[list[list[Version]]]:
    """Yield batches of each product's versions that a job made, by `sku_key` from `after` on."""
    keys = select(versions.c.sku_key).filter_by(tenant=tenant.name, job_id=job_id).distinct()
    keys = keys.order_by(versions.c.sku_key).limit(BATCH)
    while True:
        with tenant.database.read() as connection:
            batch = connection.scalars(keys.where(versions.c.sku_key > after)).all()
        if not batch:
            return
        found = versions_of(tenant, batch, versions.c.job_id == job_id)
        yield [found[key] for key in batch if key in found]
        after = batch[-1]


def changes_since(tenant: Tenant, sku: str, number: int) -> list[FieldChange]:
    """Compare an earlier version (`before`) with the product as it is now (`after`)."""
    return net_changes(
        # Before a product was created again, none of its fields had a value.
        Write(version.before, version.after, is_whole=version.result is Result.CREATED)
        for version in _later_versions(tenant, sku, number)
    )


def product_at(tenant: Tenant, sku: str, number: int) -> ProductChange | None:
    """Return all that the hub held at a version, or None if there was none or it is not kept."""
    product, later = get_product(tenant, sku), _later_versions(tenant, sku, number)
    if product is None or not history(tenant, sku, below=number + 2, limit=1):
        return None

    fields = {} if product.deleted else flatten(product.document)
    for version in reversed(later):
        fields = {name: value for name, value in fields.items() if name not in version.after}
        fields |= version.before
    held = {name: value for name, value in fields.items() if value is not None}
    return unflatten(product.document.sku, held) if held else None


def _later_versions(tenant: Tenant, sku: str, number: int) -> list[Version]:
    key = sku_key(sku)
    return versions_of(tenant, [key], versions.c.version > number).get(key, [])


def _version(row: Row[Any]) -> Version:
    after = from_json(row.after, ProductChange)
    return Version(
        after.sku,
        row.version,
        Result(row.result),
        Cause(Kind(row.kind), row.who, row.job_id, row.new_product_id),
        from_json(row.origin, Origin) if row.origin else None,
        row.at,
        flatten(from_json(row.before, ProductChange)),
        flatten(after),
    )
