"""A product that was disabled by the undo of its creation is enabled when it is sent again."""

import os
from collections.abc import Collection
from dataclasses import replace
from datetime import timedelta
from functools import partial

from msgspec import structs
from sqlalchemy import Column, String, Table, bindparam, delete, select

from skuway.magento.destination import Destination, LoadOptions
from skuway.product.change import ADMIN, Action, ProductChange, sku_key
from skuway.product.observation import OwnWrite
from skuway.product.pending import ENABLED
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.storage.many_rows import upsert
from skuway.runtime.tables import UtcTime, metadata, now

undone_creations = Table(
    "undone_creation",
    metadata,
    Column("tenant", String, primary_key=True),
    Column("shop", String, primary_key=True),
    Column("sku_key", String, primary_key=True),
    # Our last write to the product.
    Column("at", UtcTime, nullable=False),
)

_SHOP_CLOCK_STEP = timedelta(seconds=1)


def note_disabled(tenant: Tenant, shop: Destination, keys: Collection[str]) -> None:
    shared = _place(tenant, shop) | {"at": now()}
    with tenant.database.write() as connection:
        upsert(connection, undone_creations, [shared | {"sku_key": key} for key in keys])


def enabling_undone(options: LoadOptions, tenant: Tenant, shop: Destination) -> LoadOptions:
    disabled = _still_disabled(tenant, shop)
    if not disabled:
        return options

    def after_commit(writes: list[OwnWrite]) -> None:
        if options.after_commit:
            options.after_commit(writes)
        written = {sku_key(one.values.sku) for one in writes} & disabled
        ended = {sku_key(one.values.sku) for one in writes if one.whole or "status" in one.parts}
        if written:
            note_disabled(tenant, shop, written - ended)
            _forget(tenant, shop, written & ended)

    return replace(options, adjust=partial(_enabled, disabled), after_commit=after_commit)


def _still_disabled(tenant: Tenant, shop: Destination) -> set[str]:
    """Whoever else has saved the product since may mean it to stay as it is."""
    query = select(undone_creations.c.sku_key, undone_creations.c.at)
    with tenant.database.read() as connection:
        moments = dict(connection.execute(query.filter_by(**_place(tenant, shop))).all())

    saved_since: set[str] = set()
    for moment in set(moments.values()):
        keys = map(sku_key, shop.skus_updated_since(moment + _SHOP_CLOCK_STEP))
        saved_since.update(key for key in keys if moments.get(key) == moment)
    _forget(tenant, shop, saved_since)
    return moments.keys() - saved_since


def _enabled(disabled: Collection[str], change: ProductChange) -> ProductChange:
    """A line without a name only updates, as a count or a price list does."""
    defaults = change.values.get(ADMIN, {})
    is_whole = change.action is Action.UPSERT and defaults.get("name")
    if not is_whole or sku_key(change.sku) not in disabled:
        return change
    return structs.replace(change, values=change.values | {ADMIN: {"status": ENABLED, **defaults}})


def _forget(tenant: Tenant, shop: Destination, keys: Collection[str]) -> None:
    if keys:
        theirs = delete(undone_creations).filter_by(**_place(tenant, shop))
        one = theirs.where(undone_creations.c.sku_key == bindparam("key"))
        with tenant.database.write() as connection:
            connection.execute(one, [{"key": key} for key in keys])


def _place(tenant: Tenant, shop: Destination) -> dict[str, object]:
    """A sandbox is named from the installation's folder, so that this can be moved."""
    folder = f"{tenant.installation.folder}{os.sep}"
    return {"tenant": tenant.name, "shop": shop.name.removeprefix(folder)}
