"""The rows of Magento's stock item table, and the shop's settings that stand behind them."""

from collections import defaultdict
from collections.abc import Collection
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any, TypeAlias

from skuway.magento.connection import Row
from skuway.magento.loader.batch import Batch

Item: TypeAlias = dict[str, Any]
"""By column."""

TABLE = "cataloginventory_stock_item"
DEFAULT_STOCK_ID = 1

QUANTITIES = {
    "qty": Decimal(0),
    "min_qty": Decimal(0),
    "min_sale_qty": Decimal(1),
    "max_sale_qty": Decimal(10000),
    "notify_stock_qty": Decimal(1),
    "qty_increments": Decimal(0),
}
FLAGS = {
    "is_in_stock": 1,
    "manage_stock": 1,
    "is_qty_decimal": 0,
    "is_decimal_divided": 0,
    "enable_qty_increments": 0,
    "use_config_min_qty": 1,
    "use_config_backorders": 1,
    "use_config_min_sale_qty": 1,
    "use_config_max_sale_qty": 1,
    "use_config_notify_stock_qty": 1,
    "use_config_manage_stock": 1,
    "use_config_qty_increments": 1,
    "use_config_enable_qty_inc": 1,
}
BOOKKEEPING = {"stock_status_changed_auto": 0, "low_stock_date": None}
NEW_ITEM: Item = {**QUANTITIES, **FLAGS, "backorders": 0, **BOOKKEEPING}

_SETTINGS = {"manage_stock": "1", "backorders": "0", "min_qty": "0", "notify_stock_qty": "1"}


class StockItems:
    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        self._inserts: list[Row] = []
        self._updates: dict[tuple[str, ...], list[Row]] = defaultdict(list)
        self._now = f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S}"
        self._settings = {
            name: Decimal(
                batch.context.config.get(f"cataloginventory/item_options/{name}", default) or 0
            )
            for name, default in _SETTINGS.items()
        }

    def read(self, product_ids: Collection[int]) -> dict[int, Item]:
        if not product_ids:
            return {}
        columns = ("item_id", "product_id", *NEW_ITEM)
        rows = self._batch.connection.rows(
            f"SELECT {', '.join(columns)} FROM {{{TABLE} by product_id}}"
            " WHERE product_id IN ? AND stock_id = ?",
            list(product_ids),
            DEFAULT_STOCK_ID,
        )
        return {row[1]: dict(zip(columns, row, strict=True)) for row in rows}

    def setting(self, item: Item, name: str) -> Any:
        """Return what is in force for an item: its own value, or the shop's."""
        return self._settings[name] if item[f"use_config_{name}"] else item[name] or 0

    def has_run_out(self, item: Item) -> bool:
        return bool(
            (item["qty"] or 0) <= self.setting(item, "min_qty")
            and self.setting(item, "manage_stock")
            and not self.setting(item, "backorders")
        )

    def mark_if_low(self, item: Item) -> None:
        is_low = (item["qty"] or 0) < self.setting(item, "notify_stock_qty")
        item["low_stock_date"] = (item["low_stock_date"] or self._now) if is_low else None

    def set(self, product_id: int, before: Item | None, after: Item) -> None:
        if before is None:
            self._inserts.append((product_id, DEFAULT_STOCK_ID, *after.values()))
            return

        # Only the columns that differ: a sale may be lowering the quantity right now.
        if columns := tuple(name for name in NEW_ITEM if after[name] != before[name]):
            key = (before["item_id"], product_id, DEFAULT_STOCK_ID)
            self._updates[columns].append((*key, *(after[name] for name in columns)))

    def write(self) -> None:
        key = ("item_id", "product_id", "stock_id")
        for columns, rows in self._updates.items():
            self._batch.insert(TABLE, (*key, *columns), rows, update=columns)
        self._batch.insert(TABLE, (*key[1:], *NEW_ITEM), self._inserts)
        self._inserts, self._updates = [], defaultdict(list)
