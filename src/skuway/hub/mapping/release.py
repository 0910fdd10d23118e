"""Letting waiting changes go on once all their terms are known, never over newer data."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import Connection, Row, delete, select, update

from skuway.hub.catalog.conflicts import Basis
from skuway.hub.catalog.fields import flatten, unflatten
from skuway.hub.catalog.records import Cause
from skuway.hub.catalog.rows import BATCH, lock_catalog
from skuway.hub.catalog.tables import NUDGED, waiting
from skuway.hub.catalog.waiting import RELEASE_SCAN
from skuway.hub.catalog.writing import Catalog
from skuway.hub.late_images import fetch_later
from skuway.hub.mapping.parking import note_blocks
from skuway.hub.mapping.terms import Term
from skuway.hub.mapping.translation import Translator
from skuway.hub.structure import current_structure
from skuway.product.change import Action, Members, ProductChange, sku_key
from skuway.product.encoding import from_json
from skuway.product.folding import fold_members
from skuway.runtime.installation import Tenant
from skuway.runtime.jobs.job import Job
from skuway.runtime.jobs.kinds import job_kind
from skuway.runtime.jobs.scans import scan
from skuway.runtime.jobs.tables import jobs


class _Waiting(Struct):
    id: int
    nudges: int
    source: str
    cause: Cause
    change: ProductChange
    """In the shop's terms."""
    unknown: list[Term]
    newer: ProductChange | None

    @property
    def is_void(self) -> bool:
        """The product has been deleted or replaced since."""
        return self.newer is not None and self.newer.action is not Action.UPSERT

    @property
    def is_blocked(self) -> bool:
        return bool(self.unknown) and not self.is_void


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
        release.enqueue(tenant, Release(), title="Release mapped products", merge=True)


@job_kind("release", Release, lane="release")
def release(job: Job, _: Release) -> None:
    for batch in _nudged(job.tenant):
        catalog = Catalog(job.tenant)
        free = [one for one in batch if not one.is_blocked]
        # Versions name the job and file that the change came with, so that undo finds them.
        for cause, same_file in groupby(free, key=lambda one: one.cause):
            _release(job, catalog, cause, list(same_file))


def _release(job: Job, catalog: Catalog, cause: Cause, free: list[_Waiting]) -> None:
    checked = catalog.check(one.change for one in free)
    by_id = {one.id: change for one, change in zip(free, checked, strict=True)}

    with job.write() as connection:
        free = _still_as_read(connection, job.tenant, free)
        connection.execute(delete(waiting).where(waiting.c.id.in_([one.id for one in free])))

        due = [one for one in free if not one.is_void]
        changes = [_under(by_id[one.id], one.newer) for one in due]
        # `newer` lacks what people changed while the file was queued or held.
        came = connection.scalar(select(jobs.c.created_at).filter_by(id=cause.job_id))
        merged = {sku_key(one.change.sku): flatten(one.newer) for one in due if one.newer}
        basis = Basis(edits_until=came, merged=merged, writes_the_rest=True)
        results = catalog.write(changes, cause, basis=basis, older_than=[one.id for one in due])
        fetch_later(job.tenant, cause, zip((one.change for one in due), results, strict=True))

        job.count(Counter(saved.result for saved in results))
        job.report(problem for saved in results for problem in saved.problems)
        job.save_checkpoint(True)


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
        structure = current_structure(tenant)
        sources = {row.source for row in rows}
        translators = {source: Translator(tenant, source, structure) for source in sources}
        yield [_translated(row, translators[row.source]) for row in rows]
        last = rows[-1].id


def _translated(row: Row[Any], translator: Translator) -> _Waiting:
    newer = from_json(row.newer, ProductChange) if row.newer else None
    fields = flatten(newer) if newer else {}
    overtaken = {field for field, value in fields.items() if not _is_partial(value)}

    translated = translator.translate(from_json(row.change, ProductChange), overtaken)
    cause = from_json(row.cause, Cause)
    return _Waiting(
        row.id, row.nudges, row.source, cause, translated.change, translated.unknown, newer
    )


def _still_as_read(connection: Connection, tenant: Tenant, read: list[_Waiting]) -> list[_Waiting]:
    """Leave out those nudged meanwhile. That has woken the scan again."""
    lock_catalog(connection, tenant)
    query = select(waiting.c.id, waiting.c.nudges).where(waiting.c.id.in_([o.id for o in read]))
    current = {tuple(row) for row in connection.execute(query)}
    return [one for one in read if (one.id, one.nudges) in current]


def _under(change: ProductChange, newer: ProductChange | None) -> ProductChange:
    """Return what is left of a change once the newer data has had its say."""
    if newer is None:
        return change

    said, fields = flatten(newer), {}
    for field, value in flatten(change).items():
        if field not in said:
            fields[field] = value
        elif _is_partial(said[field]):
            fields[field] = fold_members(value, said[field])
    return replace(unflatten(change.sku, fields), origin=change.origin, problems=change.problems)


def _is_partial(value: object) -> bool:
    return isinstance(value, Members) and not value.exact
