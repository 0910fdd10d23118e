"""How many of a load's products a shopper cannot buy when it is over."""

from collections import Counter

from msgspec import Struct

from skuway.magento.database.shop import Shop
from skuway.magento.salability.inventory import read_inventory
from skuway.magento.salability.reasons import not_for_sale
from skuway.magento.structure.reading import read_structure
from skuway.magento.structure.reading.config import read_config
from skuway.product.not_for_sale import NotForSale
from skuway.product.outcome import Outcome, Result
from skuway.product.structure import Structure
from skuway.product.types import PARENT_TYPES


class NotForSaleCounts(Struct):
    products: int = 0
    reasons: dict[NotForSale, int] = {}
    """The commonest first. A product may have several."""


class NotForSaleTally:
    """Counts at the end of a load, since a later batch may add a variant's parent, or stock."""

    def __init__(self) -> None:
        self.doubtful: set[int] = set()

    def add(self, outcome: Outcome) -> None:
        is_doubtful = outcome.not_for_sale or outcome.type_id in PARENT_TYPES
        if is_doubtful and outcome.product_id and outcome.result is not Result.REFUSED:
            self.doubtful.add(outcome.product_id)

    def count(self, shop: Shop, structure: Structure | None = None) -> NotForSaleCounts:
        if not self.doubtful:
            return NotForSaleCounts()

        config = read_config(shop)
        inventory = read_inventory(shop, structure or read_structure(shop, config), config)
        with shop.connect() as connection:
            found = not_for_sale(connection, inventory, sorted(self.doubtful))
        return counts_of(found)


def counts_of(found: dict[int, list[NotForSale]]) -> NotForSaleCounts:
    reasons = Counter(reason for some in found.values() for reason in some)
    return NotForSaleCounts(len(found), dict(reasons.most_common()))
