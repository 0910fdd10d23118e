"""Marking the products that wait for Magento's indexers, so that the grid can find them.

Nothing in a product's own rows tells, and asking for each batch that is read would go through the
indexers' whole backlog each time. A hub that runs apart learns it from the shop side's reports.
"""

from collections import deque
from weakref import WeakKeyDictionary

from sqlalchemy import func, select, update

from skuway.hub.catalog.rows import batches, lock_catalog
from skuway.hub.catalog.structure import reaches_shop
from skuway.hub.catalog.tables import products
from skuway.magento.destination import open_destination
from skuway.runtime.jobs.scans import scan
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.storage.many_rows import among

_last_states = WeakKeyDictionary[Tenant, deque[object]]()
"""Where indexers and marks stood before the last two markings: one may miss a slow commit."""


@scan("index_lag", every=lambda settings: settings.drift.follow_seconds, side="hub")
def mark_index_lag(tenant: Tenant) -> None:
    """A backlog is not read again while nothing moves, as when Magento's cron has stopped."""
    if not reaches_shop(tenant):
        return

    last_states = _last_states.setdefault(tenant, deque(maxlen=2))
    with open_destination(tenant.shop) as shop:
        state = (shop.indexers_progress(), _sums_of_ids(tenant))
        if last_states.count(state) < 2:
            _mark(tenant, shop.unindexed_ids())
            last_states.append(state)


def _mark(tenant: Tenant, waiting: set[int]) -> None:
    query = select(products.c.magento_id).filter_by(tenant=tenant.name)
    with tenant.database.read() as connection:
        marked = set(connection.scalars(query.where(~products.c.is_indexed)))

    for is_indexed, ids in ((False, waiting - marked), (True, marked - waiting)):
        marking = update(products).filter_by(tenant=tenant.name).values(is_indexed=is_indexed)
        for some in batches(ids):
            with tenant.database.write() as connection:
                lock_catalog(connection, tenant)
                connection.execute(marking.where(among(products.c.magento_id, some)))


def _sums_of_ids(tenant: Tenant) -> tuple[object, object]:
    """Of all the hub's products, and of the marked ones."""
    query = select(func.sum(products.c.magento_id)).filter_by(tenant=tenant.name)
    with tenant.database.read() as connection:
        return connection.scalar(query), connection.scalar(query.where(~products.c.is_indexed))
