"""The cases, by subject. Importing them registers them."""

from tests.storefront.cases import categories, locked, parents, prices, products, stock, undo

__all__ = ["categories", "locked", "parents", "prices", "products", "stock", "undo"]
