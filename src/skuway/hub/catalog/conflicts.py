"""Finding the fields of a change that someone else has changed in the meantime."""

from collections.abc import Container, Mapping
from datetime import datetime

from msgspec import Struct

from skuway.hub.catalog.history import versions_of
from skuway.hub.catalog.records import Conflict, Kind, Product, Saved, Version
from skuway.hub.catalog.tables import versions
from skuway.product.change import ProductChange
from skuway.product.outcome import Result
from skuway.product.problem import Problem
from skuway.runtime.installation import Tenant

_BY_HAND = (Kind.EDIT, Kind.BULK_ACTION, Kind.RESTORE, Kind.DRIFT)


class Basis(Struct, frozen=True):
    """What the changes' author had seen. A field that changed after that is never overwritten."""

    versions: Mapping[str, int] = {}
    """By `sku_key`. 0 means that the product did not exist."""
    edits_until: datetime | None = None
    """For a file: when it first came. Only what people changed by hand since then counts."""
    merged: Mapping[str, Container[str]] = {}
    """By `sku_key`, the fields in which the change already allows for later ones."""
    writes_the_rest: bool = False
    """Whether the other fields are written despite a conflict. If not, it refuses the product."""


def unseen_versions(
    tenant: Tenant, basis: Basis, current: Mapping[str, Product]
) -> dict[str, dict[str, Version]]:
    """By `sku_key` and field, the last version that changed it behind the author's back."""
    if basis.edits_until:
        found = versions_of(tenant, current, versions.c.at > basis.edits_until)
    else:
        stale = [
            key
            for key, one in current.items()
            if basis.versions.get(key, one.version) < one.version
        ]
        oldest = min((basis.versions[key] for key in stale), default=0)
        found = versions_of(tenant, stale, versions.c.version > oldest)

    unseen = {}
    for key, later in found.items():
        last = {
            field: version
            for version in later
            if version.number > basis.versions.get(key, 0)
            for field in (*version.before, *version.after)
            if field not in basis.merged.get(key, ())
        }
        if basis.edits_until:
            last = {field: one for field, one in last.items() if one.cause.kind in _BY_HAND}
        unseen[key] = last
    return unseen


def conflicts_of(saved: Saved, unseen: Mapping[str, Version]) -> list[Conflict]:
    """A change that agrees with the other one is no conflict."""
    return [
        Conflict(change.field, change.before, change.after, theirs.cause.who, theirs.at)
        for change in saved.changes
        if (theirs := unseen.get(change.field))
    ]


def can_write_the_rest(saved: Saved, basis: Basis) -> bool:
    """A product is deleted, or brought back, only as a whole."""
    return basis.writes_the_rest and saved.result is Result.UPDATED


def conflict_problem(conflict: Conflict, change: ProductChange, *, warning: bool) -> Problem:
    return Problem(
        "conflict",
        f"{conflict.who} changed this on {conflict.at:%Y-%m-%d at %H:%M} UTC, and that was kept.",
        "Make the change again to overwrite it.",
        conflict.field,
        change.sku,
        change.origin,
        warning,
    )
