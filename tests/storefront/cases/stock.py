from tests.storefront.case import Round, case
from tests.storefront.magento import SOURCE

CLEAR = "__EMPTY__VALUE__"


def in_second_stock(shop, quantity):
    return {
        "product_websites": shop.magento.sites[1].website,
        "qty": "",
        "is_in_stock": "",
        "inventory_source_items": at_source(quantity),
    }


def at_source(quantity):
    return f"source_code={SOURCE},quantity={quantity}"


@case
def restock(shop):
    item = shop.create(qty=3)
    yield Round.CREATE
    shop.expect_for_sale(item, 10)

    shop.change(item, qty=0)
    yield Round.STOCK
    shop.expect_sold_out(item)

    shop.change(item, qty=9, is_in_stock=1)
    yield Round.RESTOCK
    shop.expect_for_sale(item, 10)


@case
def first_stock_of_a_product_created_without_any(shop):
    item = shop.create(qty=0, is_in_stock="")
    yield Round.CREATE
    shop.expect_sold_out(item)

    shop.change(item, qty=4)
    yield Round.RESTOCK
    shop.expect_for_sale(item, 10)


@case
def restock_after_orders_took_all(shop):
    item = shop.create(qty=2)
    yield Round.CREATE
    shop.cart().add(item.sku, 2).order()
    shop.look(item)

    shop.change(item, qty=5)
    yield Round.RESTOCK
    shop.expect_for_sale(item, 10)
    shop.expect_cart(item, None, quantity=4)


@case
def quantity_lowered_to_what_is_reserved(shop):
    item = shop.create(qty=5)
    yield Round.CREATE
    shop.cart().add(item.sku, 2).order()
    shop.look(item)

    shop.change(item, qty=2)
    yield Round.STOCK
    shop.expect_sold_out(item, "all_reserved")


@case
def backorders(shop):
    item = shop.create(qty=0, is_in_stock=0)
    yield Round.CREATE
    shop.look(item)

    shop.change(item, allow_backorders=1, is_in_stock=1)
    yield Round.RESTOCK
    shop.pass_by_category_cache_through_rest()
    shop.expect_for_sale(item, 10)


@case
def restock_in_a_second_stock(shop):
    item = shop.create(**in_second_stock(shop, 3))
    yield Round.CREATE
    shop.expect_for_sale(item, 10, site=1)

    shop.change(item, inventory_source_items=at_source(0))
    yield Round.STOCK
    shop.expect_sold_out(item, site=1)

    shop.change(item, inventory_source_items=at_source(6))
    yield Round.RESTOCK
    shop.expect_for_sale(item, 10, site=1)


@case
def source_item_deleted_in_a_second_stock(shop):
    item = shop.create(**in_second_stock(shop, 3))
    yield Round.CREATE
    shop.look(item, site=1)

    shop.change(item, inventory_source_items=CLEAR)
    yield Round.STOCK
    shop.expect_sold_out(item, "no_source", site=1)


@case(only="hub", needs_database=True)
def stranded_by_an_earlier_version(shop):
    item = shop.create(qty=0)
    yield Round.CREATE
    statement = "UPDATE {cataloginventory_stock_item} SET qty = 9, is_in_stock = 1"
    shop.magento.sql(f"{statement} WHERE product_id = ?", shop.product_id(item))
    statement = "UPDATE {inventory_source_item} SET quantity = 9, status = 1 WHERE sku = ?"
    shop.magento.sql(statement, item.sku)
    yield Round.STOCK
    shop.expect_page(item, in_stock=False)
    shop.expect_listed({})
    shop.expect_reasons(item, "stranded")

    shop.writer.skuway.run("drift", "--publish-ours", item.sku)
    yield Round.RESTOCK
    shop.expect_for_sale(item, 10)
