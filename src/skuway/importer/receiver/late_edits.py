"""Noticing an edit that is saved in the shop between the plan for a line and its load."""

from collections.abc import Iterable
from typing import Any

from skuway.product.change import ProductChange, sku_key
from skuway.product.comparing import agrees
from skuway.product.fields import flatten
from skuway.product.outcome import Outcome
from skuway.product.pending import PendingChange
from skuway.runtime.jobs.job import Interrupted


class LateEdits:
    def __init__(self) -> None:
        self.expected: dict[str, dict[str, list[Any]]] = {}
        """By `sku_key` and attribute field: the value that the plan saw, and those it writes."""

    def watch(
        self, planned_on: ProductChange, due: Iterable[PendingChange], changes: list[ProductChange]
    ) -> None:
        protected = {field for pending in due for field in pending.only_if_unchanged}
        seen, fields = _values(planned_on), dict[str, list[Any]]()
        for change in changes:
            for field, value in _values(change).items():
                if field in protected:
                    fields.setdefault(field, [seen.get(field)]).append(value)
        if fields:
            self.expected[sku_key(planned_on.sku)] = fields

    def check(self, outcomes: list[Outcome]) -> None:
        """Called in the load's transaction. It is rolled back, and the job plans again."""
        for outcome in outcomes:
            earlier, outcome.earlier, outcome.written = outcome.earlier, None, None
            if earlier and (fields := self.expected.pop(sku_key(outcome.sku), None)):
                held = _values(earlier)
                for field, values in fields.items():
                    if not any(agrees(one, held.get(field)) for one in values):
                        raise Interrupted


def _values(change: ProductChange) -> dict[str, Any]:
    return flatten(ProductChange(change.sku, values=change.values))
