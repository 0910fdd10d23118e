"""Finding the fields of a change that someone else has changed in the meantime."""

from collections.abc import Mapping

from msgspec import Struct

from skuway.hub.catalog.history import versions_of
from skuway.hub.catalog.records import Conflict, Kind, Product, Saved, Version
from skuway.hub.catalog.tables import versions
from skuway.product.change import ProductChange
from skuway.product.message import Message
from skuway.product.outcome import Result
from skuway.product.problem import Problem
from skuway.runtime.storage.installation import Tenant


class Basis(Struct, frozen=True):
    """The versions that an edit was based on. A field changed since then is a conflict."""

    versions: Mapping[str, int] = {}
    """By `sku_key`. 0 means that the product did not exist."""
    writes_the_rest: bool = False
    """Whether the other fields are written despite a conflict. If not, it refuses the product."""


def unseen_versions(
    tenant: Tenant, basis: Basis, current: Mapping[str, Product]
) -> dict[str, dict[str, Version]]:
    """Return by `sku_key` and field the last version after the basis that changed it."""
    stale = [
        key for key, one in current.items() if basis.versions.get(key, one.version) < one.version
    ]
    oldest = min((basis.versions[key] for key in stale), default=0)
    return {
        key: {
            field: version
            for version in later
            if version.number > basis.versions[key] and version.cause.kind is not Kind.NOT_TAKEN
            for field in (*version.before, *version.after)
        }
        for key, later in versions_of(tenant, stale, versions.c.version > oldest).items()
    }


def conflicts_of(saved: Saved, unseen: Mapping[str, Version]) -> list[Conflict]:
    """Two changes that set a field to the same value do not conflict."""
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
        Message(
            "%(who)s changed this on %(at)s UTC, and that was kept.",
            who=conflict.who,
            at=f"{conflict.at:%Y-%m-%d at %H:%M}",
        ),
        Message("Make the change again to overwrite it."),
        conflict.field,
        change.sku,
        change.origin,
        warning,
    )
