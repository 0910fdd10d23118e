"""Stock: the stock item and the default source always say the same."""

from decimal import Decimal

from skuway.magento.loader.aspects import low_stock, parent_stock
from skuway.magento.loader.aspects.stock_items import Item, StockItems
from skuway.magento.loader.batch import Batch, PendingProduct, existing_ids
from skuway.magento.loader.rows import OwnedRows, RowsByKey, TableSpec, merged
from skuway.product.change import Members, Reference, SourceItem
from skuway.product.skus import shop_key
from skuway.product.stock_fields import NEW_ITEM
from skuway.product.types import PARENT_TYPES
from skuway.product.values import shown_number

SOURCES = TableSpec(
    "inventory_source_item", "source_item_id", "sku", ("source_code",), ("quantity", "status")
)
DEFAULT_SOURCE = ("default",)
RESERVATIONS = "inventory_reservation"
OF_SKUS = "stock_id IN (SELECT stock_id FROM {inventory_stock}) AND sku IN ?"
"""A condition on reservations. Their only index starts with the stock."""


def write(batch: Batch, parents_of_deleted: set[int]) -> set[int]:
    """Write the stock of the batch's products, then that of the parents which follow from it.

    Return the ids of the parents whose stock item changed.
    """
    products = [product for product in batch.products if _is_concerned(product)]
    if not products and not parents_of_deleted:
        return set()

    items = StockItems(batch)
    has_sources = bool(batch.structure.sources)
    # A shipment may be lowering both quantities. It takes the source's row first, and so do we.
    if has_sources:
        _lock_sources(batch, [product.sku for product in products if product.entity])
    current = items.read(existing_ids(products), lock=True)
    items.find_shipments(current)
    skus = [product.sku for product in products] if has_sources else []
    # Also those of new products: the rows of a deleted one may have been left behind.
    sources = OwnedRows(batch, SOURCES, skus, shop_key)

    levels = low_stock.LowStockLevels(batch)

    flipped, parents = [], []
    for product in products:
        if product.type_id in PARENT_TYPES:
            parents.append(product)
        elif (
            _plan(batch, items, sources, levels, product, current.get(product.id))
            and product.entity
        ):
            flipped.append(product.id)
    items.write()
    sources.write()
    levels.write()
    delete_reservations(batch, [product.sku for product in products if not product.entity])

    return parent_stock.write(batch, items, parents, flipped, parents_of_deleted)


def delete_reservations(batch: Batch, skus: list[str]) -> None:
    """Reservations go by SKU, so a new product would inherit those of a deleted one."""
    if skus and RESERVATIONS in batch.context.shop.tables:
        batch.execute(f"DELETE FROM {{{RESERVATIONS}}} WHERE {OF_SKUS}", skus)


def tables_by_sku(batch: Batch) -> list[str]:
    """The tables other than reservations that name a product by its SKU."""
    indexes = [f"inventory_stock_{id_}" for id_ in batch.context.inventory.other_stock_ids]
    names = (SOURCES.table, low_stock.TABLE, *indexes)
    return [name for name in names if name in batch.context.shop.tables]


def delete_by_sku(batch: Batch, skus: list[str]) -> None:
    delete_reservations(batch, skus)
    for table in tables_by_sku(batch):
        batch.delete(table, "sku", skus)


def _lock_sources(batch: Batch, skus: list[str]) -> None:
    connection = batch.connection
    if skus and connection.for_update and not batch.is_dry:
        connection.rows(
            "SELECT COUNT(quantity) FROM {inventory_source_item by sku}"
            f" WHERE sku IN ?{connection.for_update}",
            skus,
        )


def _is_concerned(product: PendingProduct) -> bool:
    change = product.change
    return bool(change.stock or change.sources) or parent_stock.has_new_composition(product)


def _plan(
    batch: Batch,
    items: StockItems,
    sources: OwnedRows,
    levels: low_stock.LowStockLevels,
    product: PendingProduct,
    before: Item | None,
) -> bool:
    """Plan one product's stock. Return whether its parents may have to follow."""
    old_sources = sources.of(product.sku)
    new_sources = _sources_after(old_sources if product.entity else {}, product.change.sources)
    given = product.change.stock | _from_default_source(product, old_sources, new_sources)

    item = (before or NEW_ITEM) | given
    ran_out = before is None or items.ran_out_by_itself(product.id, before)
    if item != before or (ran_out and "qty" in given and not items.has_run_out(item)):
        _settle_flag(items, given, before, item, ran_out)
    _restock_sources(items, product, item, old_sources, new_sources)
    if item != before:
        items.mark_if_low(item)
        items.set(product.id, before, item)
        parent_stock.note_item(batch, product, before, item)

    if batch.structure.sources:
        _mirror(product, given, before, item, new_sources)
        levels.follow(product.sku, before, item, old_sources, new_sources)
        if sources.set(product.sku, new_sources):
            batch.note(product, "sources", old_sources, new_sources, _in_words)
    if before is None or (item == before and new_sources == old_sources):
        return before is None
    return _can_sell(item, new_sources) != _can_sell(before, old_sources)


def _sources_after(current: RowsByKey, members: Members[SourceItem] | None) -> RowsByKey:
    if members is None:
        return current.copy()

    put: RowsByKey = {}
    for item in members.put:
        amount, status = current.get((item.source,), (Decimal(0), 1))
        put[(item.source,)] = (
            amount if item.quantity is None else item.quantity,
            status if item.in_stock is None else int(item.in_stock),
        )
    return merged(current, members, put, [(item.source,) for item in members.remove])


def _from_default_source(product: PendingProduct, before: RowsByKey, after: RowsByKey) -> Item:
    """Return what a change says about the stock item by naming the default source."""
    if (members := product.change.sources) is None:
        return {}
    if DEFAULT_SOURCE in before and DEFAULT_SOURCE not in after:
        return {} if product.change.stock.get("qty") else {"qty": Decimal(0), "is_in_stock": 0}

    given: Item = {}
    for item in members.put:
        if (item.source,) == DEFAULT_SOURCE:
            if item.quantity is not None:
                given["qty"] = item.quantity
            if item.in_stock is not None:
                given["is_in_stock"] = int(item.in_stock)
    return given


def _settle_flag(
    items: StockItems, given: Item, before: Item | None, item: Item, ran_out: bool
) -> None:
    """Too low a quantity puts a product out of stock, and a higher one brings it back.

    One that a person took out comes back only if the change says so.
    """
    if items.has_run_out(item):
        if item["is_in_stock"] or ran_out:
            item["stock_status_changed_auto"] = 1
        elif before and before["is_in_stock"]:
            item["stock_status_changed_auto"] = 0
        item["is_in_stock"] = 0
    elif "is_in_stock" in given:
        item["stock_status_changed_auto"] = 0
    elif ran_out:
        item["is_in_stock"], item["stock_status_changed_auto"] = 1, 0


def _restock_sources(
    items: StockItems, product: PendingProduct, item: Item, before: RowsByKey, after: RowsByKey
) -> None:
    """A source item has no record of who took it out, so one that was empty counts as sold out."""
    threshold = items.setting(item, "min_qty")
    for named in product.change.sources.put if product.change.sources else ():
        key = (named.source,)
        if key == DEFAULT_SOURCE or key not in before or named.in_stock is not None:
            continue
        if named.quantity is not None and before[key][0] <= threshold < named.quantity:
            after[key] = (named.quantity, 1)


def _mirror(
    product: PendingProduct, given: Item, before: Item | None, item: Item, sources: RowsByKey
) -> None:
    """Give the default source the stock item's figures, unless the product is not kept there."""
    figures = (item["qty"] or Decimal(0), item["is_in_stock"])
    if DEFAULT_SOURCE in sources:
        is_due = bool(given)
    elif product.change.sources is not None:
        is_due = bool(given.get("qty"))
    else:
        comes_in = item["is_in_stock"] and not (before and before["is_in_stock"])
        is_due = bool(given.get("qty") or comes_in or ("qty" in given and not sources))

    if is_due:
        sources[DEFAULT_SOURCE] = figures


def _can_sell(item: Item, sources: RowsByKey) -> tuple[object, ...]:
    managed = (item["manage_stock"], item["use_config_manage_stock"])
    return (item["is_in_stock"], any(status for _, status in sources.values()), *managed)


def _in_words(sources: RowsByKey) -> list[Reference]:
    return [
        f"{code}: {shown_number(amount)}{'' if status else ', out of stock'}"
        for (code,), (amount, status) in sorted(sources.items())
    ]
