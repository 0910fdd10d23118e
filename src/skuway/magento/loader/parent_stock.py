"""The stock flag of configurable, bundle and grouped products, which follows their children."""

from collections import defaultdict
from decimal import Decimal

from skuway.magento.loader import relations
from skuway.magento.loader.batch import Batch, Product
from skuway.magento.loader.stock_items import BOOKKEEPING, NEW_ITEM, Item, StockItems
from skuway.product.change import Value
from skuway.product.outcome import Difference


def is_reshaped(product: Product) -> bool:
    return "type_id" in product.changed or not relations.CHILD_ASPECTS.isdisjoint(product.changed)


def write(
    batch: Batch,
    items: StockItems,
    parents: list[Product],
    flipped_children: list[int],
    bereft_parents: set[int],
) -> None:
    named = {parent.id: parent for parent in parents}
    ids = named.keys() | bereft_parents | relations.parents_of(batch, flipped_children)
    if not ids:
        return

    # Of two writers with a child each, the second then sees what the first wrote.
    current = items.read(ids, lock=True)
    can_sell = _children_can_sell(batch, items, ids)

    for id_ in sorted(ids):
        parent, before = named.get(id_), current.get(id_)
        if parent is None and before is None:
            continue

        given = _given(parent) if parent else {}
        item = (before or NEW_ITEM) | given
        _settle_flag(
            given, before, item, can_sell.get(id_, False if id_ in bereft_parents else None)
        )
        if item != before:
            items.set(id_, before, item)
            if parent:
                note_item(batch, parent, before, item)
    items.write()


def note_item(batch: Batch, product: Product, before: Item | None, after: Item) -> None:
    product.changed.add("stock")
    if not batch.is_dry:
        return

    old = before or NEW_ITEM | {"qty": None, "is_in_stock": None}
    for name in NEW_ITEM:
        if name not in BOOKKEEPING and old[name] != after[name]:
            product.differences.append(Difference(name, _plain(old[name]), _plain(after[name])))


def _plain(value: Value) -> Value:
    return Decimal(f"{value.normalize():f}") if isinstance(value, Decimal) else value


def _given(parent: Product) -> Item:
    if parent.change.sources and parent.change.sources.put:
        cause = f"A {parent.type_id} product has no stock of its own, so its sources were left out."
        parent.warn("not_for_this_type", "sources", cause, "Give them to its children.")
    return {name: value for name, value in parent.change.stock.items() if name != "qty"}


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
            # With no child yet, out of stock is the plain truth and not a decision.
            item["stock_status_changed_auto"] = int(can_sell is None and not item["is_in_stock"])
    elif can_sell and item["stock_status_changed_auto"]:
        item["is_in_stock"] = 1


def _children_can_sell(batch: Batch, items: StockItems, ids: set[int]) -> dict[int, bool]:
    """Say of each parent with children whether a buyer could be served."""
    choices: dict[int, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for parent_id, option_id, child_id in batch.connection.rows(
        "SELECT parent_id, 0, child_id FROM {catalog_product_relation by parent_id}"
        " WHERE parent_id IN ?"
        " UNION ALL SELECT parent_id, option_id, product_id FROM {catalog_product_bundle_option}"
        "  JOIN {catalog_product_bundle_selection} USING (option_id)"
        "  WHERE parent_id IN ? AND required = 1",
        ids,
        ids,
    ):
        choices[parent_id][option_id].append(child_id)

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
