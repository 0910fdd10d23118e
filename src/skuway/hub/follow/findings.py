"""Drift: what others have changed in the shop, listed until someone settles it."""

from collections.abc import Collection, Iterator
from datetime import datetime
from enum import StrEnum
from itertools import groupby
from typing import Any, TypeVar

from msgspec import Struct
from sqlalchemy import ColumnElement, Select, delete, func, select

from skuway.hub.catalog.rows import BATCH, batches
from skuway.hub.catalog.tables import findings
from skuway.product.change import ProductChange, sku_key
from skuway.product.encoding import from_json
from skuway.runtime.storage.installation import Tenant

Query = TypeVar("Query", bound="Select[*tuple[Any, ...]]")


class DriftKind(StrEnum):
    DIFFERS = "differs"
    MISSING_IN_SHOP = "missing_in_shop"
    MISSING_IN_HUB = "missing_in_hub"
    """Others created it."""
    STRANDED = "stranded"
    """It has stock, and Magento's stock status still says that it has none."""


class FieldDrift(Struct):
    field: str
    ours: Any
    """The earlier value, with names in place of ids. Of a list, the members that differ."""
    theirs: Any


class Drift(Struct):
    sku: str
    kind: DriftKind
    fields: list[FieldDrift] = []


class DriftSelection(Struct, frozen=True, omit_defaults=True):
    """Filters on the list of drift. Without any, all of it is selected."""

    skus: list[str] | None = None
    fields: list[str] | None = None
    kind: DriftKind | None = None
    found_by: datetime | None = None


def forget(tenant: Tenant, keys: Collection[str], selection: DriftSelection) -> None:
    """Delete the selected drift of these products, given by `sku_key`."""
    with tenant.database.write() as connection:
        for some in batches(keys):
            theirs = delete(findings).where(findings.c.sku_key.in_(some))
            connection.execute(theirs.where(*_conditions(tenant, selection)))


def forget_all(tenant: Tenant) -> None:
    settled = delete(findings).filter_by(tenant=tenant.name)
    with tenant.database.write() as connection:
        connection.execute(settled.where(findings.c.kind != DriftKind.STRANDED.value))


def changes_back(
    tenant: Tenant, keys: Collection[str], selection: DriftSelection
) -> dict[str, list[ProductChange]]:
    """Return by `sku_key` the changes that undo the selected drift."""
    query = _selected(select(findings.c.sku_key, findings.c.earlier), tenant, selection)
    query = query.where(findings.c.sku_key.in_(keys), findings.c.earlier.is_not(None))
    found: dict[str, list[ProductChange]] = {}
    with tenant.database.read() as connection:
        for key, earlier in connection.execute(query):
            found.setdefault(key, []).append(from_json(earlier, ProductChange))
    return found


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
    return query.where(*_conditions(tenant, selection))


def _conditions(tenant: Tenant, selection: DriftSelection) -> Iterator[ColumnElement[bool]]:
    yield findings.c.tenant == tenant.name
    if selection.skus is not None:
        yield findings.c.sku_key.in_(list(map(sku_key, selection.skus)))
    if selection.fields is not None:
        yield findings.c.field.in_(selection.fields)
    if selection.kind is not None:
        yield findings.c.kind == selection.kind.value
    if selection.found_by is not None:
        yield findings.c.found_at.is_(None) | (findings.c.found_at <= selection.found_by)
