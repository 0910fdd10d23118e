"""Why a shopper cannot buy a product."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from skuway.magento.database.connection import Connection
from skuway.magento.salability.inventory import DEFAULT_STOCK_ID, Inventory
from skuway.magento.salability.stock_levels import StockLevel, StockLevels, read_parents
from skuway.product.not_for_sale import NotForSale

BATCH_SIZE = 1000
ENABLED = 1
NOT_VISIBLE = 1

# Most products are plainly for sale, and the database finds those for less than reading them
# would cost. This may miss some, but must never name one that `_Availability` would not pass.
_PLAINLY_FOR_SALE = """
SELECT entity_id FROM {catalog_product_entity by entity_id}
WHERE entity_id IN ? AND type_id IN ('simple', 'virtual')
  AND (SELECT is_in_stock = 1 AND qty + 0 > min_qty + 0 AND qty + 0 > ? + 0
    FROM {cataloginventory_stock_item by product_id} WHERE product_id = entity_id AND stock_id = 1)
  AND (SELECT MIN(stock_status) FROM {cataloginventory_stock_status by product_id}
    WHERE product_id = entity_id) IS NOT FALSE
  AND (SELECT MAX(website_id IN ?) FROM {catalog_product_website by product_id}
    WHERE product_id = entity_id)
  AND (SELECT MIN(CASE attribute_id WHEN ? THEN value = 1 ELSE value > 1 END)
      AND MAX(attribute_id = ? AND store_id = 0)
    FROM {catalog_product_entity_int by entity_id}
    WHERE entity_id = {catalog_product_entity}.entity_id AND attribute_id IN ?)
"""
_AND_WITH_MSI = """
  AND (SELECT status FROM {inventory_source_item by sku}
    WHERE sku = {catalog_product_entity}.sku AND source_code = 'default')
  AND (SELECT MIN(quantity) FROM {inventory_reservation by stock_id}
    WHERE stock_id = 1 AND sku = {catalog_product_entity}.sku) IS NULL
"""


def not_for_sale(
    connection: Connection, inventory: Inventory, product_ids: Collection[int]
) -> dict[int, list[NotForSale]]:
    """Return the reasons of the products that no store view sells. The others are left out.

    This is how things will stand once Magento's indexers have caught up.
    """
    ids = list(product_ids)
    found: dict[int, list[NotForSale]] = {}
    for start in range(0, len(ids), BATCH_SIZE):
        batch = ids[start : start + BATCH_SIZE]
        if doubtful := set(batch) - _plainly_for_sale(connection, inventory, batch):
            found |= _examine(connection, inventory, doubtful)
    return found


def _plainly_for_sale(connection: Connection, inventory: Inventory, ids: list[int]) -> set[int]:
    rows = connection.rows(
        _PLAINLY_FOR_SALE + (_AND_WITH_MSI if inventory.sources else ""),
        ids,
        inventory.item_settings["min_qty"],
        [
            id_
            for id_ in inventory.store_ids
            if id_ and inventory.stock_ids.get(id_, DEFAULT_STOCK_ID) == DEFAULT_STOCK_ID
        ],
        inventory.status_id,
        inventory.status_id,
        (inventory.status_id, inventory.visibility_id),
    )
    return {id_ for (id_,) in rows}


def _examine(
    connection: Connection, inventory: Inventory, ids: set[int]
) -> dict[int, list[NotForSale]]:
    availability = _Availability(connection, inventory, ids)
    found = {}
    for id_ in ids & availability.levels.keys():
        if reasons := availability.reasons(availability.levels[id_]):
            found[id_] = reasons
    return found


class _Availability:
    """Some products with their parents and children, as each store view offers them."""

    def __init__(self, connection: Connection, inventory: Inventory, ids: set[int]) -> None:
        self._inventory = inventory
        self._parents = read_parents(connection, ids)
        self.levels = StockLevels(connection, inventory, ids.union(*self._parents.values()))
        self._parent_reasons: dict[tuple[int, int], set[NotForSale]] = {}

        everyone = list(self.levels)
        self._websites = defaultdict(list)
        for id_, website_id in connection.rows(
            "SELECT product_id, website_id FROM {catalog_product_website by product_id}"
            " WHERE product_id IN ?",
            everyone,
        ):
            if website_id and website_id in inventory.store_ids:
                self._websites[id_].append(website_id)

        self._values = {
            row[:3]: row[3]
            for row in connection.rows(
                "SELECT entity_id, attribute_id, store_id, value"
                " FROM {catalog_product_entity_int by entity_id}"
                " WHERE entity_id IN ? AND attribute_id IN ?",
                everyone,
                (inventory.status_id, inventory.visibility_id),
            )
        }

        downloadable = [one.id for one in self.levels.values() if one.type_id == "downloadable"]
        statement = "SELECT product_id FROM {downloadable_link} WHERE product_id IN ?"
        links = connection.rows(statement, downloadable) if downloadable else ()
        self._without_download = set(downloadable) - {id_ for (id_,) in links}

    def reasons(self, level: StockLevel) -> list[NotForSale]:
        websites = self._websites.get(level.id)
        found = set() if websites else {NotForSale.NO_WEBSITE}
        for website_id in websites or [0]:
            for store_id in self._inventory.store_ids[website_id]:
                in_store = self._in_store(level, website_id, store_id)
                if not in_store and websites:
                    return []
                found |= in_store
        return [reason for reason in NotForSale if reason in found]

    def _in_store(self, level: StockLevel, website_id: int, store_id: int) -> set[NotForSale]:
        if level.is_parent:
            found = self._of_parent(level, website_id, store_id)
        else:
            found = set(self._of_child(level, website_id, store_id))

        if self._value(level, self._inventory.visibility_id, store_id) != NOT_VISIBLE:
            return found
        if level.id not in self._parents:
            return found | {NotForSale.NOT_VISIBLE}
        if not found and website_id and not self._has_parent_on_sale(level, website_id, store_id):
            return {NotForSale.NO_SALABLE_PARENT}
        return found

    def _of_child(self, level: StockLevel, website_id: int, store_id: int) -> Iterator[NotForSale]:
        if self._value(level, self._inventory.status_id, store_id) != ENABLED:
            yield NotForSale.DISABLED
        if level.id in self._without_download:
            yield NotForSale.NO_DOWNLOAD
        if shortage := self.levels.shortage(level, self._stock_id(website_id)):
            yield shortage
        elif self._is_stranded(level, website_id):
            yield NotForSale.STRANDED

    def _of_parent(self, parent: StockLevel, website_id: int, store_id: int) -> set[NotForSale]:
        if (parent.id, store_id) in self._parent_reasons:
            return self._parent_reasons[parent.id, store_id]

        def is_available(child: StockLevel, excused: Collection[NotForSale] = ()) -> bool:
            return (
                (not website_id or website_id in self._websites.get(child.id, ()))
                and not child.has_required_options
                and all(one in excused for one in self._of_child(child, website_id, store_id))
            )

        found = self._parent_reasons[parent.id, store_id] = set()
        if parent.is_managed and not parent.is_in_stock:
            found.add(NotForSale.OUT_OF_STOCK)
        if not self.levels.has_choice(parent, lambda one: is_available(one, [NotForSale.STRANDED])):
            found.add(NotForSale.NO_SALABLE_CHILD)
        if not found and (
            self._is_stranded(parent, website_id)
            or not self.levels.has_choice(parent, is_available)
        ):
            found.add(NotForSale.STRANDED)
        if self._value(parent, self._inventory.status_id, store_id) != ENABLED:
            found.add(NotForSale.DISABLED)
        return found

    def _has_parent_on_sale(self, child: StockLevel, website_id: int, store_id: int) -> bool:
        return any(
            id_ in self.levels
            and self.levels[id_].is_parent
            and website_id in self._websites.get(id_, ())
            and not self._in_store(self.levels[id_], website_id, store_id)
            for id_ in self._parents[child.id]
        )

    def _is_stranded(self, level: StockLevel, website_id: int) -> bool:
        return (
            bool(self._inventory.sources)
            and level.is_held_by_index
            and self._stock_id(website_id) == DEFAULT_STOCK_ID
        )

    def _stock_id(self, website_id: int) -> int:
        return self._inventory.stock_ids.get(website_id, DEFAULT_STOCK_ID)

    def _value(self, level: StockLevel, attribute_id: int, store_id: int) -> int | None:
        own: int | None = self._values.get((level.id, attribute_id, store_id))
        return self._values.get((level.id, attribute_id, 0)) if own is None else own
