"""Letting waiting changes go on once all their terms are known, never over what came later."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import cache, partial
from itertools import groupby
from typing import Any

from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import Connection, Row, delete, select, update

from skuway.hub.catalog.batch import Batch
from skuway.hub.catalog.records import Cause, Saved
from skuway.hub.catalog.rows import BATCH, lock_catalog
from skuway.hub.catalog.tables import NUDGED, waiting
from skuway.hub.catalog.waiting import RELEASE_SCAN, overtake_waiting
from skuway.hub.catalog.writing import Catalog
from skuway.hub.follow.catching_up import ShopView
from skuway.hub.intake.delivery import Delivery
from skuway.hub.intake.late_images import fetch_later
from skuway.hub.intake.mapping.parking import note_blocks
from skuway.hub.intake.mapping.terms import Term
from skuway.hub.intake.mapping.translation import Translator
from skuway.hub.intake.sources import LOGIDAV
from skuway.hub.intake.taking import counts_of, fields_taken
from skuway.hub.receipts.recording import gets_no_answer, update_of, update_rows
from skuway.product.change import ProductChange, sku_key
from skuway.product.encoding import from_json
from skuway.product.fields import Fields, flatten, with_fields, without
from skuway.product.message import Message
from skuway.product.pending import for_existing
from skuway.runtime.jobs.job import Job
from skuway.runtime.jobs.kinds import job_kind
from skuway.runtime.jobs.scans import scan
from skuway.runtime.notify.held_values import notify_of_held_values
from skuway.runtime.storage.installation import Tenant


class _Waiting(Struct):
    id: int
    nudges: int
    source: str
    cause: Cause
    arrived_at: datetime
    change: ProductChange
    """What is left of it, in the shop's terms."""
    unknown: list[Term]
    is_blocked: bool


class Release(Struct):
    pass


@scan(RELEASE_SCAN, every=lambda settings: settings.logidav.interval_seconds, side="hub")
def look_at_waiting(tenant: Tenant) -> None:
    can_release = False
    for batch in _nudged(tenant):
        blocked = [one for one in batch if one.is_blocked]
        can_release |= len(blocked) < len(batch)

        with tenant.database.write() as connection:
            blocked = _still_as_read(connection, tenant, blocked)
            ids = [one.id for one in blocked]
            connection.execute(update(waiting).where(waiting.c.id.in_(ids)).values(nudges=0))
            terms = [(one.id, one.source, one.change.sku, one.unknown) for one in blocked]
            note_blocks(connection, tenant, terms)

    if can_release:
        release.enqueue(tenant, Release(), title=Message("Release mapped products"), merge=True)


@job_kind("release", Release, lane="release")
def release(job: Job, _: Release) -> None:
    for batch in _nudged(job.tenant):
        free = [one for one in batch if not one.is_blocked]
        with ShopView(Catalog(job.tenant)) as view:
            view.refresh([one.change.sku for one in free])
            # Versions name the job and file that the change came with, so that undo finds them.
            for _key, same_file in groupby(free, key=lambda one: one.cause):
                _release(job, view, list(same_file))
    notify_of_held_values(job.tenant, job.id)


def _release(job: Job, view: ShopView, free: list[_Waiting]) -> None:
    catalog, first = view.catalog, free[0]
    prepared = catalog.prepare(one.change for one in free)
    by_id = {one.id: change for one, change in zip(free, prepared, strict=True)}
    delivery = Delivery(
        catalog, first.source, first.cause, first.arrived_at, is_current=view.is_current
    )

    with job.write() as connection:
        free = _still_as_read(connection, job.tenant, free)
        connection.execute(delete(waiting).where(waiting.c.id.in_([one.id for one in free])))
        with catalog.batch(one.change.sku for one in free) as batch:
            results = [delivery.take(batch, by_id[one.id]) for one in free]
        later = {
            sku_key(one.change.sku): (one.id, fields_taken(one.change, saved))
            for one, saved in zip(free, results, strict=True)
        }
        overtake_waiting(job.tenant, first.cause.job_id, later)

        fetch_later(
            job.tenant, first.cause, zip((one.change for one in free), results, strict=True)
        )
        _update_receipt(catalog, first, results)
        job.count(counts_of(results))
        job.report(problem for saved in results for problem in saved.problems)
        job.save_checkpoint(True)


def _update_receipt(catalog: Catalog, first: _Waiting, results: list[Saved]) -> None:
    updates = [
        replace(
            update_of(first.cause.job_id, saved),
            ends_wait=True,
            is_unreported=first.source == LOGIDAV and gets_no_answer(saved, catalog.completeness),
        )
        for saved in results
        if first.cause.job_id
    ]
    update_rows(catalog.tenant, updates)


def _nudged(tenant: Tenant) -> Iterator[list[_Waiting]]:
    query = select(waiting).filter_by(tenant=tenant.name).where(NUDGED)
    query = query.order_by(waiting.c.id).limit(BATCH)
    last = 0
    while True:
        with tenant.database.read() as connection:
            rows = connection.execute(query.where(waiting.c.id > last)).all()
        if not rows:
            return

        # Read after the rows: a later mapping or structure nudges them again.
        catalog, keys = Catalog(tenant), [row.sku_key for row in rows]
        translator_of = cache(partial(Translator, tenant, structure=catalog.structure))
        queues = _queues(tenant, keys)
        with catalog.batch(keys, dry_run=True) as batch:
            yield [_translated(row, translator_of, batch, queues[row.sku_key]) for row in rows]
        last = rows[-1].id


def _queues(tenant: Tenant, keys: list[str]) -> dict[str, list[Row[Any]]]:
    """Return by `sku_key` all changes that wait, the oldest first."""
    query = select(waiting).filter_by(tenant=tenant.name).where(waiting.c.sku_key.in_(keys))
    queues = defaultdict(list)
    with tenant.database.read() as connection:
        for row in connection.execute(query.order_by(waiting.c.id)):
            queues[row.sku_key].append(row)
    return queues


def _translated(
    row: Row[Any], translator_of: Callable[[str], Translator], batch: Batch, queue: list[Row[Any]]
) -> _Waiting:
    given, cause = from_json(row.change, ProductChange), from_json(row.cause, Cause)
    key, arrived_at = sku_key(given.sku), cause.arrived_at or row.at
    product, done = batch.products.get(key), from_json(row.done or "[]", list[str])

    overtaken = set(done)
    if product and not product.deleted:
        # A list that a person has edited since is still offered, as a suggestion.
        edited = [name for name, at in product.notes.edited.items() if at > arrived_at]
        overtaken.update(given.new_only, (name for name in edited if "." not in name))
        overtaken |= batch.memories.named_after(key, arrived_at)
    corrections = {} if batch.present(key) else _named_later(row, translator_of, queue)
    translated = translator_of(row.source).translate(given, {*overtaken, *corrections})

    deleted_at = product and product.deleted and product.notes.deleted_at
    is_void = bool(deleted_at and deleted_at > arrived_at)
    is_first = not queue or row.id <= queue[0].id
    is_behind = batch.present(key) is None and not is_first and not translated.unknown
    is_blocked = not is_void and (bool(translated.unknown) or is_behind)
    change = without(translated.change, done)
    if corrections:
        change = with_fields(change, flatten(change) | corrections)
    return _Waiting(
        row.id, row.nudges, row.source, cause, arrived_at, change, translated.unknown, is_blocked
    )


def _named_later(
    row: Row[Any], translator_of: Callable[[str], Translator], queue: list[Row[Any]]
) -> Fields:
    """Lines that wait only for a product to be created may correct what holds that up."""
    given = from_json(row.change, ProductChange) if queue[1:] else None
    fields: Fields = {}
    for later in (one for one in queue if one.id > row.id):
        translated = translator_of(later.source).translate(from_json(later.change, ProductChange))
        if not translated.unknown:
            fields |= flatten(for_existing(translated.change))
    unknown = translator_of(row.source).translate(given).incomplete if given and fields else ()
    return {field: value for field, value in fields.items() if field in unknown}


def _still_as_read(connection: Connection, tenant: Tenant, read: list[_Waiting]) -> list[_Waiting]:
    """Leave out those nudged meanwhile. That has woken the scan again."""
    lock_catalog(connection, tenant)
    query = select(waiting.c.id, waiting.c.nudges).where(waiting.c.id.in_([o.id for o in read]))
    current = {tuple(row) for row in connection.execute(query)}
    return [one for one in read if (one.id, one.nudges) in current]
