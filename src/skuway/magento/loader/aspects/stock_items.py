"""The rows of Magento's stock item table, and the shop's settings that stand behind them."""

from collections import defaultdict
from collections.abc import Collection
from datetime import UTC, datetime
from typing import Any, TypeAlias

from skuway.magento.database.connection import Row
from skuway.magento.loader.batch import Batch
from skuway.magento.salability.inventory import DEFAULT_STOCK_ID
from skuway.product.stock_fields import NEW_ITEM

Item: TypeAlias = dict[str, Any]
"""By column."""

TABLE = "cataloginventory_stock_item"


class StockItems:
    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        self._inserts: list[Row] = []
        self._updates: dict[tuple[str, ...], list[Row]] = defaultdict(list)
        self._shipped_since_low: Collection[int] = ()
        self._now = f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S}"
        self._settings = batch.context.inventory.item_settings

    def read(self, product_ids: Collection[int], *, lock: bool = False) -> dict[int, Item]:
        if not product_ids:
            return {}
        connection = self._batch.connection
        ending = connection.for_update if lock and not self._batch.is_dry else ""
        columns = ("item_id", "product_id", *NEW_ITEM)
        rows = connection.rows(
            f"SELECT {', '.join(columns)} FROM {{{TABLE} by product_id}}"
            f" WHERE product_id IN ? AND stock_id = ?{ending}",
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

    def ran_out_by_itself(self, product_id: int, item: Item) -> bool:
        """Tell a product that sold out from one that a person took out of stock.

        Saving a stock item records which it was. A shipment of the last unit does not, but
        neither does it set `low_stock_date`, as a save would.
        """
        if item["is_in_stock"]:
            return False
        if item["stock_status_changed_auto"]:
            return True
        return self.has_run_out(item) and (
            item["low_stock_date"] is None or product_id in self._shipped_since_low
        )

    def find_shipments(self, current: dict[int, Item]) -> None:
        """Look up the products that were already low when their last unit was shipped."""
        unclear = {
            id_: item["low_stock_date"]
            for id_, item in current.items()
            if item["low_stock_date"]
            and not (item["is_in_stock"] or item["stock_status_changed_auto"])
            and self.has_run_out(item)
        }
        if unclear and "sales_shipment" in self._batch.context.shop.tables:
            shipments = self._batch.connection.rows(
                "SELECT sold.product_id, MAX(shipment.created_at) FROM {sales_shipment} shipment"
                " JOIN {sales_order_item} sold USING (order_id)"
                " WHERE shipment.created_at > ? AND sold.product_id IN ? GROUP BY 1",
                min(unclear.values()),
                list(unclear),
            )
            self._shipped_since_low = {id_ for id_, time in shipments if time > unclear[id_]}

    def mark_if_low(self, item: Item) -> None:
        if self.has_run_out(item) and not item["stock_status_changed_auto"]:
            # A person took it out. The date keeps `ran_out_by_itself` from saying otherwise.
            item["low_stock_date"] = self._now
            return

        is_low = (item["qty"] or 0) < self.setting(item, "notify_stock_qty")
        item["low_stock_date"] = (item["low_stock_date"] or self._now) if is_low else None

    def set(self, product_id: int, before: Item | None, after: Item) -> None:
        if before is None:
            self._inserts.append((product_id, DEFAULT_STOCK_ID, *after.values()))
            return

        if columns := tuple(name for name in NEW_ITEM if after[name] != before[name]):
            key = (before["item_id"], product_id, DEFAULT_STOCK_ID)
            self._updates[columns].append((*key, *(after[name] for name in columns)))

    def write(self) -> None:
        key = ("item_id", "product_id", "stock_id")
        for columns, rows in self._updates.items():
            self._batch.insert(TABLE, (*key, *columns), rows, update=columns)
        self._batch.insert(TABLE, (*key[1:], *NEW_ITEM), self._inserts)
        self._inserts, self._updates = [], defaultdict(list)
