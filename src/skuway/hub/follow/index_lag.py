"""Marking the products that wait for Magento's indexers, so that the grid can find them.

Nothing in a product's own rows tells, and asking for each batch that is read would go through the
indexers' whole backlog each time. A hub that runs apart learns it from the shop side's reports.
"""

from sqlalchemy import select, update

from skuway.hub.catalog.rows import batches, lock_catalog
from skuway.hub.catalog.structure import reaches_shop
from skuway.hub.catalog.tables import products
from skuway.magento.destination import open_destination
from skuway.runtime.jobs.scans import scan
from skuway.runtime.storage.installation import Tenant


@scan("index_lag", every=lambda settings: settings.drift.follow_seconds, side="hub")
def mark_index_lag(tenant: Tenant) -> None:
    if not reaches_shop(tenant):
        return
    with open_destination(tenant.shop) as shop:
        waiting = shop.unindexed_ids()

    query = (
        select(products.c.magento_id).filter_by(tenant=tenant.name).where(~products.c.is_indexed)
    )
    with tenant.database.read() as connection:
        marked = set(connection.scalars(query))

    for is_indexed, ids in ((False, waiting - marked), (True, marked - waiting)):
        for some in batches(ids):
            with tenant.database.write() as connection:
                lock_catalog(connection, tenant)
                marking = (
                    update(products).filter_by(tenant=tenant.name).values(is_indexed=is_indexed)
                )
                connection.execute(marking.where(products.c.magento_id.in_(some)))
