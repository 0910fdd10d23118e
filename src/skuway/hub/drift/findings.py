"""What the last look for drift found."""

from collections.abc import Collection, Iterator
from enum import StrEnum
from itertools import groupby
from typing import Any, TypeVar

from msgspec import Struct
from sqlalchemy import BigInteger, Column, Select, String, Table, Text, delete, func, insert, select

from skuway.hub.catalog.rows import BATCH, batches, json_text
from skuway.product.change import sku_key
from skuway.product.encoding import from_json
from skuway.runtime.installation import Tenant
from skuway.runtime.tables import metadata

Query = TypeVar("Query", bound="Select[*tuple[Any, ...]]")

# A row for each field that differs, or one without a field for a missing product.
findings = Table(
    "drift_finding",
    metadata,
    Column("tenant", String, primary_key=True),
    Column("sku_key", String, primary_key=True),
    Column("field", String, primary_key=True),
    Column("sku", String, nullable=False),
    Column("kind", String, nullable=False),
    Column("ours", Text, nullable=False),
    Column("theirs", Text, nullable=False),
    Column("job_id", BigInteger, nullable=False),
)


class DriftKind(StrEnum):
    DIFFERS = "differs"
    MISSING_IN_SHOP = "missing_in_shop"
    MISSING_IN_HUB = "missing_in_hub"


class FieldDrift(Struct):
    field: str
    ours: Any
    """The hub's value, with names in place of ids. Of a list, the members that differ."""
    theirs: Any


class Drift(Struct):
    sku: str
    kind: DriftKind
    fields: list[FieldDrift] = []


class DriftSelection(Struct, frozen=True, omit_defaults=True):
    """Each part narrows it; without any, it is all that was found."""

    skus: list[str] | None = None
    fields: list[str] | None = None
    kind: DriftKind | None = None


def replace_findings(
    tenant: Tenant, job_id: int, looked_at: Collection[str], found: list[Drift]
) -> None:
    """Put `found` in place of what was known of the products `looked_at`, given by `sku_key`."""
    rows = [
        {
            "sku_key": sku_key(drift.sku),
            "sku": drift.sku,
            "kind": drift.kind.value,
            "field": one.field,
            "ours": json_text(one.ours),
            "theirs": json_text(one.theirs),
        }
        for drift in found
        for one in drift.fields or [FieldDrift("", None, None)]
    ]
    with tenant.database.write() as connection:
        forget(tenant, {*looked_at, *(row["sku_key"] for row in rows)})
        if rows:
            connection.execute(insert(findings).values(tenant=tenant.name, job_id=job_id), rows)


def forget(tenant: Tenant, keys: Collection[str]) -> None:
    ours = delete(findings).filter_by(tenant=tenant.name)
    with tenant.database.write() as connection:
        for some in batches(keys):
            connection.execute(ours.where(findings.c.sku_key.in_(some)))


def forget_older(tenant: Tenant, job_id: int) -> None:
    older = delete(findings).filter_by(tenant=tenant.name).where(findings.c.job_id != job_id)
    with tenant.database.write() as connection:
        connection.execute(older)


def list_drift(
    tenant: Tenant, selection: DriftSelection, *, after: str = "", offset: int = 0, limit: int
) -> list[Drift]:
    """Return a page of products in the order of their SKUs, starting after the SKU `after`."""
    keys = _selected(select(findings.c.sku_key), tenant, selection).distinct()
    keys = keys.where(findings.c.sku_key > sku_key(after)).order_by(findings.c.sku_key)

    with tenant.database.read() as connection:
        page = connection.scalars(keys.offset(offset).limit(limit)).all()
        query = _selected(select(findings), tenant, selection).where(findings.c.sku_key.in_(page))
        rows = connection.execute(query.order_by(findings.c.sku_key, findings.c.field)).all()

    return [
        Drift(
            sku,
            DriftKind(kind),
            [
                FieldDrift(row.field, from_json(row.ours, object), from_json(row.theirs, object))
                for row in of_product
                if row.field
            ],
        )
        for (sku, kind), of_product in groupby(rows, lambda row: (row.sku, row.kind))
    ]


def all_drift(tenant: Tenant, selection: DriftSelection, after: str = "") -> Iterator[list[Drift]]:
    while page := list_drift(tenant, selection, after=after, limit=BATCH):
        yield page
        after = page[-1].sku


def count_drift(tenant: Tenant, selection: DriftSelection) -> dict[DriftKind, int]:
    """Count products, by kind."""
    query = select(findings.c.kind, func.count(findings.c.sku_key.distinct()))
    with tenant.database.read() as connection:
        rows = connection.execute(_selected(query, tenant, selection).group_by(findings.c.kind))
        counts = dict(rows.all())
    return {kind: counts.get(kind, 0) for kind in DriftKind}


def drifting_fields(tenant: Tenant) -> dict[str, int]:
    """Count products by field, the most frequent first."""
    query = (
        select(findings.c.field, func.count())
        .where(findings.c.tenant == tenant.name, findings.c.field != "")
        .group_by(findings.c.field)
        .order_by(func.count().desc(), findings.c.field)
    )
    with tenant.database.read() as connection:
        return dict(connection.execute(query).all())


def _selected(query: Query, tenant: Tenant, selection: DriftSelection) -> Query:
    query = query.where(findings.c.tenant == tenant.name)
    if selection.skus is not None:
        query = query.where(findings.c.sku_key.in_(list(map(sku_key, selection.skus))))
    if selection.fields is not None:
        query = query.where(findings.c.field.in_(selection.fields))
    if selection.kind is not None:
        query = query.where(findings.c.kind == selection.kind.value)
    return query
