"""Several suppliers of one product: what each offers, and what that makes of stock and prices."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from decimal import Decimal
from typing import Any

from msgspec import Struct

from skuway.hub.catalog.source_memory import Memory
from skuway.hub.intake.suppliers.rules import HIGHEST_PRIORITY, Missing, Write
from skuway.hub.intake.suppliers.store import Supplier
from skuway.product.change import DEFAULT_SOURCE, Members, SourceItem
from skuway.product.fields import Fields, split_field

QUANTITY, IN_STOCK, SOURCES = "stock.qty", "stock.is_in_stock", "product.sources"

_SALE = ("special_price", "special_from_date", "special_to_date")
_PRICES = ("price", "cost", *_SALE)


class Offer(Struct):
    """What a supplier last said of a product's stock and prices."""

    supplier: str
    priority: int | None
    source: str
    """The inventory source that its stock goes to."""
    quantity: Decimal | None
    says_in_stock: bool | None
    prices: Fields
    arrived_at: datetime
    missing_since: datetime | None
    is_withdrawn: bool
    """It is missing, and the supplier's missing products are not kept."""

    @property
    def in_stock(self) -> bool | None:
        """None where the supplier says nothing of stock."""
        if self.is_withdrawn or self.says_in_stock is False:
            return False
        return self.says_in_stock if self.quantity is None else self.quantity > 0


def offers_of(memories: Mapping[str, Memory], suppliers: Mapping[str, Supplier]) -> list[Offer]:
    """Return the best first: in stock before out of stock, then by priority, then by name."""
    offers = [_offer(suppliers[name], one) for name, one in memories.items() if name in suppliers]
    return sorted(offers, key=_rank)


def is_price(field: str) -> bool:
    return split_field(field)[0] in _PRICES


def winners(offers: list[Offer]) -> dict[str, Offer]:
    """By field, the first offer that gives it. A sale goes with the price that it reduces."""
    won: dict[str, Offer] = {}
    for offer in offers:
        for field in offer.prices:
            won.setdefault(field, offer)
    for field, offer in won.items():
        if split_field(field)[0] in _SALE and "price" in offer.prices:
            won[field] = won["price"]
    return won


def summed_counts(offers: Iterable[Offer], source: str, *, in_source_item: bool) -> Fields:
    """Return the stock of one inventory source, from all the offers that go to it."""
    here = [one for one in offers if one.source == source and one.in_stock is not None]
    quantities = [
        one.quantity if one.in_stock else Decimal(0) for one in here if one.quantity is not None
    ]
    quantity = sum(quantities, Decimal(0)) if quantities else None
    # Unless a supplier says so, the quantity decides, and a person's "out of stock" stays.
    has_it = any(one.in_stock for one in here)
    is_said = any(not has_it if one.is_withdrawn else one.says_in_stock is not None for one in here)
    in_stock = has_it if is_said else None

    if in_source_item:
        return {SOURCES: Members([SourceItem(source, quantity, in_stock)])} if here else {}
    counts = {QUANTITY: quantity, IN_STOCK: None if in_stock is None else int(in_stock)}
    return {field: value for field, value in counts.items() if value is not None}


def _rank(offer: Offer) -> tuple[bool, bool, int, str]:
    priority = HIGHEST_PRIORITY + 1 if offer.priority is None else offer.priority
    return offer.is_withdrawn, offer.in_stock is False, priority, offer.supplier


def _offer(supplier: Supplier, memory: Memory) -> Offer:
    rules, source = supplier.rules, supplier.layout.stock_source
    said = {
        field: value
        for field, value in memory.fields.items()
        if rules.write_of(field) is not Write.NEW_ONLY
    }

    quantity: Any = said.get(QUANTITY)
    # An availability that later deliveries have not repeated gives way to their quantity.
    is_outdated = IN_STOCK in memory.earlier and QUANTITY in memory.latest_fields
    flag = None if is_outdated else said.get(IN_STOCK)
    if source:
        items = said[SOURCES].put if SOURCES in said else []
        item = next((one for one in items if one.source == source), SourceItem(source))
        quantity, flag = item.quantity, item.in_stock

    return Offer(
        supplier.name,
        rules.priority,
        source or DEFAULT_SOURCE,
        None if quantity is None else Decimal(str(quantity)),
        None if flag is None else bool(flag),
        {field: value for field, value in said.items() if is_price(field)},
        memory.arrived_at,
        memory.missing_since,
        memory.missing_since is not None and rules.missing is not Missing.KEEP,
    )
