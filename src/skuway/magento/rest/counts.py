"""A count is written at most once, also where the answer to it is lost."""

from collections.abc import Sequence

from msgspec.structs import replace

from skuway.product.change import ProductChange
from skuway.product.counts import CountJournal, FirstTry
from skuway.product.skus import shop_key


class BatchJournal:
    """The first tries of one batch, over those that the caller keeps across runs.

    A product's stock is sent apart from its save, so `updated_at` says nothing of the count.
    """

    def __init__(self, kept: CountJournal | None) -> None:
        self._kept = kept
        self._tries: dict[str, FirstTry] = {}

    def first_tries(self, changes: Sequence[ProductChange]) -> list[FirstTry | None]:
        kept = self._kept.first_tries(changes) if self._kept else [None] * len(changes)
        return [
            one or self._tries.get(shop_key(c.sku)) for c, one in zip(changes, kept, strict=True)
        ]

    def record(self, tries: Sequence[tuple[ProductChange, FirstTry]]) -> None:
        tries = [(change, replace(first, updated_at=None)) for change, first in tries]
        if self._kept:
            self._kept.record(tries)
        self._tries.update((shop_key(change.sku), first) for change, first in tries)
