"""Finding products by an attribute's default value, such as an EAN, without reading them all."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from decimal import Decimal

from sqlalchemy import (
    Boolean,
    Column,
    Connection,
    Index,
    String,
    Table,
    delete,
    insert,
    select,
    update,
)

from skuway.hub.catalog.rows import BATCH, batches, lock_catalog
from skuway.hub.catalog.tables import products
from skuway.product.change import ADMIN, ProductChange
from skuway.product.encoding import from_json
from skuway.product.structure import name_key
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.storage.many_rows import among, upsert
from skuway.runtime.tables import metadata, storable

indexed_attributes = Table(
    "catalog_match_attribute",
    metadata,
    Column("tenant", String, primary_key=True),
    Column("code", String, primary_key=True),
    # False until the products that were there before it have been indexed too.
    Column("is_complete", Boolean, nullable=False),
)

match_keys = Table(
    "catalog_match_key",
    metadata,
    Column("tenant", String, primary_key=True),
    Column("code", String, primary_key=True),
    Column("sku_key", String, primary_key=True),
    Column("key", String, nullable=False),
    Index("catalog_match_key_by_key", "tenant", "code", "key", "sku_key"),
    sqlite_with_rowid=False,
)

_BARCODE_ATTRIBUTE = re.compile(r"(?:^|_)(?:ean|gtin|upc|jan|isbn|bar_?code|code_?barres?)")
_GTIN_DIGITS = range(8, 15)
_KEY_CHARACTERS = 255


def match_key(code: str, value: object) -> str:
    """Return the form in which a value is matched. It is empty for one that matches nothing.

    A GTIN is the same whatever its leading zeros. In any other reference, zeros count.
    """
    text = name_key(f"{value.normalize():f}" if isinstance(value, Decimal) else str(value or ""))
    digits = text.replace(" ", "").replace("-", "") if _BARCODE_ATTRIBUTE.search(code) else None
    if digits and digits.isdecimal():
        return digits.lstrip("0")[:_KEY_CHARACTERS]
    return text.lstrip("0") if _is_gtin(text) else storable(text)[:_KEY_CHARACTERS]


def find_by_keys(tenant: Tenant, code: str, keys: Collection[str]) -> dict[str, list[str]]:
    """Return the SKUs that have each key. Call `build_index` first."""
    by_key = select(match_keys.c.key, match_keys.c.sku_key).filter_by(tenant=tenant.name, code=code)
    by_sku = select(products.c.sku_key, products.c.sku).filter_by(tenant=tenant.name)
    found = defaultdict(list)
    with tenant.database.read() as connection:
        for some in batches(keys):
            matches = connection.execute(by_key.where(among(match_keys.c.key, some))).all()
            key_of = {sku_key: key for key, sku_key in matches}
            for owners in batches(sorted(key_of)):
                for row in connection.execute(by_sku.where(products.c.sku_key.in_(owners))):
                    found[key_of[row.sku_key]].append(row.sku)
    return found


def build_index(tenant: Tenant, code: str) -> None:
    """Index an attribute unless it is. From then on, each write of a product keeps it so."""
    its = {"tenant": tenant.name, "code": code}
    with tenant.database.read() as connection:
        if connection.scalar(select(indexed_attributes.c.is_complete).filter_by(**its)):
            return
    with tenant.database.write() as connection:
        lock_catalog(connection, tenant)
        upsert(connection, indexed_attributes, [its | {"is_complete": False}], update=[])

    query = select(products.c.sku_key, products.c.document).filter_by(tenant=tenant.name)
    query = query.where(~products.c.deleted).order_by(products.c.sku_key).limit(BATCH)
    last = ""
    while True:
        with tenant.database.write() as connection:
            lock_catalog(connection, tenant)
            rows = connection.execute(query.where(products.c.sku_key > last)).all()
            if not rows:
                done = update(indexed_attributes).filter_by(**its).values(is_complete=True)
                connection.execute(done)
                return
            documents = {row.sku_key: from_json(row.document, ProductChange) for row in rows}
            _store_keys(connection, tenant, code, documents)
        last = rows[-1].sku_key


def update_indexes(
    connection: Connection, tenant: Tenant, documents: Mapping[str, ProductChange | None]
) -> None:
    """Call this under the catalog's lock, with products by `sku_key`. None is a deleted one."""
    codes = select(indexed_attributes.c.code).filter_by(tenant=tenant.name)
    for code in connection.scalars(codes).all() if documents else ():
        _store_keys(connection, tenant, code, documents)


def _store_keys(
    connection: Connection, tenant: Tenant, code: str, documents: Mapping[str, ProductChange | None]
) -> None:
    its = {"tenant": tenant.name, "code": code}
    stored = select(match_keys.c.sku_key, match_keys.c.key).filter_by(**its)
    for some in batches(documents):
        old = dict(connection.execute(stored.where(among(match_keys.c.sku_key, some))).all())
        new = {one: _key_of(code, documents[one]) for one in some}
        changed = [one for one in some if new[one] != old.get(one, "")]
        if outdated := [one for one in changed if one in old]:
            theirs = delete(match_keys).filter_by(**its)
            connection.execute(theirs.where(match_keys.c.sku_key.in_(outdated)))
        if rows := [{"sku_key": one, "key": new[one]} for one in changed if new[one]]:
            connection.execute(insert(match_keys).values(its), rows)


def _key_of(code: str, document: ProductChange | None) -> str:
    return match_key(code, document.values.get(ADMIN, {}).get(code)) if document else ""


def _is_gtin(text: str) -> bool:
    """Its digits, weighted 1 and 3 in turn from the right, add up to a multiple of ten."""
    if not (len(text) in _GTIN_DIGITS and text.isascii() and text.isdecimal()):
        return False
    return (sum(map(int, text[::-2])) + 3 * sum(map(int, text[-2::-2]))) % 10 == 0
