"""What all the batches of a run share."""

from collections.abc import Iterator
from itertools import count

from skuway.magento.database.shop import Shop
from skuway.magento.load_options import LoadOptions
from skuway.magento.loader.draft import Entity
from skuway.magento.salability import read_inventory
from skuway.magento.structure.reading import read_structure
from skuway.magento.structure.reading.config import read_config
from skuway.product.structure import Structure


class DryRunState:
    """What a dry run would have written, as far as its later changes depend on it."""

    def __init__(self) -> None:
        self.ids: Iterator[int] = count(-1, -1)
        self.entities: dict[str, Entity | None] = {}
        """By key. None is a deleted product."""
        self.paths: dict[tuple[int, str], str | None] = {}
        """The SKU at each store view's path. None is a path that was given up."""


class Context:
    def __init__(self, shop: Shop, options: LoadOptions) -> None:
        self.shop = shop
        self.options = options
        self.config = read_config(shop)
        self.structure: Structure = options.structure or read_structure(shop, self.config)
        """Replaced when the run adds categories or options."""
        self.inventory = read_inventory(shop, self.structure, self.config)
        self.simulated = DryRunState()
        self.refused_keys: set[str] = set()
        """The `shop_key` of each product that this run has refused."""
