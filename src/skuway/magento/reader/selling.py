"""Stock and tier prices."""

from collections import defaultdict
from decimal import Decimal

from skuway.magento.reader.batch import Batch, plain
from skuway.magento.schema import TABLES
from skuway.product.change import Members, SourceItem, TierPrice, sku_key

_BOOKKEEPING = {
    "item_id",
    "product_id",
    "stock_id",
    "website_id",
    "low_stock_date",
    "stock_status_changed_auto",
}
_STOCK_COLUMNS = [
    name for name in TABLES["cataloginventory_stock_item"].columns if name not in _BOOKKEEPING
]


def read_stock(batch: Batch) -> None:
    for id_, *cells in batch.connection.rows(
        f"SELECT product_id, {', '.join(_STOCK_COLUMNS)}"
        " FROM {cataloginventory_stock_item by product_id} WHERE product_id IN ? AND stock_id = 1",
        batch.ids(),
    ):
        batch.products[id_].stock = {
            column: plain(cell) if type(cell) is Decimal else cell
            for column, cell in zip(_STOCK_COLUMNS, cells, strict=True)
            if cell is not None
        }


def read_sources(batch: Batch) -> None:
    if not batch.structure.sources:
        return

    found = defaultdict(list)
    for sku, source, quantity, status in batch.connection.rows(
        "SELECT sku, source_code, quantity, status FROM {inventory_source_item by sku}"
        " WHERE sku IN ? ORDER BY 1, 2",
        [product.sku for product in batch.products.values()],
    ):
        found[sku_key(sku)].append(SourceItem(source, plain(quantity), bool(status)))

    for product in batch.products.values():
        product.sources = Members(found[sku_key(product.sku)], exact=True)


def read_tier_prices(batch: Batch) -> None:
    found = defaultdict(list)
    for id_, website, everyone, group, quantity, price, percent in batch.connection.rows(
        "SELECT entity_id, website_id, all_groups, customer_group_id, qty, value, percentage_value"
        " FROM {catalog_product_entity_tier_price by entity_id} WHERE entity_id IN ?"
        " ORDER BY 1, 2, 3, 4, qty + 0",
        batch.ids(),
    ):
        found[id_].append(
            TierPrice(
                plain(quantity),
                price=None if percent else plain(price),
                percent=plain(percent) if percent else None,
                website=website,
                group=None if everyone else group,
            )
        )

    for id_, product in batch.products.items():
        product.tier_prices = Members(found[id_], exact=True)
