"""Reading products whole, as the observations by which the hub follows the shop."""

from collections.abc import Collection
from datetime import UTC, datetime
from functools import partial

from skuway.magento.database.connection import Connection
from skuway.magento.database.indexers import not_yet_indexed
from skuway.magento.database.shop import Shop
from skuway.magento.reader import ShopProduct, find_products, read_batch
from skuway.magento.salability import not_for_sale, read_inventory
from skuway.product.change import sku_key
from skuway.product.observation import Observation
from skuway.product.pending import without_variant_options
from skuway.product.structure import Structure


class Observer:
    """Make it outside a transaction. Asking the indexers is slow while they are far behind."""

    def __init__(self, shop: Shop, structure: Structure, *, asks_indexers: bool = False) -> None:
        self._shop = shop
        self._structure = structure
        self._inventory = read_inventory(shop, structure)
        self._asks_indexers = asks_indexers

    def observe(self, skus: Collection[str]) -> list[Observation]:
        """Return one observation for each SKU, also for those that the shop lacks."""
        read_at = datetime.now(UTC)
        wanted = {sku_key(sku): sku for sku in skus if "\0" not in sku}
        found = {}
        if wanted and (ids := list(find_products(self._shop, wanted.values()).values())):
            found = self._shop.transact(partial(self._read, ids, read_at), read_only=True)
        return [found.get(key) or Observation(sku, read_at) for key, sku in wanted.items()]

    def _read(
        self, ids: list[int], read_at: datetime, connection: Connection
    ) -> dict[str, Observation]:
        reasons = not_for_sale(connection, self._inventory, ids)
        lagging = (
            not_yet_indexed(connection, self._inventory.tables, ids) if self._asks_indexers else {}
        )
        return {
            sku_key(product.change.sku): Observation(
                product.change.sku,
                read_at,
                without_variant_options(product.change),
                product.id,
                page_url(self._structure, product),
                list(map(str, reasons.get(product.id, ()))),
                product.id not in lagging,
            )
            for product in read_batch(connection, self._structure, ids)
        }


def page_url(structure: Structure, product: ShopProduct) -> str | None:
    """Return its address in the default store view, or else in the first where it has one."""
    for store in sorted(structure.stores, key=lambda store: not store.is_default):
        if path := product.url_paths.get(store.code):
            return store.base_url + path
    return None
