"""The levels behind Magento's Low Stock report, which lists only source items that have one."""

from decimal import Decimal

from skuway.magento.loader.aspects.stock_items import Item
from skuway.magento.loader.batch import Batch
from skuway.magento.loader.rows import OwnedRows, RowsByKey, TableSpec
from skuway.product.change import DEFAULT_SOURCE
from skuway.product.skus import shop_key

TABLE = "inventory_low_stock_notification_configuration"
_LEVELS = TableSpec(TABLE, None, "sku", ("source_code",), ("notify_stock_qty",))


class LowStockLevels:
    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        self._due: list[tuple[str, RowsByKey, RowsByKey]] = []

    def follow(
        self, sku: str, before: Item | None, item: Item, old_sources: RowsByKey, sources: RowsByKey
    ) -> None:
        """Each source item has a row, and the default source's has the stock item's level."""
        is_new_level = before is None or _level(before) != _level(item)
        if is_new_level or old_sources.keys() != sources.keys():
            is_given = is_new_level or (DEFAULT_SOURCE,) not in old_sources
            self._due.append(
                (sku, sources, {(DEFAULT_SOURCE,): (_level(item),)} if is_given else {})
            )

    def write(self) -> None:
        if self._batch.is_dry or TABLE not in self._batch.context.shop.tables:
            return

        rows = OwnedRows(self._batch, _LEVELS, [sku for sku, _, _ in self._due], shop_key)
        for sku, sources, given in self._due:
            levels = rows.of(sku) | given
            rows.set(sku, {source: levels.get(source, (None,)) for source in sources})
        rows.write()


def _level(item: Item) -> Decimal | None:
    """None stands for the shop's setting."""
    return None if item["use_config_notify_stock_qty"] else item["notify_stock_qty"]
