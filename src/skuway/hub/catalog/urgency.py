"""Which changes reach the shop ahead of a large load that was published before them."""

from skuway.hub.catalog.records import Product
from skuway.product.change import Action, ProductChange
from skuway.product.fields import flatten, split_field
from skuway.product.references import referenced_keys

MOST_URGENT_LINES = 10_000
"""The rest of a delivery is itself a large load."""

PRICE_CODES = ("price", "special_price", "cost")
_STOCK = ("stock.", "product.sources")


def is_price_or_stock(change: ProductChange) -> bool:
    fields = (split_field(field)[0] for field in flatten(change))
    return all(one in PRICE_CODES or one.startswith(_STOCK) for one in fields)


def may_overtake(product: Product) -> bool:
    """Its line carries all its pending changes, so none may depend on another product's line."""
    return product.in_shop is not None and all(
        change.action is Action.UPSERT
        and not (change.new_sku or referenced_keys(change))
        and not any("url_key" in values for values in change.values.values())
        for change in (pending.change for pending in product.pending_changes)
    )
