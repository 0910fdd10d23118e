"""Keeping Magento's stock indexes true to a batch, as its own saves do."""

from collections.abc import Collection

from skuway.magento.loader.aspects import relations
from skuway.magento.loader.aspects.parent_stock import has_new_composition
from skuway.magento.loader.aspects.stock_items import StockItems
from skuway.magento.loader.batch import Batch, PendingProduct
from skuway.magento.salability.stock_index import STATUS_TABLE, IndexRepair
from skuway.product.outcome import Difference
from skuway.product.types import PARENT_TYPES

ASPECT = "stock_status"
_STOCK_ASPECTS = frozenset({"stock", "sources"})


def write(batch: Batch, other_parents: set[int]) -> None:
    """`other_parents` lost a child, or had their stock flag follow their children."""
    named = _concerned(batch)
    if batch.is_dry:
        unchanged = [product.id for product in named if not product.changed]
        _note_freed(batch, named, _plan(batch, unchanged).freed)
        return

    children = _plan(batch, [one.id for one in named if one.type_id not in PARENT_TYPES])
    children.write()

    shifted = children.flipped | {one.id for one in named if _changes_as_a_child(batch, one)}
    ids = {one.id for one in named if one.type_id in PARENT_TYPES}
    ids |= other_parents | relations.parents_of(batch, sorted(shifted))
    # Lock the parents, so that two transactions that change a child each see both changes.
    StockItems(batch).read(ids, lock=True)
    parents = _plan(batch, ids)
    parents.write()

    _note_freed(batch, named, children.freed | parents.freed)
    batch.flipped = children.flipped | parents.flipped
    batch.unindexed = children.unindexed | parents.unindexed


def _plan(batch: Batch, ids: Collection[int]) -> IndexRepair:
    return IndexRepair(batch.connection, batch.context.inventory, ids)


def _concerned(batch: Batch) -> list[PendingProduct]:
    concerned, repeated = [], {}
    for product in batch.products:
        if product.entity is None:
            # Magento's indexers add a new product, but no source item tells them of a parent.
            if product.type_id in PARENT_TYPES and batch.context.inventory.other_stock_ids:
                concerned.append(product)
        elif not _STOCK_ASPECTS.isdisjoint(product.changed) or _changes_as_a_child(batch, product):
            concerned.append(product)
        elif product.change.stock or product.change.sources:
            repeated[product.id] = product

    if repeated:
        # Any delivery frees a stranded product, even one that brings the same quantity again.
        out_of_stock = batch.connection.rows(
            f"SELECT product_id FROM {{{STATUS_TABLE} by product_id}}"
            " WHERE product_id IN ? AND stock_status = 0",
            list(repeated),
        )
        concerned += (repeated[id_] for id_ in sorted({id_ for (id_,) in out_of_stock}))
    return concerned


def _changes_as_a_child(batch: Batch, product: PendingProduct) -> bool:
    """Whether its status, type or options changed, which can make a parent salable or not."""
    status_id = batch.context.inventory.status_id
    return (
        has_new_composition(product)
        or "custom_options" in product.changed
        or any(place[0] == status_id for place in product.changed_values)
    )


def _note_freed(batch: Batch, products: list[PendingProduct], freed: set[int]) -> None:
    for product in products:
        if product.id in freed:
            product.changed.add(ASPECT)
            if batch.is_dry:
                product.differences.append(Difference(ASPECT, "out of stock", "in stock"))
