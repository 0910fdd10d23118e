"""What some products have in each stock, and whether Magento would sell them from it."""

from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from decimal import Decimal

from skuway.magento.database.connection import Connection
from skuway.magento.salability.inventory import DEFAULT_STOCK_ID, Inventory
from skuway.product.not_for_sale import NotForSale
from skuway.product.types import PARENT_TYPES

ZERO = Decimal(0)

_PRODUCTS = """
SELECT entity_id, sku, type_id, required_options, item.qty, is_in_stock,
  use_config_manage_stock, manage_stock, use_config_backorders, backorders,
  use_config_min_qty, min_qty, listed.qty, listed.stock_status
FROM {catalog_product_entity by entity_id}
LEFT JOIN {cataloginventory_stock_item} item
  ON item.product_id = entity_id AND item.stock_id = 1
LEFT JOIN {cataloginventory_stock_status} listed
  ON listed.product_id = entity_id AND listed.website_id = 0 AND listed.stock_id = 1
WHERE entity_id IN ?
"""


@dataclass(slots=True)
class StockLevel:
    """One product's stock, with the shop's settings filled in."""

    id: int
    sku: str
    type_id: str
    has_required_options: bool
    quantity: Decimal
    is_in_stock: bool
    is_managed: bool
    takes_backorders: bool
    threshold: Decimal
    indexed_quantity: Decimal | None
    indexed_status: int | None
    """Its row in `cataloginventory_stock_status`, which the storefront goes by."""
    sources: dict[str, tuple[Decimal, int]] = field(default_factory=dict)
    """Quantity and status, by source."""
    reserved: dict[int, Decimal] = field(default_factory=dict)
    """By stock."""

    @property
    def is_parent(self) -> bool:
        return self.type_id in PARENT_TYPES

    @property
    def is_held_by_index(self) -> bool:
        """With MSI, the stock indexer copies the old status of all but these two types."""
        return (
            self.indexed_status == 0
            and self.is_managed
            and self.type_id not in ("bundle", "grouped")
        )


class StockLevels(dict[int, StockLevel]):
    """By product id. Parents come with their children. Unknown ids are left out."""

    def __init__(self, connection: Connection, inventory: Inventory, ids: Collection[int]) -> None:
        self._connection = connection
        self._inventory = inventory
        self.choices: dict[int, dict[int, list[int]]] = {}
        """Each parent's children, in groups of which a buyer needs one child each."""

        self._read_products(ids)
        if parent_ids := [level.id for level in self.values() if level.is_parent]:
            self.choices = read_choices(connection, parent_ids)
            self._read_products({*self.children_of(parent_ids)} - self.keys())
        if inventory.sources:
            self._read_sources_and_reservations()

    def children_of(self, parent_ids: Collection[int]) -> list[int]:
        return [child for id_ in parent_ids for child in self.choices.get(id_, {}).get(0, ())]

    def has_choice(self, parent: StockLevel, is_available: Callable[[StockLevel], bool]) -> bool:
        groups = self.choices.get(parent.id, {}).values()
        return bool(groups) and all(
            any(id_ in self and is_available(self[id_]) for id_ in group) for group in groups
        )

    def source_items(self, level: StockLevel, stock_id: int) -> list[tuple[Decimal, int]]:
        codes = self._inventory.sources[stock_id]
        return [item for code, item in level.sources.items() if code in codes]

    def shortage(self, level: StockLevel, stock_id: int) -> NotForSale | None:
        """Say what keeps a product that has no children from being sold from a stock."""
        if stock_id != DEFAULT_STOCK_ID:
            items = self.source_items(level, stock_id)
            if not items:
                return NotForSale.NO_SOURCE
            quantity = sum((amount for amount, status in items if status), ZERO)
            is_in_stock = any(status for _, status in items)
        elif not self._inventory.sources:
            quantity, is_in_stock = level.quantity, level.is_in_stock
        elif item := level.sources.get("default"):
            quantity, is_in_stock = level.quantity, bool(level.is_in_stock and item[1])
        elif level.is_managed and (level.is_in_stock or level.sources):
            return NotForSale.NO_SOURCE
        else:
            quantity, is_in_stock = ZERO, False

        if not level.is_managed:
            return None
        if not is_in_stock:
            return NotForSale.OUT_OF_STOCK
        if level.takes_backorders and level.threshold >= 0:
            return None
        if quantity - level.reserved.get(stock_id, ZERO) > level.threshold:
            return None
        return NotForSale.ALL_RESERVED if quantity > level.threshold else NotForSale.OUT_OF_STOCK

    def _read_products(self, ids: Collection[int]) -> None:
        if not ids:
            return

        shop = self._inventory.item_settings
        for row in self._connection.rows(_PRODUCTS, list(ids)):
            id_, sku, type_id, required_options, quantity, is_in_stock = row[:6]
            self[id_] = StockLevel(
                id_,
                sku,
                type_id,
                bool(required_options),
                quantity or ZERO,
                bool(is_in_stock),
                bool(row[7] if row[6] == 0 else shop["manage_stock"]),
                bool(row[9] if row[8] == 0 else shop["backorders"]),
                row[11] if row[10] == 0 else shop["min_qty"],
                *row[12:],
            )

    def _read_sources_and_reservations(self) -> None:
        by_sku = {level.sku.lower(): level for level in self.values() if not level.is_parent}
        if not by_sku:
            return

        skus = [level.sku for level in by_sku.values()]
        for sku, code, quantity, status in self._connection.rows(
            "SELECT sku, source_code, quantity, status FROM {inventory_source_item by sku}"
            " WHERE sku IN ?",
            skus,
        ):
            if level := by_sku.get(sku.lower()):
                level.sources[code] = (quantity, status)

        for sku, stock_id, quantity in self._connection.rows(
            "SELECT sku, stock_id, quantity FROM {inventory_reservation by stock_id}"
            " WHERE stock_id IN ? AND sku IN ?",
            list(self._inventory.sources),
            skus,
        ):
            if level := by_sku.get(sku.lower()):
                level.reserved[stock_id] = level.reserved.get(stock_id, ZERO) - quantity


def read_choices(
    connection: Connection, parent_ids: Collection[int]
) -> dict[int, dict[int, list[int]]]:
    """Return each parent's children: all under 0, and those of a required bundle option by it."""
    choices: dict[int, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for parent_id, option_id, child_id in connection.rows(
        "SELECT parent_id, 0, child_id FROM {catalog_product_relation by parent_id}"
        " WHERE parent_id IN ?"
        " UNION ALL SELECT parent_id, option_id, product_id FROM {catalog_product_bundle_option}"
        "  JOIN {catalog_product_bundle_selection} USING (option_id)"
        "  WHERE parent_id IN ? AND required = 1",
        list(parent_ids),
        list(parent_ids),
    ):
        choices[parent_id][option_id].append(child_id)
    return dict(choices)


def read_parents(connection: Connection, child_ids: Collection[int]) -> dict[int, list[int]]:
    parents = defaultdict(list)
    if child_ids:
        for child_id, parent_id in connection.rows(
            "SELECT child_id, parent_id FROM {catalog_product_relation by child_id}"
            " WHERE child_id IN ?",
            list(child_ids),
        ):
            parents[child_id].append(parent_id)
    return dict(parents)
