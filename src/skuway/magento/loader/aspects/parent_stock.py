"""The stock flag of configurable, bundle and grouped products, which follows their children."""

from decimal import Decimal

from skuway.magento.loader.aspects import relations
from skuway.magento.loader.aspects.stock_items import Item, StockItems
from skuway.magento.loader.batch import Batch, PendingProduct
from skuway.magento.salability.stock_levels import read_choices
from skuway.product.change import Value
from skuway.product.outcome import Difference
from skuway.product.stock_fields import BOOKKEEPING, NEW_ITEM

_SHOWN_SETTINGS = [name for name in NEW_ITEM if "_sale_qty" in name or "qty_inc" in name]
"""The product page holds these, for its quantity field."""


def has_new_composition(product: PendingProduct) -> bool:
    return "type_id" in product.changed or not relations.CHILD_ASPECTS.isdisjoint(product.changed)


def write(
    batch: Batch,
    items: StockItems,
    parents: list[PendingProduct],
    flipped_children: list[int],
    parents_of_deleted: set[int],
) -> set[int]:
    """Return the ids of the parents whose stock item changed."""
    named = {parent.id: parent for parent in parents}
    ids = named.keys() | parents_of_deleted | relations.parents_of(batch, flipped_children)
    if not ids:
        return set()

    # Lock the parents, so that two transactions that change a child each see both changes.
    current = items.read(ids, lock=True)
    can_sell = _children_can_sell(batch, items, ids)

    changed = set()
    for id_ in sorted(ids):
        parent, before = named.get(id_), current.get(id_)
        if parent is None and before is None:
            continue

        given = parent.change.stock if parent else {}
        item = (before or NEW_ITEM) | given
        _settle_flag(
            given, before, item, can_sell.get(id_, False if id_ in parents_of_deleted else None)
        )
        if item != before:
            items.set(id_, before, item)
            if before:
                changed.add(id_)
            if parent:
                note_item(batch, parent, before, item)
    items.write()
    return changed


def note_item(batch: Batch, product: PendingProduct, before: Item | None, after: Item) -> None:
    product.changed.add("stock")
    if before and any(before[name] != after[name] for name in _SHOWN_SETTINGS):
        product.changed.add("stock_settings")
    if not batch.is_dry:
        return

    old = before or NEW_ITEM | {"qty": None, "is_in_stock": None}
    for name in NEW_ITEM:
        if name not in BOOKKEEPING and old[name] != after[name]:
            product.differences.append(Difference(name, _plain(old[name]), _plain(after[name])))


def _plain(value: Value) -> Value:
    return Decimal(f"{value.normalize():f}") if isinstance(value, Decimal) else value


def _settle_flag(given: Item, before: Item | None, item: Item, can_sell: bool | None) -> None:
    """A parent comes back with its children, unless the merchant took it out of stock."""
    was_in_stock = before["is_in_stock"] if before else None
    if can_sell is False:
        if (
            was_in_stock is None
            or (item["is_in_stock"] and was_in_stock)
            or given.get("is_in_stock")
        ):
            item["stock_status_changed_auto"] = 1
        item["is_in_stock"] = 0
    elif "is_in_stock" in given:
        if item["is_in_stock"] != was_in_stock or not item["is_in_stock"]:
            # A parent without children counts as sold out, so that its first child restocks it.
            item["stock_status_changed_auto"] = int(can_sell is None and not item["is_in_stock"])
    elif can_sell and item["stock_status_changed_auto"]:
        item["is_in_stock"] = 1


def _children_can_sell(batch: Batch, items: StockItems, ids: set[int]) -> dict[int, bool]:
    """Return, for each parent with children, whether enough of them are in stock."""
    choices = read_choices(batch.connection, ids)
    children = {id_ for groups in choices.values() for group in groups.values() for id_ in group}
    available = _available(batch, items, children)
    return {
        parent_id: all(not available.isdisjoint(group) for group in groups.values())
        for parent_id, groups in choices.items()
    }


def _available(batch: Batch, items: StockItems, ids: set[int]) -> set[int]:
    available = {
        id_
        for id_, item in items.read(ids).items()
        if item["is_in_stock"] or not items.setting(item, "manage_stock")
    }
    if len(batch.structure.sources) > 1 and ids - available:
        elsewhere = batch.connection.rows(
            "SELECT entity_id FROM {catalog_product_entity}"
            " JOIN {inventory_source_item} USING (sku)"
            " WHERE entity_id IN ? AND source_code <> 'default' AND status = 1",
            ids - available,
        )
        available.update(id_ for (id_,) in elsewhere)
    return available
