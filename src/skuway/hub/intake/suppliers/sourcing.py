"""What follows for a product from a supplier's delivering it, or no longer doing so."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from skuway.hub.catalog.batch import Batch
from skuway.hub.catalog.records import Product
from skuway.hub.intake.suppliers.offers import (
    IN_STOCK,
    QUANTITY,
    SOURCES,
    Offer,
    is_price,
    offers_of,
    summed_counts,
    winners,
)
from skuway.hub.intake.suppliers.rules import Missing
from skuway.hub.intake.suppliers.store import Supplier
from skuway.product.change import DEFAULT_SOURCE, Members, SourceItem, sku_key
from skuway.product.fields import COUNTS, Fields, split_field
from skuway.product.pending import DISABLED, ENABLED
from skuway.product.types import PARENT_TYPES


class Settled(Struct):
    named: Fields
    """The fields that count as the supplier's own, and are news only if they have changed."""
    news: Fields = {}
    """The fields that change for another reason: a new winner, or the product's return."""


class Sourcing:
    """For one delivery of one supplier. `now` is always the product's present fields."""

    def __init__(self, name: str, suppliers: Mapping[str, Supplier], arrived_at: datetime) -> None:
        self._name, self._suppliers, self._arrived_at = name, suppliers, arrived_at
        self._missing = suppliers[name].rules.missing
        self._own_source = suppliers[name].layout.stock_source
        self._source = self._own_source or DEFAULT_SOURCE

    def delivered_later(self, batch: Batch, key: str) -> set[str]:
        """Another supplier's later offer stands beside this one, and does not overtake it."""
        return {
            field
            for source, memory in batch.memories.of(key).items()
            for field in memory.named_after(self._arrived_at)
            if source == self._name
            or source not in self._suppliers
            or not (field in COUNTS or is_price(field))
        }

    def present(
        self, batch: Batch, product: Product, now: Fields, named: Fields, remembered: Fields
    ) -> Settled:
        """Remember a row, and return what to write for it."""
        key = sku_key(product.document.sku)
        earlier_winners = self._winners_so_far(batch, product)
        batch.memories.remember(key, self._name, self._arrived_at, remembered)

        since = batch.memories.of(key)[self._name].missing_since
        is_outdated = since is not None and since > self._arrived_at
        if is_outdated and self._missing is not Missing.KEEP:
            named = {one: value for one, value in named.items() if one not in (*COUNTS, "status")}
        elif since and not is_outdated:
            batch.memories.set_missing(key, self._name, None)

        outcome = Settled(named.copy())
        if earlier_winners is not None:
            offers = offers_of(batch.memories.of(key), self._suppliers)
            self._settle_prices(batch, product, offers, earlier_winners, outcome)
            own_counts = {SOURCES} if self._own_source else {QUANTITY, IN_STOCK}
            if not own_counts.isdisjoint(named) and self._others_in_source(offers):
                rest = {one: value for one, value in outcome.named.items() if one not in own_counts}
                outcome.named = rest | self._counts(offers)
        if product.notes.taken_off_sale and not is_outdated:
            self._bring_back(batch, product, now, outcome, was_missing=since is not None)
        return outcome

    def absent(self, batch: Batch, product: Product, now: Fields) -> Fields:
        """Return what to write for a product of the supplier's that the delivery lacks."""
        key = sku_key(product.document.sku)
        earlier_winners = self._winners_so_far(batch, product)
        since = batch.memories.of(key)[self._name].missing_since or self._arrived_at
        batch.memories.set_missing(key, self._name, since)

        offers, outcome = offers_of(batch.memories.of(key), self._suppliers), Settled({})
        if earlier_winners is not None:
            self._settle_prices(batch, product, offers, earlier_winners, outcome)

        is_offered = any(one.missing_since is None for one in offers)
        if self._missing is Missing.DISABLE and not is_offered:
            fields = self._disabling(product, now, since)
        else:
            fields = self._without_its_stock(product, offers, is_offered, since)

        taken = [field for field, value in fields.items() if _takes_off_sale(field, value, now)]
        if not set(taken).issubset(product.notes.taken_off_sale):
            product.notes.taken_off_sale = sorted({*product.notes.taken_off_sale, *taken})
            batch.touch(product)
        return outcome.news | fields

    def _winners_so_far(self, batch: Batch, product: Product) -> dict[str, str] | None:
        """None for a product that no other supplier has to do with."""
        memories = batch.memories.of(sku_key(product.document.sku))
        has_others = any(one != self._name and one in self._suppliers for one in memories)
        if not (has_others or product.notes.won_by):
            return None
        won = winners(offers_of(memories, self._suppliers))
        return {field: offer.supplier for field, offer in won.items()} | product.notes.won_by

    def _settle_prices(
        self,
        batch: Batch,
        product: Product,
        offers: list[Offer],
        earlier_winners: dict[str, str],
        outcome: Settled,
    ) -> None:
        won = winners(offers)
        for field, offer in won.items():
            if earlier_winners.get(field, self._name) != offer.supplier:
                outcome.news[field] = offer.prices.get(field)
            if field in outcome.news or offer.supplier != self._name:
                outcome.named.pop(field, None)

        won_by = {field: one.supplier for field, one in won.items()} if offers[1:] else {}
        if won_by != product.notes.won_by:
            product.notes.won_by = won_by
            batch.touch(product)

    def _others_in_source(self, offers: list[Offer]) -> list[Offer]:
        others = (one for one in offers if one.supplier != self._name)
        return [one for one in others if one.source == self._source and one.in_stock is not None]

    def _counts(self, offers: list[Offer]) -> Fields:
        return summed_counts(offers, self._source, in_source_item=bool(self._own_source))

    def _disabling(self, product: Product, now: Fields, since: datetime) -> Fields:
        """A person who has enabled a product since it went missing wants it on sale."""
        statuses = {"status": ENABLED} | {
            field: value for field, value in now.items() if split_field(field)[0] == "status"
        }
        return {
            field: DISABLED
            for field, value in statuses.items()
            if value == ENABLED and product.notes.edited.get(field, since) <= since
        }

    def _without_its_stock(
        self, product: Product, offers: list[Offer], is_offered: bool, since: datetime
    ) -> Fields:
        if product.document.type_id in PARENT_TYPES:
            return {}
        own = next(one for one in offers if one.supplier == self._name)
        if is_offered and own.quantity is None and own.says_in_stock is None:
            return {}
        # The others' counts are old: written again and again, they would bring back what was sold.
        others_have_it = any(one.in_stock for one in self._others_in_source(offers))
        return {} if others_have_it and since != self._arrived_at else self._counts(offers)

    def _bring_back(
        self, batch: Batch, product: Product, now: Fields, outcome: Settled, *, was_missing: bool
    ) -> None:
        """Undo what an absence did, unless a person has decided otherwise since."""
        notes, named = product.notes, outcome.named
        has_stock_again = was_missing or not COUNTS.isdisjoint(named)
        own_flag = SOURCES if self._own_source else IN_STOCK
        ended = [
            field
            for field in notes.taken_off_sale
            if field not in COUNTS or (field == own_flag and has_stock_again)
        ]
        for field in ended:
            if field == IN_STOCK:
                named.setdefault(IN_STOCK, 1)
            elif field == SOURCES:
                items = named.get(SOURCES) or Members([SourceItem(self._source)])
                put = [replace(one, in_stock=one.in_stock is not False) for one in items.put]
                named[SOURCES] = Members(put)
            elif now.get(field) == DISABLED and field not in notes.edited:
                outcome.news[field] = named.pop(field, ENABLED)

        if ended:
            notes.taken_off_sale = [one for one in notes.taken_off_sale if one not in ended]
            batch.touch(product)


def _takes_off_sale(field: str, value: Any, now: Fields) -> bool:
    if field == SOURCES:
        return value.put[0].in_stock is False
    return bool(value == 0 and now.get(field)) if field == IN_STOCK else field not in COUNTS
