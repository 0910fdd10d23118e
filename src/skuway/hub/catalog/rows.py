"""Reading and writing products' rows."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, TypeVar

from anyascii import anyascii
from sqlalchemy import Connection, func, select

from skuway.hub.catalog.completeness import Completeness
from skuway.hub.catalog.records import Notes, Pending, Product, State
from skuway.hub.catalog.tables import products
from skuway.product.change import ADMIN, ProductChange, sku_key
from skuway.product.encoding import from_json, to_stored_json
from skuway.product.pending import DISABLED
from skuway.product.problem import Problem
from skuway.product.types import PARENT_TYPES
from skuway.runtime.storage.database import lock
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.storage.many_rows import among
from skuway.runtime.tables import storable

Item = TypeVar("Item")

BATCH = 1000

_NO_NOTES = Notes()

PRODUCT_COLUMNS = [products.c[name] for name in Product.__struct_fields__]


def batches(items: Iterable[Item], size: int = BATCH) -> Iterator[list[Item]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def lock_catalog(connection: Connection, tenant: Tenant) -> None:
    """Take this first in any transaction that writes to products: it has one writer at a time."""
    lock(connection, f"catalog:{tenant.name}")


def get_products(tenant: Tenant, skus: Collection[str]) -> dict[str, Product]:
    """Return those that the hub knows, deleted ones too, by `sku_key`."""
    query = select(*PRODUCT_COLUMNS, products.c.sku_key).filter_by(tenant=tenant.name)
    with tenant.database.read() as connection:
        return {
            row.sku_key: product_of(row)
            for keys in batches(map(sku_key, skus))
            for row in connection.execute(query.where(among(products.c.sku_key, keys)))
        }


def existing_keys(tenant: Tenant, skus: Collection[str]) -> set[str]:
    query = select(products.c.sku_key).filter_by(tenant=tenant.name, deleted=False)
    with tenant.database.read() as connection:
        return {
            key
            for keys in batches(map(sku_key, skus))
            for key in connection.scalars(query.where(among(products.c.sku_key, keys)))
        }


def get_product(tenant: Tenant, sku: str) -> Product | None:
    return get_products(tenant, [sku]).get(sku_key(sku))


def all_products(tenant: Tenant, *conditions: Any) -> Iterator[list[Product]]:
    """Yield products in batches, by `sku_key`, holding no connection in between."""
    query = select(*PRODUCT_COLUMNS, products.c.sku_key).filter_by(tenant=tenant.name)
    query = query.where(*conditions).order_by(products.c.sku_key).limit(BATCH)
    last = ""
    while True:
        with tenant.database.read() as connection:
            rows = connection.execute(query.where(products.c.sku_key > last)).all()
        if not rows:
            return
        yield [product_of(row) for row in rows]
        last = rows[-1].sku_key


def product_of(row: Sequence[Any]) -> Product:
    """Read a row that starts with PRODUCT_COLUMNS."""
    document, version, state, problems, deleted, pending, notes, reasons, *rest = row[
        : len(PRODUCT_COLUMNS)
    ]
    return Product(
        from_json(document, ProductChange),
        version,
        State(state),
        from_json(problems, list[Problem]),
        deleted,
        from_json(pending, Pending) if pending else None,
        from_json(notes, Notes) if notes else Notes(),
        reasons.split(",")[1:-1],
        *rest,
    )


def json_text(record: object) -> str:
    return to_stored_json(record)


def product_row(product: Product, default_set: int, completeness: Completeness) -> dict[str, Any]:
    document = product.document
    defaults = document.values.get(ADMIN, {})
    names = [str(name) for values in document.values.values() if (name := values.get("name"))]
    price: Any = defaults.get("price")
    qty: Any = None if document.type_id in PARENT_TYPES else document.stock.get("qty")
    return {
        "sku_key": sku_key(document.sku),
        "sku": document.sku,
        "version": product.version,
        "deleted": product.deleted,
        "state": product.state.value,
        "problems": json_text(product.problems),
        "pending": product.pending and json_text(product.pending),
        "notes": None if product.notes == _NO_NOTES else json_text(product.notes),
        "not_for_sale": f",{','.join(product.not_for_sale)}," if product.not_for_sale else "",
        "published_version": product.published_version,
        "seen_at": product.seen_at,
        "is_indexed": product.is_indexed,
        "live_version": product.live_version,
        "magento_id": product.magento_id,
        "url": product.url,
        "new_product_id": product.new_product_id,
        "name_key": plain(str(defaults.get("name") or ""))[:255],
        "search_text": plain(" ".join((document.sku, *names))),
        "price": None if price is None else float(price),
        "qty": None if qty is None else float(qty),
        "is_enabled": defaults.get("status") != DISABLED,
        "is_in_stock": bool(document.stock.get("is_in_stock")),
        "type_id": document.type_id or "simple",
        "attribute_set_id": document.attribute_set or default_set,
        "document": json_text(document),
        **completeness_columns(document, completeness),
    }


def completeness_columns(document: ProductChange, completeness: Completeness) -> dict[str, Any]:
    by_store = completeness.percentages(document)
    return {"completeness": by_store.pop(ADMIN), "store_completeness": json_text(by_store)}


def plain(text: str) -> str:
    """Return text as the catalog indexes it: without letter case and accents."""
    return storable(text if text.isascii() else anyascii(text)).lower()


def state_counts(tenant: Tenant) -> dict[State, int]:
    query = select(products.c.state, func.count()).filter_by(tenant=tenant.name, deleted=False)
    with tenant.database.read() as connection:
        found = {row[0]: row[1] for row in connection.execute(query.group_by("state"))}
    return {state: found.get(state, 0) for state in State}
