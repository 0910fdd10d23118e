"""Links to products that the shop does not have yet are sent again once it has them."""

from collections.abc import Mapping
from functools import reduce
from typing import NamedTuple

from msgspec.structs import replace
from sqlalchemy import Connection, and_, bindparam, delete, select, update

from skuway.hub.catalog.conflicts import Basis
from skuway.hub.catalog.outbox_tables import early_links
from skuway.hub.catalog.records import Cause, Kind, Product, State
from skuway.hub.catalog.rows import BATCH, batches, json_text, lock_catalog
from skuway.hub.catalog.tables import products, source_products
from skuway.hub.catalog.writing import Catalog
from skuway.product.change import Action, ProductChange
from skuway.product.encoding import from_json
from skuway.product.fields import COUNTS, without
from skuway.product.folding import fold
from skuway.product.pending import for_existing
from skuway.product.references import referenced_keys
from skuway.runtime.jobs.kinds import SYSTEM
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.storage.many_rows import among, upsert


class EarlyLinks(NamedTuple):
    targets: set[str]
    change: ProductChange
    """What to send again. Without the targets, the shop may have refused all of it."""


def early_links_of(product: Product) -> EarlyLinks | None:
    """Return the references among a product's pending changes, if there are any."""
    naming = [
        for_existing(one.change) for one in product.pending_changes if referenced_keys(one.change)
    ]
    if product.deleted or not naming:
        return None
    change = replace(without(reduce(fold, naming), COUNTS), action=Action.UPSERT, must_exist=True)
    return EarlyLinks(referenced_keys(change), change)


def note_early_links(
    connection: Connection,
    tenant: Tenant,
    links: Mapping[str, EarlyLinks],
    versions: Mapping[str, int],
) -> None:
    """Remember, for the products of a file, each target that is not known to be in the shop."""
    in_shop = select(products.c.sku_key).filter_by(tenant=tenant.name)
    in_shop = in_shop.where(products.c.magento_id.is_not(None))
    live = {
        key
        for keys in batches({target for one in links.values() for target in one.targets})
        for key in connection.scalars(in_shop.where(among(products.c.sku_key, keys)))
    }
    shared = {"tenant": tenant.name, "is_missed": False}
    rows = [
        shared
        | {"sku_key": key, "target_key": target, "version": versions[key]}
        | {"change": json_text(one.change)}
        for key, one in links.items()
        for target in one.targets - live
    ]
    upsert(connection, early_links, rows)


def settle_early_links(
    connection: Connection, tenant: Tenant, answered: Mapping[str, tuple[int, bool]]
) -> None:
    """`answered` maps `sku_key` to (version, had no problems). Keep only links that failed."""
    early = select(early_links.c.sku_key).filter_by(tenant=tenant.name).distinct()
    keys = connection.scalars(early.where(among(early_links.c.sku_key, answered))).all()
    its_links = and_(
        early_links.c.tenant == tenant.name,
        early_links.c.sku_key == bindparam("key"),
        early_links.c.version <= bindparam("number"),
    )
    for is_clean, statement in (
        (True, delete(early_links).where(its_links)),
        (False, update(early_links).where(its_links).values(is_missed=True)),
    ):
        rows = [
            {"key": key, "number": answered[key][0]} for key in keys if answered[key][1] is is_clean
        ]
        if rows:
            connection.execute(statement, rows)


def forget_unknown_targets(tenant: Tenant, source: str) -> None:
    """Stop waiting for link targets that nobody has sent, in products only this source has."""
    said = select(source_products).filter_by(tenant=tenant.name)
    said = said.where(source_products.c.sku_key == early_links.c.sku_key)
    coming = select(products.c.id).filter_by(tenant=tenant.name, deleted=False)
    coming = coming.where(
        products.c.sku_key == early_links.c.target_key,
        products.c.magento_id.is_not(None) | (products.c.state != State.REFUSED.value),
    )
    statement = delete(early_links).where(
        early_links.c.tenant == tenant.name,
        said.where(source_products.c.source == source).exists(),
        ~said.where(source_products.c.source != source).exists(),
        ~coming.exists(),
    )
    with tenant.database.write() as connection:
        lock_catalog(connection, tenant)
        connection.execute(statement)


def resend_for_late_targets(tenant: Tenant) -> None:
    target = and_(
        products.c.tenant == early_links.c.tenant, products.c.sku_key == early_links.c.target_key
    )
    ready = (
        select(early_links.c.sku_key)
        .join(products, target)
        .where(early_links.c.tenant == tenant.name, early_links.c.is_missed)
        .where(products.c.magento_id.is_not(None))
        .distinct()
        .limit(BATCH)
    )
    while True:
        with tenant.database.read() as connection:
            if not connection.scalar(select(ready.exists())):
                return

        catalog = Catalog(tenant)
        with tenant.database.write() as connection:
            lock_catalog(connection, tenant)
            keys = connection.scalars(ready).all()
            theirs = among(early_links.c.sku_key, keys) & (early_links.c.tenant == tenant.name)
            sent = select(early_links.c.sku_key, early_links.c.version, early_links.c.change)
            rows = connection.execute(sent.where(theirs).distinct().order_by("version")).all()
            # The export notes again whichever targets are still missing.
            connection.execute(delete(early_links).where(theirs))
            for key, version, change in rows:
                _send_again(catalog, key, version, from_json(change, ProductChange))


def _send_again(catalog: Catalog, key: str, version: int, change: ProductChange) -> None:
    """Fields that anyone has changed since that version are left out."""
    basis = Basis({key: version}, writes_the_rest=True)
    catalog.write([change], Cause(Kind.RESEND, SYSTEM), basis=basis, is_current=False)
