"""Products that were restocked without their stock status, so that they stay out of stock."""

from collections.abc import Collection
from functools import partial

from skuway.magento.database.connection import Connection
from skuway.magento.database.indexers import DEPEND_ON_STOCK_STATUS, Indexers
from skuway.magento.database.shop import Shop
from skuway.magento.salability.inventory import Inventory, read_inventory
from skuway.magento.salability.stock_index import STATUS_TABLE, IndexRepair
from skuway.magento.salability.stock_levels import read_choices, read_parents
from skuway.magento.structure.reading import read_structure
from skuway.magento.structure.reading.config import read_config

BATCH_SIZE = 1000


def find_stranded(connection: Connection, inventory: Inventory) -> list[int]:
    """Return all products that could be sold, but that Magento's index keeps out of stock."""
    suspects = [
        id_
        for (id_,) in connection.rows(
            f"SELECT product_id FROM {{{STATUS_TABLE}}}"
            " JOIN {cataloginventory_stock_item} USING (product_id, stock_id)"
            " WHERE stock_status = 0 AND is_in_stock = 1"
        )
    ]
    stranded: set[int] = set()
    for start in range(0, len(suspects), BATCH_SIZE):
        stranded |= IndexRepair(connection, inventory, suspects[start : start + BATCH_SIZE]).freed
    return sorted(stranded)


def free_stranded(shop: Shop, product_ids: Collection[int]) -> set[int]:
    """Put right the index rows of products, their children and their parents. No stock changes.

    Return the ids of all that were stranded.
    """
    config = read_config(shop)
    inventory = read_inventory(shop, read_structure(shop, config), config)
    ids, freed = sorted(product_ids), set()
    for start in range(0, len(ids), BATCH_SIZE):
        work = partial(_free, inventory, ids[start : start + BATCH_SIZE])
        freed |= shop.transact(work)
    return freed


def _free(inventory: Inventory, ids: list[int], connection: Connection) -> set[int]:
    related = set(ids).union(*(groups[0] for groups in read_choices(connection, ids).values()))
    related.update(*read_parents(connection, related).values())
    connection.rows(
        "SELECT item_id FROM {cataloginventory_stock_item by product_id}"
        f" WHERE product_id IN ?{connection.for_update}",
        related,
    )

    repair = IndexRepair(connection, inventory, related)
    repair.write()
    if repair.flipped:
        states = Indexers(connection, inventory.tables)
        states.invalidate_on_save(DEPEND_ON_STOCK_STATUS)
        for indexer in DEPEND_ON_STOCK_STATUS:
            states.add_to_changelog(indexer, repair.flipped)
    return repair.freed
