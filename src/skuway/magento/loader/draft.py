"""A change that has passed every check which needs no product from the shop."""

from msgspec import Struct

from skuway.product.change import ProductChange
from skuway.product.outcome import Outcome
from skuway.product.problem import Problem
from skuway.product.validation.places import Place, SharedValue, Stored

__all__ = ["Deferred", "Draft", "Entity", "Place", "Stored"]


class Draft(Struct):
    key: str
    """The SKU's `shop_key`."""
    change: ProductChange
    """Without its values, and with ids in place of the names of sets, websites and the like."""
    values: dict[Place, Stored] = {}
    warnings: list[Problem] = []
    mentions: frozenset[str] = frozenset()
    """The keys of the SKUs that it links to or contains."""
    shared: list[SharedValue] = []
    affects_urls: bool = False
    """Whether it names anything that the product's URLs depend on."""
    url_keys: frozenset[str] = frozenset()
    """The URL keys that it may claim."""
    files: list[str | Problem] | None = None
    """For each image to put, then each to remove: its path in the shop's media, or why none."""
    partial_outcome: Outcome | None = None
    """What became of the rest of the change, when only its links are left to write."""
    new_key: str | None = None
    """The key of the SKU that it renames the product to."""


class Deferred(Struct):
    """A draft that a later change in the same run may make possible."""

    draft: Draft
    blockers: frozenset[str]
    """The keys of the SKUs that it waits for."""


class Entity(Struct, frozen=True):
    """A row of the product table."""

    id: int
    sku: str
    type_id: str
    set_id: int
