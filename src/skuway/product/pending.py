"""A change on its way from the hub to the shop, and what such changes make of a product."""

from collections.abc import Iterable
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from skuway.product.change import ADMIN, Action, Members, ProductChange, Variant
from skuway.product.fields import Fields, without
from skuway.product.folding import fold

ENABLED = 1
DISABLED = 2

_NEEDED_BY_DEFAULT = ("name", "price")


class PendingChange(Struct, omit_defaults=True):
    """One version's change: the fields that were named, and never the hub's copy of the others."""

    version: int
    arrived_at: datetime
    change: ProductChange
    before: ProductChange | None = None
    """What the hub saw in those fields."""
    only_if_unchanged: list[str] = []
    """The fields that are written only if the shop still holds what `before` says."""
    can_create: bool = False
    """Whether it may create the product. Any other change needs the product to exist."""
    frees_stock: bool = False
    """Whether to put right Magento's stock status, which may be stuck at out of stock."""
    source: str | None = None
    """The source whose delivery it comes from."""


def after_change(product: ProductChange | None, change: ProductChange) -> ProductChange | None:
    """Return a whole product after a canonical change. None is a product that does not exist."""
    if change.action is Action.DELETE:
        return None

    if product is None:
        product = _new_product(change.sku, change)
    elif change.action is Action.REPLACE:
        afresh = _new_product(product.sku, change)
        product = replace(afresh, stock=product.stock, sources=product.sources)
    else:
        change = for_existing(change)
    return without_variant_options(fold(product, replace(change, action=Action.UPSERT)))


def after_changes(
    product: ProductChange | None, changes: Iterable[PendingChange]
) -> ProductChange | None:
    for pending in changes:
        if product or pending.can_create:
            product = after_change(product, pending.change)
    return product


def for_existing(change: ProductChange) -> ProductChange:
    """Return the change without the fields that are meant only for a new product."""
    return without(change, change.new_only) if change.new_only else change


def without_variant_options(product: ProductChange) -> ProductChange:
    """A child's options are its own values. Held on the parent too, they would go stale."""
    variants = product.variants
    if variants is None or not any(variant.options for variant in variants.put):
        return product
    children = [Variant(variant.product) for variant in variants.put]
    return replace(product, variants=replace(variants, put=children))


def _new_product(sku: str, change: ProductChange) -> ProductChange:
    """A new product is enabled. Sent for a store view only, it still needs defaults."""
    defaults: Fields = {"status": ENABLED}
    for values in change.values.values():
        for code in _NEEDED_BY_DEFAULT:
            if values.get(code) is not None:
                defaults.setdefault(code, values[code])

    product = ProductChange(sku, values={ADMIN: defaults})
    if change.websites is None and change.websites_if_new:
        product.websites = Members(change.websites_if_new, exact=True)
    return product
