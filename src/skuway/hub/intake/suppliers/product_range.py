"""A supplier's range: the products that it has delivered, and those that it no longer does."""

from collections.abc import Iterable
from datetime import datetime
from decimal import Decimal
from typing import Any, NamedTuple

from msgspec import Struct
from sqlalchemy import Select, func, select, update

from skuway.hub.catalog.rows import batches, get_product, lock_catalog
from skuway.hub.catalog.source_memory import Memories
from skuway.hub.catalog.tables import products, source_products
from skuway.hub.intake.suppliers.offers import offers_of, winners
from skuway.hub.intake.suppliers.store import list_suppliers
from skuway.product.change import sku_key
from skuway.product.message import Message
from skuway.product.problem import NotFound, Problem
from skuway.runtime.storage.installation import Tenant


class Delivered(NamedTuple):
    sku: str
    arrived_at: datetime
    missing_since: datetime | None


class RangeSize(Struct):
    products: int
    missing: int
    """Those of its products that the supplier's last delivery lacked."""


class ShownOffer(Struct):
    supplier: str
    priority: int | None
    source: str
    """The inventory source that its stock goes to."""
    quantity: Decimal | None
    in_stock: bool | None
    cost: Decimal | None
    price: Decimal | None
    arrived_at: datetime
    missing_since: datetime | None
    won: list[str]
    """Which of `cost` and `price` the product has from it."""


def range_of(tenant: Tenant, supplier: str) -> dict[str, Delivered]:
    """Return its products that still exist, by `sku_key`."""
    columns = (
        products.c.sku_key,
        products.c.sku,
        *source_products.c["arrived_at", "missing_since"],
    )
    with tenant.database.read() as connection:
        rows = connection.execute(_of_supplier(tenant, supplier, *columns))
        return {key: Delivered(sku, at, since) for key, sku, at, since in rows}


def range_size(tenant: Tenant, supplier: str) -> RangeSize:
    counts = (func.count(), func.count(source_products.c.missing_since))
    with tenant.database.read() as connection:
        delivered, missing = connection.execute(_of_supplier(tenant, supplier, *counts)).one()
    return RangeSize(delivered, missing)


def mark_missing(
    tenant: Tenant, supplier: str, keys: Iterable[str], since: datetime | None
) -> None:
    """None marks them as delivered again."""
    marking = update(source_products).filter_by(tenant=tenant.name, source=supplier)
    with tenant.database.write() as connection:
        lock_catalog(connection, tenant)
        for some in batches(keys):
            theirs = marking.where(source_products.c.sku_key.in_(some))
            connection.execute(theirs.values(missing_since=since))


def list_offers(tenant: Tenant, sku: str) -> list[ShownOffer]:
    """Return a product's offers, the best first."""
    if (product := get_product(tenant, sku)) is None:
        raise NotFound(Problem("unknown_product", Message("No product has this SKU."), sku=sku))

    key, suppliers = sku_key(sku), {one.name: one for one in list_suppliers(tenant)}
    offers = offers_of(Memories(tenant, [key]).of(key), suppliers)
    won = {field: one.supplier for field, one in winners(offers).items()} | product.notes.won_by
    return [
        ShownOffer(
            one.supplier,
            one.priority,
            one.source,
            one.quantity,
            one.in_stock,
            one.prices.get("cost"),
            one.prices.get("price"),
            one.arrived_at,
            one.missing_since,
            [field for field in ("cost", "price") if won.get(field) == one.supplier],
        )
        for one in offers
    ]


def _of_supplier(tenant: Tenant, supplier: str, *columns: Any) -> Select[*tuple[Any, ...]]:
    is_same = (products.c.tenant == source_products.c.tenant) & (
        products.c.sku_key == source_products.c.sku_key
    )
    return (
        select(*columns)
        .select_from(source_products.join(products, is_same))
        .where(source_products.c.tenant == tenant.name, source_products.c.source == supplier)
        .where(~products.c.deleted)
    )
