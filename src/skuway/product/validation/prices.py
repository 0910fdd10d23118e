"""Prices and dates that are valid one by one, but make no sense together. These are warnings."""

from collections.abc import Callable
from typing import Any

from skuway.product.message import Message
from skuway.product.structure import Structure
from skuway.product.validation.candidate import Candidate
from skuway.product.validation.places import Place, Stored
from skuway.product.values import shown_number

ORDERED_PAIRS = (
    ("special_price", "price"),
    ("special_from_date", "special_to_date"),
    ("news_from_date", "news_to_date"),
    ("custom_design_from", "custom_design_to"),
)
"""In each, the first value should not be above the second."""


class PriceWarnings:
    def __init__(self, structure: Structure) -> None:
        attributes = structure.attributes
        store_ids = [store.id for store in structure.stores]
        self._pairs = [
            (attributes[low], attributes[high])
            for low, high in ORDERED_PAIRS
            if low in attributes and high in attributes
        ]
        self._places = {(one.id, id_) for pair in self._pairs for one in pair for id_ in store_ids}
        self._view_places = {place for place in self._places if place[1]}
        self._store_ids = store_ids
        self._price_places = {
            (attributes[code].id, store_id): code
            for code in ORDERED_PAIRS[0]
            for store_id in store_ids
            if code in attributes
        }

    def check(self, product: Candidate) -> None:
        if product.type_id == "configurable":
            self._check_parent(product)
        if product.values.keys().isdisjoint(self._places):
            return

        views = self._view_places
        has_views = not (views.isdisjoint(product.values) and views.isdisjoint(product.stored))
        store_ids = self._store_ids if has_views else [0]
        named = {place[0] for place in product.values}
        for low, high in self._pairs:
            if low.id not in named and high.id not in named:
                continue
            # A bundle's special price is a percentage, and a parent's is not used.
            if low.code == "special_price" and product.type_id in ("bundle", "configurable"):
                continue
            for first, second in _out_of_order(product, low.id, high.id, store_ids):
                if low.code == "special_price":
                    cause = Message(
                        "The special price %(first)s is above the price %(second)s.",
                        first=shown_number(first),
                        second=shown_number(second),
                    )
                    remedy = Message("Shoppers pay the lower. Check both.")
                    product.warn("special_price_above_price", low.code, cause, remedy)
                else:
                    cause = Message(
                        "The end date %(second)s is before the start date %(first)s.",
                        second=second[:10],
                        first=first[:10],
                    )
                    product.warn("dates_out_of_order", high.code, cause, Message("Check both."))

    def _check_parent(self, product: Candidate) -> None:
        for place, code in self._price_places.items():
            price = product.values.get(place)
            if price and price != product.stored.get(place):
                cause = Message(
                    "Shoppers pay the price of the variant, never that of a configurable product."
                )
                product.warn("price_on_parent", code, cause, Message("Give it to the variants."))


def _out_of_order(
    product: Candidate, low: int, high: int, store_ids: list[int]
) -> list[tuple[Any, Any]]:
    """Return the pairs that this change puts out of order, in any of these store views."""
    found = []
    for store_id in store_ids:
        first, second = after = _in_view(product.value, low, high, store_id)
        if first is None or second is None or after in found:
            continue
        is_reversed = first[:10] > second[:10] if isinstance(first, str) else first > second
        if is_reversed and after != _in_view(product.stored.get, low, high, store_id):
            found.append(after)
    return found


def _in_view(
    value_at: Callable[[Place], Stored], low: int, high: int, view: int
) -> tuple[Any, Any]:
    first, second = value_at((low, view)), value_at((high, view))
    return (
        value_at((low, 0)) if first is None else first,
        value_at((high, 0)) if second is None else second,
    )
