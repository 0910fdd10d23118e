"""Prices and dates that are valid one by one, but make no sense together. These are warnings."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from skuway.product.message import Message
from skuway.product.structure import Structure
from skuway.product.validation.candidate import Candidate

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
        self._store_ids = [store.id for store in structure.stores]
        self._pairs = [
            (attributes[low], attributes[high])
            for low, high in ORDERED_PAIRS
            if low in attributes and high in attributes
        ]
        self._lower_places = {(low.id, id_) for low, _ in self._pairs for id_ in self._store_ids}
        self._price_places = {
            (attributes[code].id, store_id): code
            for code in ORDERED_PAIRS[0]
            for store_id in self._store_ids
            if code in attributes
        }

    def check(self, product: Candidate) -> None:
        if product.type_id == "configurable":
            self._check_parent(product)
        lower = self._lower_places
        if product.values.keys().isdisjoint(lower) and product.stored.keys().isdisjoint(lower):
            return

        for low, high in self._pairs:
            # A bundle's special price is a percentage, and a parent's is not used.
            if low.code == "special_price" and product.type_id in ("bundle", "configurable"):
                continue
            for first, second in self._out_of_order(product, low.id, high.id):
                if low.code == "special_price":
                    cause = Message(
                        "The special price %(first)s is above the price %(second)s.",
                        first=_plain(first),
                        second=_plain(second),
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

    def _out_of_order(self, product: Candidate, low: int, high: int) -> Iterator[tuple[Any, Any]]:
        """Yield the pairs that this change puts out of order, in any store view."""

        def in_view(values: Any, attribute_id: int, store_id: int) -> Any:
            own = values((attribute_id, store_id))
            return values((attribute_id, 0)) if own is None else own

        seen = set()
        for store_id in self._store_ids:
            before = tuple(in_view(product.stored.get, id_, store_id) for id_ in (low, high))
            after = tuple(in_view(product.value, id_, store_id) for id_ in (low, high))
            if after != before and None not in after and after not in seen:
                seen.add(after)
                first, second = after
                if first[:10] > second[:10] if isinstance(first, str) else first > second:
                    yield first, second

    def _check_parent(self, product: Candidate) -> None:
        for place, code in self._price_places.items():
            price = product.values.get(place)
            if price and price != product.stored.get(place):
                cause = Message(
                    "Shoppers pay the price of the variant, never that of a configurable product."
                )
                product.warn("price_on_parent", code, cause, Message("Give it to the variants."))


def _plain(amount: Decimal | int) -> str:
    return f"{Decimal(amount).normalize():f}"
