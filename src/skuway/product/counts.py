"""A count is written at most once: a second write would bring back what was sold in between."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Protocol, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from skuway.product.change import ProductChange
from skuway.product.message import Message
from skuway.product.problem import Problem

Quantities: TypeAlias = dict[str, Decimal]
"""By source code, and under STOCK_ITEM the stock item's."""

STOCK_ITEM = ""

STOCK_MOVED = Problem(
    "stock_moved",
    Message("The shop's stock may have moved since this count, so the count was left out."),
    Message("Send a new count."),
    "qty",
    warning=True,
)
OUTDATED = Problem(
    "older_than_shop",
    Message(
        "This change comes from a restored backup, and the product has changed in the shop since."
    ),
    Message("Send it again if it is still wanted."),
)


class FirstTry(Struct, omit_defaults=True):
    """What the shop held when a count was first about to be written."""

    quantities: Quantities | None
    """None where the product did not exist, or where nobody knows."""
    updated_at: str | None = None
    """The product's, if the try changed it. A commit would have moved it."""


class CountJournal(Protocol):
    def first_tries(self, changes: Sequence[ProductChange]) -> list[FirstTry | None]:
        """Return for each change the try of an earlier run, if there was one."""

    def record(self, tries: Sequence[tuple[ProductChange, FirstTry]]) -> None:
        """Keep these durably, before the shop's transaction commits."""


def quantities_of(product: ProductChange) -> Quantities:
    sources = product.sources.put if product.sources else []
    found = {item.source: item.quantity for item in sources if item.quantity is not None}
    if (quantity := product.stock.get("qty")) is not None:
        found[STOCK_ITEM] = Decimal(str(quantity))
    return found


def as_plain_count(change: ProductChange) -> ProductChange:
    """Leave out the flags that an empty stock sets by itself.

    Named, they would count as a person's decision, and no quantity would bring the product back.
    """
    stock, sources = change.stock, change.sources
    if "qty" in stock and not stock.get("is_in_stock") and Decimal(str(stock["qty"] or 0)) <= 0:
        stock = {name: value for name, value in stock.items() if name != "is_in_stock"}
    if sources:
        put = [
            replace(one, in_stock=None) if not one.in_stock and (one.quantity or 0) <= 0 else one
            for one in sources.put
        ]
        sources = replace(sources, put=put)
    return replace(change, stock=stock, sources=sources)
