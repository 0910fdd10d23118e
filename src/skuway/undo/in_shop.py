"""Undoing a direct import or a bulk request, from the earlier values that it kept."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Any

from sqlalchemy import Row, distinct, func, select

from skuway.importer.shared_loading import for_shared_shop
from skuway.importer.snapshots import direct_loads, earlier_keeper, earlier_values, portable
from skuway.importer.undone_creations import note_disabled
from skuway.magento.destination import Destination, LoadOptions, open_destination
from skuway.product.change import ProductChange, sku_key
from skuway.product.counts import quantities_of
from skuway.product.encoding import from_json
from skuway.product.fields import Fields, flatten
from skuway.product.message import Message
from skuway.product.netting import Write
from skuway.product.observation import OwnWrite
from skuway.product.problem import Problem, Refused
from skuway.runtime.jobs.job import Job, Wait
from skuway.runtime.jobs.kinds import job_kind
from skuway.runtime.sharing.own_writes import own_write_recorder, record_own_writes
from skuway.runtime.storage.installation import Tenant
from skuway.undo.plan import plan_undo, tally

BATCH = 1000


def loaded_shop(tenant: Tenant, job_id: int) -> Row[Any] | None:
    """Return the shop's name and media folder, if the job wrote to a shop directly."""
    query = select(direct_loads).filter_by(tenant=tenant.name, job_id=job_id)
    with tenant.database.read() as connection:
        return connection.execute(query).first()


@job_kind("undo_load", int, lane="undo-load")
def undo_in_shop(job: Job, undone: int) -> None:
    loaded = loaded_shop(job.tenant, undone)
    if loaded is None:
        raise Refused(
            Problem("cannot_undo", Message("Job %(undone)s is no longer kept.", undone=undone))
        )

    with open_destination(job.tenant.shop) as shop:
        if portable(job.tenant, shop.name) != loaded.shop:
            raise Wait(
                Message(
                    "Job %(undone)s wrote to %(shop)s, which is not the shop of the settings. Undo"
                    " it on the command line, where that shop's address can be given.",
                    undone=undone,
                    shop=loaded.shop,
                )
            )
        media = loaded.media and str(job.tenant.installation.folder / loaded.media)
        _undo(job, undone, shop, media or job.tenant.shop_media)


def _undo(job: Job, undone: int, shop: Destination, media: str | None) -> None:
    structure = shop.read_structure()
    options = LoadOptions(
        media=media,
        structure=structure,
        keep_earlier=earlier_keeper(job, shop, media),
        before_commit=job.check_owner,
    )
    options = for_shared_shop(options, job, shop)
    with job.tenant.database.read() as connection:
        counting = select(func.count(distinct(earlier_values.c.sku_key)))
        total = connection.scalar(counting.where(earlier_values.c.job_id == undone))

    last_key, done = job.checkpoint(tuple[str, int]) or ("", 0)
    for batch in _writes_by_sku(job.tenant, undone, last_key):
        products = shop.read_products(structure, list(batch))
        current = {sku_key(product.change.sku): product.change for product in products}
        plans = [plan_undo(sku, writes, current.get(sku_key(sku))) for sku, writes in batch.items()]
        changes = [plan.change for plan in plans if plan.change]
        for change in changes:
            if product := current.get(sku_key(change.sku)):
                change.expected_quantities = quantities_of(product)
        disabling = {sku_key(plan.sku) for plan in plans if plan.effect == "disabled"}
        recorder = partial(_record_writes, job, shop, options, disabling)
        outcomes = list(shop.load(changes, replace(options, adjust=None, after_commit=recorder)))

        with job.write():
            job.report(problem for plan in plans for problem in plan.kept)
            job.report(problem for outcome in outcomes for problem in outcome.problems)
            job.count(tally(plans, ((outcome.sku, outcome.result) for outcome in outcomes)))
            done += len(batch)
            job.progress(done, total)
            job.save_checkpoint((sku_key(plans[-1].sku), done))


def _record_writes(
    job: Job, shop: Destination, options: LoadOptions, disabling: set[str], writes: list[OwnWrite]
) -> None:
    """Mark the products that undo disabled, so that sending them again enables them."""
    disabled = [one for one in writes if sku_key(one.values.sku) in disabling]
    for write in disabled:
        write.disabled_by_undo, write.who = True, job.actor
    if options.after_commit:
        options.after_commit(writes)
    note_disabled(job.tenant, shop, [sku_key(one.values.sku) for one in disabled])
    if own_write_recorder(job.tenant, job.actor) is None:
        record_own_writes(job.tenant, disabled)


def _writes_by_sku(tenant: Tenant, job_id: int, after: str) -> Iterator[dict[str, list[Write]]]:
    key = earlier_values.c.sku_key
    of_job = {"tenant": tenant.name, "job_id": job_id}
    keys = select(key).filter_by(**of_job).distinct().order_by(key).limit(BATCH)
    writes = select(earlier_values).filter_by(**of_job).order_by(key, earlier_values.c.id)
    while True:
        with tenant.database.read() as connection:
            some = connection.scalars(keys.where(key > after)).all()
            rows = connection.execute(writes.where(key.in_(some))).all()
        if not rows:
            return

        batch = {}
        for _, group in groupby(rows, lambda row: row.sku_key):
            made = list(group)
            sku = from_json(made[0].earlier or made[0].written, ProductChange).sku
            batch[sku] = [Write(_fields(row.earlier), _fields(row.written), True) for row in made]
        yield batch
        after = some[-1]


def _fields(document: str | None) -> Fields | None:
    return flatten(from_json(document, ProductChange)) if document else None
