"""A product that names one which the shop lacks is sent again once that one is live."""

from collections.abc import Mapping

from sqlalchemy import Connection, and_, bindparam, delete, select, update

from skuway.hub.catalog.records import Cause, Kind
from skuway.hub.catalog.rows import BATCH, batches, lock_catalog
from skuway.hub.catalog.tables import products
from skuway.hub.catalog.writing import Catalog
from skuway.hub.export.tables import early_links
from skuway.product.change import ProductChange, sku_key
from skuway.runtime.database import upsert
from skuway.runtime.installation import Tenant
from skuway.runtime.jobs.kinds import SYSTEM


def linked_keys(product: ProductChange) -> set[str]:
    skus = [link.sku for links in product.links.values() for link in links.put]
    if product.variants:
        skus += [one.product for one in product.variants.put if isinstance(one.product, str)]
    if product.bundle:
        skus += [one.sku for option in product.bundle.put for one in option.selections]
    return {sku_key(sku) for sku in skus}


def note_early_links(
    connection: Connection,
    tenant: Tenant,
    links: Mapping[str, set[str]],
    versions: Mapping[str, int],
) -> None:
    """Remember, for the products of a file, each target that is not known to be in the shop."""
    in_shop = select(products.c.sku_key).filter_by(tenant=tenant.name)
    in_shop = in_shop.where(products.c.magento_id.is_not(None))
    live = {
        key
        for keys in batches({target for targets in links.values() for target in targets})
        for key in connection.scalars(in_shop.where(products.c.sku_key.in_(keys)))
    }
    shared = {"tenant": tenant.name, "is_missed": False}
    rows = [
        shared | {"sku_key": key, "target_key": target, "version": versions[key]}
        for key, targets in links.items()
        for target in targets - live
    ]
    upsert(connection, early_links, rows)


def settle_early_links(
    connection: Connection, tenant: Tenant, answered: Mapping[str, tuple[int, bool]]
) -> None:
    """Given each answer's version and whether it was free of problems: if so, no link is amiss."""
    early = select(early_links.c.sku_key).filter_by(tenant=tenant.name).distinct()
    keys = connection.scalars(early.where(early_links.c.sku_key.in_(answered))).all()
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
            # The export notes again whichever targets are still missing.
            theirs = delete(early_links).filter_by(tenant=tenant.name)
            connection.execute(theirs.where(early_links.c.sku_key.in_(keys)))
            catalog.send_again(keys, Cause(Kind.RESEND, SYSTEM))
