"""Putting a shop's tables in the states that Magento's indexers, orders and admin leave."""

from tests.support.loading import rows

INDEXERS = (
    "cataloginventory_stock",
    "inventory",
    "catalog_product_price",
    "catalogsearch_fulltext",
    "catalogrule_product",
    "catalog_product_attribute",
    "catalog_product_category",
    "catalog_category_product",
)


def product_id(shop, sku):
    return rows(shop, "SELECT entity_id FROM {catalog_product_entity} WHERE sku = ?", sku)[0][0]


def run_indexers(shop):
    """As Magento with MSI: a stock status is copied, and falls with the stock item's flag."""
    before = dict(
        rows(shop, "SELECT product_id, stock_status FROM {cataloginventory_stock_status}")
    )
    items = rows(shop, "SELECT product_id, qty, is_in_stock FROM {cataloginventory_stock_item}")
    with shop.connect() as connection:
        connection.insert(
            "cataloginventory_stock_status",
            ("product_id", "website_id", "stock_id", "qty", "stock_status"),
            [(id_, 0, 1, qty, flag and before.get(id_, 1)) for id_, qty, flag in items],
            update=("qty", "stock_status"),
        )
        for indexer in INDEXERS:
            if f"{indexer}_cl" in shop.tables:
                connection.execute(f"DELETE FROM {{{indexer}_cl}}")
        connection.execute("UPDATE {indexer_state} SET status = 'valid'")


def listed_in_stock(shop):
    statement = (
        "SELECT sku FROM {cataloginventory_stock_status}"
        " JOIN {catalog_product_entity} ON entity_id = product_id WHERE stock_status = 1"
    )
    return {sku for (sku,) in rows(shop, statement)}


def changelog(shop, indexer):
    statement = (
        f"SELECT sku FROM {{{indexer}_cl}} JOIN {{catalog_product_entity}} USING (entity_id)"
    )
    return {sku for (sku,) in rows(shop, statement)}


def update_on_save(shop):
    rows(shop, "UPDATE {mview_state} SET mode = 'disabled'")


def invalid_indexers(shop):
    found = rows(shop, "SELECT indexer_id FROM {indexer_state} WHERE status = 'invalid'")
    return {name for (name,) in found}


def reserve(shop, sku, quantity, stock_id=1):
    with shop.connect() as connection:
        connection.insert_one(
            "inventory_reservation", stock_id=stock_id, sku=sku, quantity=-quantity
        )


def strand(shop, *skus):
    ids = [product_id(shop, sku) for sku in skus]
    rows(
        shop,
        "UPDATE {cataloginventory_stock_status} SET stock_status = 0 WHERE product_id IN ?",
        ids,
    )


def add_second_stock(shop):
    """The website `germany` sells from stock 2, which has the sources berlin and hamburg."""
    with shop.connect() as connection:
        connection.insert_one("inventory_stock", stock_id=2, name="Germany")
        for code in ("berlin", "hamburg"):
            connection.insert_one(
                "inventory_source", source_code=code, name=code, country_id="DE", postcode="1"
            )
            connection.insert_one(
                "inventory_source_stock_link", stock_id=2, source_code=code, priority=1
            )
        connection.execute(
            "UPDATE {inventory_stock_sales_channel} SET stock_id = 2 WHERE code = 'germany'"
        )


def add_catalog_rule(shop, conditions="{}"):
    with shop.connect() as connection:
        connection.insert_one(
            "catalogrule", name="Sale", is_active=1, conditions_serialized=conditions
        )
