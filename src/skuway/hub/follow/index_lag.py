"""Marking the products that wait for Magento's indexers, so that the grid can find them.

Nothing in a product's own rows tells, and asking for each batch that is read would go through the
indexers' whole backlog each time. A hub that runs apart learns it from the shop side's reports.
"""

from collections import deque
from dataclasses import dataclass, field
from time import monotonic
from weakref import WeakKeyDictionary

from sqlalchemy import func, select, update

from skuway.hub.catalog.rows import batches, lock_catalog
from skuway.hub.catalog.structure import reaches_shop
from skuway.hub.catalog.tables import products
from skuway.magento.destination import open_destination
from skuway.runtime.jobs.scans import scan
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.storage.many_rows import among

SHARE_OF_TIME = 0.05
"""The most that reading a backlog may take. That of a huge load is read less often."""


@dataclass
class _Readings:
    states: deque[object] = field(default_factory=lambda: deque(maxlen=2))
    """Where indexers and marks stood before the last two: one may miss a slow commit."""
    rests_until: float = 0


_readings = WeakKeyDictionary[Tenant, _Readings]()


@scan("index_lag", every=lambda settings: settings.drift.follow_seconds, side="hub")
def mark_index_lag(tenant: Tenant) -> None:
    """A backlog is not read again while nothing moves, as when Magento's cron has stopped."""
    readings = _readings.setdefault(tenant, _Readings())
    if not reaches_shop(tenant) or monotonic() < readings.rests_until:
        return

    with open_destination(tenant.shop) as shop:
        state = (shop.indexers_progress(), _sums_of_ids(tenant))
        if readings.states.count(state) == 2:
            return
        started = monotonic()
        waiting = shop.unindexed_ids()
        pause = (monotonic() - started) / SHARE_OF_TIME

    _mark(tenant, waiting)
    readings.states.append(state)
    if pause > tenant.settings.drift.follow_seconds:
        readings.rests_until = started + pause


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
