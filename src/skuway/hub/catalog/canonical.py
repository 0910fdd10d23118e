"""Checking a change by the loader's rules, and spelling it the catalog's one way."""

from skuway.hub.catalog.fields import flatten
from skuway.product.change import ProductChange
from skuway.product.encoding import to_json
from skuway.product.problem import Problem
from skuway.product.types import PRODUCT_TYPES
from skuway.product.validation import canonical

__all__ = ["PRODUCT_TYPES", "Canonical"]


class Canonical(canonical.Canonical):
    def __call__(self, change: ProductChange) -> ProductChange:
        """Return a copy without the parts that are wrong, and with a problem for each."""
        result = self.valid_parts(change)
        if b"\\u0000" in to_json(result):
            result.problems += _texts_with_nul(result)
        return result


def _texts_with_nul(change: ProductChange) -> list[Problem]:
    """PostgreSQL holds no NUL, even in text that the shop would never store."""
    cause = "The text holds a NUL character."
    return [
        Problem("not_text", cause, "Take it out.", field, change.sku, change.origin)
        for field, value in flatten(change).items()
        if b"\\u0000" in to_json(value).replace(b"\\\\", b"")
    ]
