"""A product keeps its SKU in the hub until the shop is seen to have it under the new one.

So a rename that the shop refuses, or that a receiver does not know of, loses nothing.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from msgspec.structs import replace
from sqlalchemy import Connection, Row, delete, insert, select, update

from skuway.hub.catalog.batch import Batch, Sending
from skuway.hub.catalog.records import Cause, Kind, Notes, Product, Saved, State
from skuway.hub.catalog.rows import json_text
from skuway.hub.catalog.tables import findings, renames, source_products, versions
from skuway.hub.catalog.writing import Catalog
from skuway.hub.follow.attribution import with_stored_images
from skuway.product.change import Action, ProductChange, sku_key
from skuway.product.encoding import from_json
from skuway.product.fields import COUNTS, without
from skuway.product.observation import Observation
from skuway.product.outcome import Result
from skuway.product.pending import PendingChange, for_existing
from skuway.runtime.storage.installation import Tenant

SKU_FIELD = "sku"
"""Under this name a version holds a rename. It is no attribute, and is never restored."""


def pending_rename(product: Product) -> PendingChange | None:
    return next((one for one in product.pending_changes if one.change.new_sku), None)


def with_new_skus(tenant: Tenant, skus: Sequence[str]) -> list[str]:
    """Add the SKUs that some of these are being renamed to, which must be read with them."""
    keys = set(map(sku_key, skus))
    new = (one.new_key for one in _awaited(tenant, keys) if one.new_key not in keys)
    return [*skus, *new]


def follow_renames(catalog: Catalog, observations: Sequence[Observation]) -> list[Observation]:
    """Move each product that is seen under its new SKU. Return the observations left to follow."""
    seen = {sku_key(one.sku): one for one in observations}
    if not (awaited := _awaited(catalog.tenant, seen)):
        return list(observations)

    keys = [key for one in awaited for key in (one.sku_key, one.new_key)]
    with catalog.tenant.database.write() as connection, catalog.batch(keys) as batch:
        gone = {one.sku_key for one in awaited if _follow(connection, batch, one, seen)}
    return [one for one in observations if sku_key(one.sku) not in gone]


def _follow(
    connection: Connection, batch: Batch, rename: Row[Any], seen: Mapping[str, Observation]
) -> bool:
    """Tell whether the rename explains why the shop lacks the old SKU."""
    product = batch.products[rename.sku_key]
    old, new = seen.get(rename.sku_key), seen.get(rename.new_key)
    its_row = delete(renames).filter_by(tenant=rename.tenant, sku_key=rename.sku_key)
    if (pending := pending_rename(product)) is None:
        connection.execute(its_row)
        return False

    is_same_product = new is not None and new.magento_id == rename.magento_id
    if not (new and new.product and is_same_product and new.product.sku == pending.change.new_sku):
        # A later look will find it under the new SKU.
        return bool(old and old.product is None and product.state is not State.REFUSED)

    connection.execute(its_row)
    for other in batch.referring_to(rename.sku_key):
        other.document = _naming(other.document, rename.sku_key, new.product.sku)
        if other.pending and other.pending.in_shop:
            other.pending.in_shop = _naming(other.pending.in_shop, rename.sku_key, new.product.sku)
        batch.touch(other)

    # Where only the letter case changes, the product keeps its row.
    if is_moved := rename.new_key != rename.sku_key:
        _move(connection, batch, rename, new)
    return bool(is_moved)


def _awaited(tenant: Tenant, keys: Collection[str]) -> list[Row[Any]]:
    with tenant.database.read() as connection:
        rows = connection.execute(select(renames).filter_by(tenant=tenant.name))
        return [row for row in rows if row.sku_key in keys or row.new_key in keys]


def _move(connection: Connection, batch: Batch, rename: Row[Any], seen: Observation) -> None:
    old, former = batch.products[rename.sku_key], batch.products.get(rename.new_key)
    pending = pending_rename(old)
    assert seen.product
    assert pending
    old_sku, new_sku = old.document.sku, seen.product.sku
    later = [one.change for one in old.pending_changes if one.version > pending.version]

    # The receiver takes only rising versions of a SKU, and a deleted product may have had this one.
    offset = former.version if former else 0
    _move_rows(connection, rename, new_sku, offset)
    for field, proposal in list(batch.proposals.of(rename.sku_key).items()):
        batch.proposals.drop(rename.sku_key, field)
        batch.proposals.put(
            rename.new_key, replace(proposal, change=replace(proposal.change, sku=new_sku))
        )

    new = Product(with_stored_images(seen.product, old), old.version + offset, State.LIVE)
    new.notes, new.new_product_id = old.notes, old.new_product_id
    new.magento_id, new.seen_at = seen.magento_id, seen.read_at
    old.deleted, old.pending, old.magento_id = True, None, None
    old.state, old.problems, old.notes = State.LIVE, [], Notes()

    cause = Cause(Kind.EDIT, rename.who)
    for product, result in ((old, Result.DELETED), (new, Result.UPDATED)):
        saved = Saved(product.document.sku, result)
        saved.before, saved.after = {SKU_FIELD: old_sku}, {SKU_FIELD: new_sku}
        batch.add_version(product, saved, cause)
        product.live_version = product.version

    # These may have come too late for the old SKU. A count is written at most once.
    for change in (one for one in later if one.action is Action.UPSERT):
        rest = replace(without(for_existing(change), COUNTS), sku=new_sku)
        edited = new.notes.edited.copy()
        batch.apply(rest, replace(cause, kind=Kind.RESEND), Sending())
        new.notes.edited = edited


def _move_rows(connection: Connection, rename: Row[Any], new_sku: str, offset: int) -> None:
    """Its history, what sources said of it and its drift go with it."""
    old = {"tenant": rename.tenant, "sku_key": rename.sku_key}
    new = {"tenant": rename.tenant, "sku_key": rename.new_key}

    def renamed(change: str | None) -> str | None:
        return change and json_text(replace(from_json(change, ProductChange), sku=new_sku))

    history = [
        row._asdict()
        | new
        | {"version": row.version + offset, "before": renamed(row.before)}
        | {"after": renamed(row.after)}
        for row in connection.execute(select(versions).filter_by(**old))
    ]
    drift = [
        row._asdict() | new | {"sku": new_sku, "earlier": renamed(row.earlier)}
        for row in connection.execute(select(findings).filter_by(**old))
    ]
    for table in (findings, source_products):
        connection.execute(delete(table).filter_by(**new))
    for table in (versions, findings):
        connection.execute(delete(table).filter_by(**old))

    connection.execute(update(source_products).filter_by(**old).values(new))
    for table, rows in ((versions, history), (findings, drift)):
        if rows:
            connection.execute(insert(table), rows)


def _naming(product: ProductChange, old_key: str, new_sku: str) -> ProductChange:
    """Return a whole product whose links, variants and selections name the new SKU."""

    def renamed(members: list[Any], name: str = "sku") -> list[Any]:
        return [
            replace(one, **{name: new_sku}) if sku_key(str(getattr(one, name))) == old_key else one
            for one in members
        ]

    links = {kind: replace(one, put=renamed(one.put)) for kind, one in product.links.items()}
    result = replace(product, links=links)
    if variants := product.variants:
        result.variants = replace(variants, put=renamed(variants.put, "product"))
    if bundle := product.bundle:
        options = [replace(one, selections=renamed(one.selections)) for one in bundle.put]
        result.bundle = replace(bundle, put=options)
    return result
