"""A log of the importer's writes to the shop, so that the hub does not list them as drift."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from msgspec.structs import replace
from sqlalchemy import delete, insert, select

from skuway.product.change import sku_key
from skuway.product.encoding import from_json, to_json
from skuway.product.observation import Observation, OwnWrite
from skuway.runtime.sharing.tables import looks, own_writes
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.storage.many_rows import among


def own_write_recorder(tenant: Tenant, who: str) -> Callable[[list[OwnWrite]], None] | None:
    """Return the loader's `after_commit`, or None while nothing follows the shop."""
    with tenant.database.read() as connection:
        is_followed = connection.scalar(
            select(select(looks).filter_by(tenant=tenant.name).exists())
        )
    return partial(_record_as, tenant, who) if is_followed else None


def record_own_writes(tenant: Tenant, writes: Iterable[OwnWrite]) -> None:
    rows = [
        {"sku_key": sku_key(one.values.sku), "written": to_json(one).decode()} for one in writes
    ]
    if rows:
        with tenant.database.write() as connection:
            connection.execute(insert(own_writes).values(tenant=tenant.name), rows)


def skus_with_own_writes(tenant: Tenant, limit: int) -> list[str]:
    query = select(own_writes.c.sku_key).filter_by(tenant=tenant.name).order_by(own_writes.c.id)
    with tenant.database.read() as connection:
        return list(dict.fromkeys(connection.scalars(query.limit(limit))))


@contextmanager
def with_own_writes(
    tenant: Tenant, skus: Sequence[str], read: Callable[[], list[Observation]]
) -> Iterator[list[Observation]]:
    """Read products with their logged writes, and delete those from the log on success."""
    keys = list(map(sku_key, skus))
    query = (
        select(own_writes).filter_by(tenant=tenant.name).where(among(own_writes.c.sku_key, keys))
    )
    with tenant.database.read() as connection:
        rows = sorted(connection.execute(query), key=lambda row: row.id)

    observations = read()
    by_key = {sku_key(one.sku): one for one in observations} if rows else {}
    for row in rows:
        by_key[row.sku_key].own_writes.append(from_json(row.written, OwnWrite))
    yield observations

    if rows:
        with tenant.database.write() as connection:
            read_rows = among(own_writes.c.sku_key, keys) & (own_writes.c.id <= rows[-1].id)
            connection.execute(delete(own_writes).filter_by(tenant=tenant.name).where(read_rows))


def _record_as(tenant: Tenant, who: str, writes: list[OwnWrite]) -> None:
    record_own_writes(tenant, (replace(one, who=who) for one in writes))
