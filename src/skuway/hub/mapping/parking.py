"""Setting aside the changes that name something unknown, and saying why."""

from collections.abc import Sequence

from msgspec.structs import replace
from sqlalchemy import Connection, delete, insert

from skuway.hub.catalog.records import Cause
from skuway.hub.catalog.rows import json_text
from skuway.hub.catalog.tables import waiting
from skuway.hub.catalog.waiting import RELEASE_SCAN
from skuway.hub.mapping.tables import blocks
from skuway.hub.mapping.terms import Term, TermKind
from skuway.product.change import ProductChange, sku_key
from skuway.product.problem import Problem
from skuway.product.values import shown
from skuway.runtime.installation import Tenant
from skuway.runtime.jobs.scans import wake_scan
from skuway.runtime.tables import now

UNMAPPED = "unmapped"

_FIELDS = {TermKind.CATEGORY: "categories", TermKind.WEBSITE: "websites"}


def park(
    connection: Connection,
    tenant: Tenant,
    source: str,
    cause: Cause,
    changes: Sequence[ProductChange],
) -> list[int]:
    """Keep changes, in the supplier's own words, until they can go on. Return their ids.

    They start nudged: a mapping may have been made since they were translated.
    """
    if not changes:
        return []

    shared = {
        "tenant": tenant.name,
        "source": source,
        "job_id": cause.job_id,
        "cause": json_text(cause),
        "at": now(),
        "nudges": 1,
    }
    rows = [
        shared | {"sku_key": sku_key(one.sku), "change": json_text(replace(one, problems=[]))}
        for one in changes
    ]
    statement = insert(waiting).returning(waiting.c.id, sort_by_parameter_order=True)
    wake_scan(tenant, RELEASE_SCAN)
    return list(connection.scalars(statement, rows))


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
        f"The shop has no {term.kind.replace('_', ' ')} {shown(term.value)}, so the product waits.",
        "Map or create it in the list of mappings. The file need not be sent again.",
        field or _FIELDS.get(term.kind, term.kind.value),
        change.sku,
        change.origin,
    )
