"""Setting aside the changes that name something unknown, and saying why."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace
from sqlalchemy import Connection, delete, insert

from skuway.hub.catalog.records import Cause
from skuway.hub.catalog.rows import json_text
from skuway.hub.catalog.tables import waiting
from skuway.hub.catalog.waiting import RELEASE_SCAN
from skuway.hub.intake.mapping.tables import blocks
from skuway.hub.intake.mapping.terms import Term, TermKind
from skuway.product.change import ProductChange, sku_key
from skuway.product.message import Message
from skuway.product.problem import Problem
from skuway.product.values import shown
from skuway.runtime.jobs.scans import wake_scan
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.tables import now

UNMAPPED = "unmapped"

_FIELDS = {TermKind.CATEGORY: "categories", TermKind.WEBSITE: "websites"}


class Parked(NamedTuple):
    change: ProductChange
    """In the supplier's own words."""
    unknown: list[Term]
    done: list[str]
    """The fields that went on without it."""


def park(tenant: Tenant, source: str, cause: Cause, parked: Sequence[Parked]) -> None:
    """Keep changes until they can go on. They start nudged: a mapping may have come since."""
    if not parked:
        return

    shared = {
        "tenant": tenant.name,
        "source": source,
        "job_id": cause.job_id,
        "cause": json_text(cause),
        "at": now(),
        "nudges": 1,
    }
    rows = [
        shared
        | {"sku_key": sku_key(change.sku), "change": json_text(replace(change, problems=[]))}
        | {"done": json_text(done)}
        for change, _, done in parked
    ]
    statement = insert(waiting).returning(waiting.c.id, sort_by_parameter_order=True)
    with tenant.database.write() as connection:
        ids = connection.scalars(statement, rows)
        blocked = [
            (id_, source, one.change.sku, one.unknown) for id_, one in zip(ids, parked, strict=True)
        ]
        note_blocks(connection, tenant, blocked)
        wake_scan(tenant, RELEASE_SCAN)


def note_blocks(
    connection: Connection,
    tenant: Tenant,
    blocked: Sequence[tuple[int, str, str, list[Term]]],
) -> None:
    """Record what each change waits for. Each is given by its id, source, SKU and terms."""
    ids = [waiting_id for waiting_id, *_ in blocked]
    connection.execute(delete(blocks).where(blocks.c.waiting_id.in_(ids)))
    rows = [
        {
            "tenant": tenant.name,
            "waiting_id": waiting_id,
            "sku_key": sku_key(sku),
            "source": source,
            "kind": term.kind.value,
            "attribute": term.attribute,
            "value_key": term.key,
            "value": term.value,
        }
        for waiting_id, source, sku, terms in blocked
        for term in terms
    ]
    if rows:
        connection.execute(insert(blocks), rows)


def unmapped_problem(change: ProductChange, term: Term) -> Problem:
    field = term.value if term.kind is TermKind.ATTRIBUTE else term.attribute
    return Problem(
        UNMAPPED,
        Message(
            "The shop has no %(kind)s %(value)s, so the product waits.",
            kind=Message(term.kind.replace("_", " ")),
            value=shown(term.value),
        ),
        Message("Map or create it in the list of mappings. The file need not be sent again."),
        field or _FIELDS.get(term.kind, term.kind.value),
        change.sku,
        change.origin,
    )
