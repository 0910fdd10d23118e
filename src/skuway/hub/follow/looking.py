"""The hub's recurring look at the shop, and the look through all of it that a person asks for."""

import time
from collections import Counter
from functools import partial
from weakref import WeakKeyDictionary

from sqlalchemy import select

from skuway.hub.catalog.records import Cause, Kind, State
from skuway.hub.catalog.structure import refresh_structure
from skuway.hub.catalog.tables import products
from skuway.hub.catalog.writing import Catalog
from skuway.hub.follow.catching_up import ShopView, take_reports
from skuway.magento.destination import BATCH, BATCHES_PER_TURN, Destination, Look
from skuway.product.change import sku_key
from skuway.product.message import Message
from skuway.product.outcome import Result
from skuway.product.problem import Problem
from skuway.runtime.jobs.job import Job
from skuway.runtime.jobs.scans import scan, wake_scan
from skuway.runtime.sharing.looks import store_look, stored_look
from skuway.runtime.sharing.own_writes import skus_with_own_writes
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.storage.many_rows import among

FOLLOW_SCAN = "follow"

_swept_at = WeakKeyDictionary[Tenant, float]()


@scan(FOLLOW_SCAN, every=lambda settings: settings.drift.follow_seconds, side="hub")
def follow_shop(tenant: Tenant) -> None:
    catalog = Catalog(tenant, refresh_structure(tenant))
    with ShopView(catalog) as view:
        if view.shop is None:
            return
        if "shop" not in tenant.installation.settings.worker.sides:
            # They tell which writes were the importer's.
            take_reports(catalog)

        look = stored_look(tenant, "hub", Look)
        if look is None or not look.due:
            sweeps = _takes_turn_to_sweep(tenant, look)
            look = view.shop.start_look(look, partial(_known_ids, tenant), sweeps=sweeps)
        for _ in range(BATCHES_PER_TURN):
            skus = _without_unanswered_new(tenant, _skus_of(tenant, view.shop, look.take(BATCH)))
            if not (skus := skus or skus_with_own_writes(tenant, BATCH)) and not look.due:
                break
            view.look_at(skus, look)
        else:
            wake_scan(tenant, FOLLOW_SCAN)
        store_look(tenant, "hub", look)


def catch_up(view: ShopView) -> None:
    """Follow now all that has changed in the shop, for work that needs the whole catalog."""
    if (shop := view.shop) is None:
        return

    tenant = view.catalog.tenant

    def finish(look: Look) -> None:
        while ids := look.take(BATCH):
            view.look_at(_skus_of(tenant, shop, ids), look)

    if last := stored_look(tenant, "hub", Look):
        finish(last)
    finish(look := shop.start_look(last, partial(_known_ids, tenant)))
    store_look(tenant, "hub", look)


def look_through_shop(job: Job, *, is_pull: bool) -> None:
    """Read every product. A hub that runs apart takes what the shop side has reported."""
    tenant = job.tenant
    catalog = Catalog(tenant, refresh_structure(tenant))
    pull = Cause(Kind.PULL, job.actor, job.id) if is_pull else None
    with ShopView(catalog) as view:
        if view.shop is None:
            return

        look, done = job.checkpoint(tuple[Look, int]) or (_start_everything(tenant, view.shop), 0)
        job.progress(done, done + sum(last - first + 1 for first, last in look.due))
        while ids := look.take(BATCH):
            results = view.look_at(_skus_of(tenant, view.shop, ids), look, pull)
            with job.write():
                job.count(results if is_pull else Counter[Result]())
                job.report(_repeated_skus(view.shop, ids))
                job.save_checkpoint((look, done := done + len(ids)))
                job.progress(done)

        if stored_look(tenant, "hub", Look) is None:
            store_look(tenant, "hub", look)


def _takes_turn_to_sweep(tenant: Tenant, last: Look | None) -> bool:
    """Each file brings several looks forward. They need not hurry a large shop's sweep."""
    moment, pause = time.monotonic(), tenant.settings.drift.follow_seconds / 2
    if last and last.swept_to and moment < _swept_at.get(tenant, -pause) + pause:
        return False
    _swept_at[tenant] = moment
    return True


def _without_unanswered_new(tenant: Tenant, skus: list[str]) -> list[str]:
    """A product that the hub is creating is read with the shop's answer, and no sooner."""
    query = select(products.c.sku_key).filter_by(tenant=tenant.name, deleted=False)
    query = query.where(among(products.c.sku_key, map(sku_key, skus)))
    with tenant.database.read() as connection:
        rows = connection.execute(query.add_columns(*products.c["state", "magento_id", "seen_at"]))
        new = {key for key, state, id_, seen in rows if state == State.SENT and not (id_ or seen)}
    return [sku for sku in skus if sku_key(sku) not in new]


def _start_everything(tenant: Tenant, shop: Destination) -> Look:
    previous = stored_look(tenant, "hub", Look)
    look = shop.start_look(previous, partial(_known_ids, tenant), everything=True)
    # Whoever asks for drift before any pull wants to see what only the shop has.
    look.changed_after = look.changed_after or look.started_at.replace(year=2000)
    return look


def _known_ids(tenant: Tenant, above: int, up_to: int | None = None) -> list[int]:
    query = select(products.c.magento_id).filter_by(tenant=tenant.name)
    if up_to is not None:
        query = query.where(products.c.magento_id <= up_to)
    with tenant.database.read() as connection:
        return list(connection.scalars(query.where(products.c.magento_id > above)))


def _skus_of(tenant: Tenant, shop: Destination, ids: list[int]) -> list[str]:
    """A product that was deleted or renamed in the shop is known only to the hub by its id."""
    if not ids:
        return []
    query = select(products.c.sku).filter_by(tenant=tenant.name)
    with tenant.database.read() as connection:
        ours = connection.scalars(query.where(among(products.c.magento_id, ids))).all()
    return [*ours, *shop.skus_by_id(ids).values()]


def _repeated_skus(shop: Destination, ids: list[int]) -> list[Problem]:
    skus = shop.skus_by_id(ids)
    oldest = shop.find_products(skus.values())
    return [
        Problem(
            "repeated_sku",
            Message(
                "The shop has this SKU twice, as products %(first_id)s and %(product_id)s.",
                first_id=first_id,
                product_id=product_id,
            ),
            Message("The older is used. Rename or delete the other in the shop."),
            sku=sku,
            warning=True,
        )
        for product_id, sku in skus.items()
        if (first_id := oldest.get(sku_key(sku), product_id)) != product_id
    ]
