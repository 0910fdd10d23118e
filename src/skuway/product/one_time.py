"""Effects that must happen once, although a product is published whole each time.

The shop sells between two publications, so stock is written only for the change that set
it. Likewise a product that was deleted and made again is emptied only once. Each such
effect is marked with the version that asked for it. The hub sends it with every line until
the shop confirms that version or a later one, and the shop side skips the effects of
versions that it has applied. So a line that is refused, lost or overtaken loses nothing.
"""

from typing import TypeAlias

from msgspec.structs import replace

from skuway.product.change import Action, Members, ProductChange

OneTime: TypeAlias = dict[str, int]
"""Versions by effect: `stock.<column>`, `source.<code>`, ALL_SOURCES or REPLACE."""

REPLACE = "replace"
ALL_SOURCES = "sources"


def stock_effects(change: ProductChange) -> list[str]:
    effects = [f"stock.{column}" for column in change.stock]
    if sources := change.sources:
        effects += [f"source.{item.source}" for item in (*sources.put, *sources.remove)]
        if sources.exact:
            effects.append(ALL_SOURCES)
    return effects


def still_due(once: OneTime, applied_version: int) -> OneTime:
    return {effect: version for effect, version in once.items() if version > applied_version}


def with_only(product: ProductChange, once: OneTime) -> ProductChange:
    """Return the product with these one-time effects, and no others."""
    if product.action is Action.DELETE or not (once or product.stock or product.sources):
        return product

    sources = None
    if product.sources:
        put = [item for item in product.sources.put if f"source.{item.source}" in once]
        gone = [item for item in product.sources.remove if f"source.{item.source}" in once]
        exact = product.sources.exact and ALL_SOURCES in once
        sources = Members(put, gone, exact) if put or gone or exact else None

    return replace(
        product,
        action=Action.REPLACE if REPLACE in once else Action.UPSERT,
        stock={name: value for name, value in product.stock.items() if f"stock.{name}" in once},
        sources=sources,
    )
