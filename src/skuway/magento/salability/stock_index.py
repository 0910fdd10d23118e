"""Magento's stock indexes, which its own saves write and its indexers cannot put right alone.

For the default stock, the indexer copies the old status of `cataloginventory_stock_status`. For
any other, it rebuilds a row of `inventory_stock_N` only when one of its source items changes and
is still there afterwards.
"""

from collections.abc import Collection
from decimal import Decimal
from functools import cached_property

from skuway.magento.database.connection import Connection, Row
from skuway.magento.salability.inventory import DEFAULT_STOCK_ID, Inventory
from skuway.magento.salability.stock_levels import ZERO, StockLevel, StockLevels

STATUS_TABLE = "cataloginventory_stock_status"


class IndexRepair:
    """The index rows of some products that differ from what their stock now says."""

    def __init__(self, connection: Connection, inventory: Inventory, ids: Collection[int]) -> None:
        self._connection = connection
        self._inventory = inventory
        self._levels = StockLevels(connection, inventory, ids)
        self._statuses: list[Row] = []
        self._others: dict[str, tuple[list[Row], list[str]]] = {}
        self.flipped: set[int] = set()
        """The products that come into a stock, or go out of it."""
        self.freed: set[int] = set()
        """Those of them that the indexer would have kept out of stock."""
        self.unindexed: set[int] = set()
        """The products that have no row for the default stock. A disabled one needs none."""

        levels = [self._levels[id_] for id_ in sorted(ids) if id_ in self._levels]
        for level in levels:
            self._plan_status(level)
        for stock_id in inventory.other_stock_ids if levels else ():
            self._plan_other_stock(stock_id, levels)

    def write(self) -> None:
        self._connection.insert(
            STATUS_TABLE,
            ("product_id", "website_id", "stock_id", "qty", "stock_status"),
            self._statuses,
            update=("qty", "stock_status"),
        )
        for table, (rows, gone) in self._others.items():
            columns = ("sku", "quantity", "is_salable")
            self._connection.insert(table, columns, rows, update=columns[1:])
            self._connection.delete(table, "sku", gone)

    def _plan_status(self, level: StockLevel) -> None:
        status = self._is_salable(level, DEFAULT_STOCK_ID)
        quantity = ZERO if level.is_parent else max(level.quantity, ZERO)
        if level.indexed_status is None:
            self.unindexed.add(level.id)
            # The indexer will add the row from the stock item, which knows of no reservation.
            if status or level.is_parent or not level.is_in_stock:
                return
        elif status == level.indexed_status:
            if quantity == level.indexed_quantity:
                return
        else:
            self.flipped.add(level.id)
            if level.is_held_by_index and self._inventory.sources:
                self.freed.add(level.id)
        self._statuses.append((level.id, 0, DEFAULT_STOCK_ID, quantity, int(status)))

    def _plan_other_stock(self, stock_id: int, levels: list[StockLevel]) -> None:
        table = f"inventory_stock_{stock_id}"
        if table not in self._inventory.tables:
            return

        statement = f"SELECT sku, quantity, is_salable FROM {{{table}}} WHERE sku IN ?"
        current = {
            sku.lower(): (quantity, is_salable)
            for sku, quantity, is_salable in self._connection.rows(
                statement, [level.sku for level in levels]
            )
        }
        rows, gone = self._others[table] = [], []
        for level in levels:
            before, quantity = current.get(level.sku.lower()), self._quantity(level, stock_id)
            is_salable = quantity is not None and self._is_salable(level, stock_id)
            if is_salable != bool(before and before[1]):
                self.flipped.add(level.id)
            if quantity is None:
                gone += [level.sku] if before else []
            elif (quantity, is_salable) != before:
                rows.append((level.sku, quantity, int(is_salable)))

    def _quantity(self, level: StockLevel, stock_id: int) -> Decimal | None:
        """None is a product with no source item in the stock, which has no row in its index."""
        ids = self._levels.children_of([level.id]) if level.is_parent else [level.id]
        holders = (self._levels[id_] for id_ in ids if id_ in self._levels)
        items = [item for one in holders for item in self._levels.source_items(one, stock_id)]
        return sum((amount for amount, status in items if status), ZERO) if items else None

    def _is_salable(self, level: StockLevel, stock_id: int) -> bool:
        if not level.is_parent:
            return self._levels.shortage(level, stock_id) is None

        def is_available(child: StockLevel) -> bool:
            # The index of any other stock looks at a child's stock alone.
            if stock_id == DEFAULT_STOCK_ID and (
                child.has_required_options or child.id not in self._enabled_children
            ):
                return False
            return self._levels.shortage(child, stock_id) is None

        is_in_stock = level.is_in_stock or (stock_id == DEFAULT_STOCK_ID and not level.is_managed)
        return is_in_stock and self._levels.has_choice(level, is_available)

    @cached_property
    def _enabled_children(self) -> set[int]:
        children = self._levels.children_of(self._levels.choices)
        return enabled_ids(self._connection, self._inventory, children)


def enabled_ids(connection: Connection, inventory: Inventory, ids: Collection[int]) -> set[int]:
    """Return those that are enabled in any store view, which is all that the indexer asks."""
    if not ids:
        return set()
    rows = connection.rows(
        "SELECT entity_id FROM {catalog_product_entity_int by entity_id}"
        " WHERE entity_id IN ? AND attribute_id = ? AND value = 1",
        list(ids),
        inventory.status_id,
    )
    return {id_ for (id_,) in rows}
