"""The shop's stocks and sources, and the settings that stand behind a stock item."""

from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal

from skuway.magento.database.shop import Shop
from skuway.magento.structure.reading.config import ShopConfig, read_config
from skuway.product.structure import Structure

DEFAULT_STOCK_ID = 1

_ITEM_DEFAULTS = {"manage_stock": "1", "backorders": "0", "min_qty": "0", "notify_stock_qty": "1"}


@dataclass(frozen=True)
class Inventory:
    """Read once for many batches of products."""

    tables: frozenset[str]
    status_id: int
    visibility_id: int
    item_settings: dict[str, Decimal]
    """What an item has where it says `use_config_…`."""
    store_ids: dict[int, list[int]]
    """By website."""
    stock_ids: dict[int, int]
    """By website. One that is absent sells from the default stock."""
    sources: dict[int, frozenset[str]]
    """The enabled sources of each stock. Empty in a shop without MSI."""

    @property
    def other_stock_ids(self) -> list[int]:
        return sorted(self.sources.keys() - {DEFAULT_STOCK_ID})


def read_inventory(shop: Shop, structure: Structure, config: ShopConfig | None = None) -> Inventory:
    """Call this outside a transaction, as `read_config`."""
    config = config or read_config(shop)
    store_ids = defaultdict(list)
    for store in structure.stores:
        store_ids[store.website_id].append(store.id)

    stock_ids: dict[int, int] = {}
    sources: dict[int, frozenset[str]] = {}
    if structure.sources:
        with shop.connect() as connection:
            stock_ids.update(
                connection.rows(
                    "SELECT website_id, stock_id FROM {inventory_stock_sales_channel}"
                    " JOIN {store_website} USING (code) WHERE type = 'website'"
                )
            )
            links = connection.rows(
                "SELECT stock_id, source_code FROM {inventory_source_stock_link}"
                " JOIN {inventory_source} USING (source_code) WHERE enabled = 1"
            )
        for stock_id in {DEFAULT_STOCK_ID, *stock_ids.values(), *(row[0] for row in links)}:
            sources[stock_id] = frozenset(code for id_, code in links if id_ == stock_id)

    return Inventory(
        shop.tables,
        structure.attributes["status"].id,
        structure.attributes["visibility"].id,
        {
            name: Decimal(config.get(f"cataloginventory/item_options/{name}", default) or 0)
            for name, default in _ITEM_DEFAULTS.items()
        },
        dict(store_ids),
        stock_ids,
        sources,
    )
