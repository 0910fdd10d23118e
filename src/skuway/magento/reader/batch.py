"""Products that are read together."""

from collections.abc import Collection
from dataclasses import dataclass
from decimal import Decimal

from msgspec import Struct

from skuway.magento.database.connection import Connection
from skuway.product.change import ProductChange
from skuway.product.structure import Structure


class ShopProduct(Struct):
    id: int
    change: ProductChange
    """The product as the change that would make it, with ids for all that it refers to."""
    url_paths: dict[str, str] = {}
    """The path of its own page, by store view code."""


@dataclass
class Batch:
    connection: Connection
    structure: Structure
    products: dict[int, ProductChange]
    attributes: Collection[str] | None
    """The codes of the attributes to read; None means all."""

    def ids(self, type_id: str | None = None) -> list[int]:
        products = self.products.items()
        return [id_ for id_, product in products if type_id in (None, product.type_id)]

    def store_codes(self) -> dict[int, str]:
        return {store.id: store.code for store in self.structure.stores}


def plain(amount: Decimal) -> Decimal:
    """Drop the zeros with which a column pads a number. Adding 0 turns 1E+2 into 100."""
    return amount.normalize() + 0


def plain_or_none(amount: Decimal | None) -> Decimal | None:
    return None if amount is None else plain(amount)
