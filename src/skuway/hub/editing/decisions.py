"""Listing the values that wait for a person, and writing or dropping them."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import ColumnElement, func, select

from skuway.hub.catalog.batch import Batch, Sending
from skuway.hub.catalog.records import Proposal, Saved
from skuway.hub.catalog.revision import compare
from skuway.hub.catalog.rows import get_products
from skuway.hub.catalog.structure import current_structure
from skuway.hub.catalog.tables import proposals
from skuway.hub.catalog.writing import Catalog
from skuway.hub.follow.catching_up import refresh_if_possible
from skuway.hub.receipts.recording import update_of, update_rows
from skuway.product.change import ADMIN, ProductChange, Value, sku_key
from skuway.product.encoding import from_json
from skuway.product.fields import FieldChange, flatten
from skuway.product.outcome import Result
from skuway.product.problem import Origin, Problem
from skuway.product.wording import Wording
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.tables import now

_BATCH = 250


class Chosen(Struct, frozen=True):
    """Each part narrows it; without any, it is all suggestions, or all held values."""

    is_held: bool
    ids: list[int] | None = None
    skus: list[str] | None = None
    source: str | None = None
    job_id: int | None = None
    up_to: int | None = None
    """The last id that a person has seen, so that no later value is decided unseen."""


class WaitingValue(Struct):
    id: int
    sku: str
    name: str
    field: str
    store: str
    current: Value
    proposed: Value
    source: str
    job_id: int | None
    origin: Origin | None
    arrived_at: datetime | None
    guard: Problem | None


class Decided(Struct):
    count: int = 0
    problems: list[Problem] = []
    """A value with a problem that is no warning could not be written, and still waits."""


def list_waiting_values(
    tenant: Tenant, chosen: Chosen, *, after: int = 0, offset: int = 0, limit: int
) -> list[WaitingValue]:
    rows = _rows(tenant, chosen, after, offset, limit)
    structure = current_structure(tenant)
    wording, products = Wording(structure), get_products(tenant, [row.sku_key for row in rows])

    listed = []
    for row in rows:
        proposal, product = from_json(row.proposal, Proposal), products[row.sku_key]
        now, field = flatten(product.document), proposal.field
        after_it = flatten(compare(structure, product, proposal.change)[1] or product.document)
        words = wording.difference(FieldChange(field, now.get(field), after_it.get(field)))
        listed.append(
            WaitingValue(
                row.id,
                product.document.sku,
                str(now.get("name") or ""),
                words.field,
                words.store or ADMIN,
                words.before,
                words.after,
                proposal.source,
                proposal.cause.job_id,
                proposal.change.origin,
                proposal.cause.arrived_at,
                proposal.guard,
            )
        )
    return listed


def count_waiting_values(tenant: Tenant, chosen: Chosen) -> int:
    query = select(func.count()).select_from(proposals).where(*_conditions(tenant, chosen))
    with tenant.database.read() as connection:
        return connection.execute(query).scalar_one()


def last_waiting_id(tenant: Tenant) -> int:
    with tenant.database.read() as connection:
        return (
            connection.scalar(select(func.max(proposals.c.id)).filter_by(tenant=tenant.name)) or 0
        )


def decide(tenant: Tenant, chosen: Chosen, who: str, *, write: bool) -> Decided:
    """An id names one value: if a later one has taken its place, that one goes on waiting."""
    catalog, decided, last = Catalog(tenant), Decided(), 0
    while listed := _rows(tenant, chosen, last, 0, _BATCH):
        keys, last = [row.sku_key for row in listed], listed[-1].id
        if write:
            refresh_if_possible(catalog, keys)

        with catalog.batch(keys) as batch:
            written = []
            for row in _rows(tenant, replace(chosen, ids=[row.id for row in listed]), 0, 0, _BATCH):
                proposal = from_json(row.proposal, Proposal)
                saved = _write(catalog, batch, proposal, who) if write else None
                decided.problems += saved.problems if saved else []
                if saved is None or saved.result is not Result.REFUSED:
                    batch.proposals.drop(row.sku_key, proposal.field)
                    decided.count += 1
                    if saved and proposal.cause.job_id:
                        update = update_of(proposal.cause.job_id, saved)
                        written.append(replace(update, solved=proposal.guard))
            update_rows(tenant, written)
    return decided


def _write(catalog: Catalog, batch: Batch, proposal: Proposal, who: str) -> Saved:
    """The version belongs to the file's job, so that undoing the file takes it back too."""
    change = catalog.validated(batch, replace(proposal.change, must_exist=True))
    if not isinstance(change, ProductChange):
        return change
    cause = replace(proposal.cause, who=who, arrived_at=now())
    return batch.apply(change, cause, Sending())


def _rows(tenant: Tenant, chosen: Chosen, after: int, offset: int, limit: int) -> list[Any]:
    query = select(proposals).where(*_conditions(tenant, chosen), proposals.c.id > after)
    with tenant.database.read() as connection:
        return list(connection.execute(query.order_by(proposals.c.id).offset(offset).limit(limit)))


def _conditions(tenant: Tenant, chosen: Chosen) -> Iterator[ColumnElement[bool]]:
    yield proposals.c.tenant == tenant.name
    yield proposals.c.is_held == chosen.is_held
    if chosen.ids is not None:
        yield proposals.c.id.in_(chosen.ids)
    if chosen.skus is not None:
        yield proposals.c.sku_key.in_([sku_key(sku) for sku in chosen.skus])
    if chosen.source is not None:
        yield proposals.c.source == chosen.source
    if chosen.job_id is not None:
        yield proposals.c.job_id == chosen.job_id
    if chosen.up_to is not None:
        yield proposals.c.id <= chosen.up_to
