"""Keeping Magento's stock indexes true to a batch, as its own saves do."""

from collections.abc import Collection
from functools import partial

from skuway.magento import indexers
from skuway.magento.connection import Connection
from skuway.magento.indexers import Indexers
from skuway.magento.loader import relations
from skuway.magento.loader.batch import Batch, Product
from skuway.magento.loader.parent_stock import is_reshaped
from skuway.magento.loader.stock_items import StockItems
from skuway.magento.metadata import read_structure
from skuway.magento.metadata.config import read_config
from skuway.magento.salability import Inventory, read_inventory
from skuway.magento.salability.stock_index import BATCH_SIZE, IndexRepair
from skuway.magento.salability.stock_levels import read_choices, read_parents
from skuway.magento.shop import Shop
from skuway.product.outcome import Difference
from skuway.product.types import PARENT_TYPES

ASPECT = "stock_status"
FOLLOW_A_FLIP = (indexers.PRICE, indexers.SEARCH)
"""They leave out what is out of stock, and watch no stock table."""


def write(batch: Batch, other_parents: set[int]) -> None:
    """`other_parents` lost a child, or had their stock flag follow their children."""
    named = [product for product in batch.products if _is_concerned(batch, product)]
    if batch.is_dry:
        unchanged = [product.id for product in named if not product.changed]
        _note_freed(batch, named, _plan(batch, unchanged).freed)
        return

    children = _plan(batch, [one.id for one in named if one.type_id not in PARENT_TYPES])
    children.write()

    shifted = children.flipped | {one.id for one in named if _changes_as_a_child(batch, one)}
    ids = {one.id for one in named if one.type_id in PARENT_TYPES}
    ids |= other_parents | relations.parents_of(batch, sorted(shifted))
    # Of two writers with a child each, the second then sees what the first wrote.
    StockItems(batch).read(ids, lock=True)
    parents = _plan(batch, ids)
    parents.write()

    _note_freed(batch, named, children.freed | parents.freed)
    batch.flipped = children.flipped | parents.flipped
    batch.unindexed = children.unindexed | parents.unindexed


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
    family = set(ids).union(*(groups[0] for groups in read_choices(connection, ids).values()))
    family.update(*read_parents(connection, family).values())
    connection.rows(
        "SELECT item_id FROM {cataloginventory_stock_item by product_id}"
        f" WHERE product_id IN ?{connection.for_update}",
        family,
    )

    repair = IndexRepair(connection, inventory, family)
    repair.write()
    if repair.flipped:
        states = Indexers(connection, inventory.tables)
        states.invalidate_on_save(FOLLOW_A_FLIP)
        for indexer in FOLLOW_A_FLIP:
            states.add_to_changelog(indexer, repair.flipped)
    return repair.freed


def _plan(batch: Batch, ids: Collection[int]) -> IndexRepair:
    return IndexRepair(batch.connection, batch.context.inventory, ids)


def _is_concerned(batch: Batch, product: Product) -> bool:
    if product.entity is None:
        # Magento's indexers add a new product, but a parent has no source item to prompt them.
        return product.type_id in PARENT_TYPES and bool(batch.context.inventory.other_stock_ids)

    # Stock that is only repeated counts too, so that any delivery frees a stranded product.
    change = product.change
    return bool(change.stock or change.sources) or _changes_as_a_child(batch, product)


def _changes_as_a_child(batch: Batch, product: Product) -> bool:
    """Whether more than its stock decides anew if it makes a parent salable."""
    status_id = batch.context.inventory.status_id
    return (
        is_reshaped(product)
        or "custom_options" in product.changed
        or any(place[0] == status_id for place in product.changed_values)
    )


def _note_freed(batch: Batch, products: list[Product], freed: set[int]) -> None:
    for product in products:
        if product.id in freed:
            product.changed.add(ASPECT)
            if batch.is_dry:
                product.differences.append(Difference(ASPECT, "out of stock", "in stock"))
