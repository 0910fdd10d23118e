from tests.storefront.case import Round, case
from tests.storefront.cases.stock import CLEAR, at_source
from tests.storefront.writers import FIXED_TAX

DISCOUNTED = "discounted"
"""The second website's catalog rule halves the price of a product with this in its SKU."""


def on_both_websites(shop):
    return {
        "product_websites": ",".join(site.website for site in shop.magento.sites),
        "inventory_source_items": f"source_code=default,quantity=5|{at_source(5)}",
    }


@case
def price_of_a_product_in_a_cart(shop):
    item = shop.create()
    yield Round.CREATE
    cart = shop.cart().add(item.sku, 2)
    shop.expect("the cart before", cart.totals()["subtotal"], 20)
    shop.look(item)

    shop.change(item, price=15)
    yield Round.CHANGE
    shop.expect_for_sale(item, 15)
    shop.expect_open_cart(cart, 30)
    statement = "SELECT subtotal FROM {sales_order} WHERE entity_id = ?"
    shop.expect("the order", shop.magento.sql(statement, cart.order()), [(30,)])


@case
def special_price(shop):
    item = shop.create()
    yield Round.CREATE
    shop.look(item)

    shop.change(item, special_price=7)
    yield Round.CHANGE
    shop.expect_for_sale(item, 7)

    shop.change(item, special_price=CLEAR)
    yield Round.CHANGE_BACK
    shop.expect_for_sale(item, 10)


@case
def tier_price(shop):
    item = shop.create()
    yield Round.CREATE
    shop.look(item)

    tier = "qty=3,price=8,value_type=fixed,website=All Websites,customer_group=ALL GROUPS"
    shop.change(item, tier_prices=tier)
    yield Round.CHANGE
    shop.expect("the page names the tier", "Buy 3 for" in shop.expect_page(item).text, True)
    shop.expect_cart(item, 24, quantity=3)


@case
def price_of_one_website(shop):
    item = shop.create(**on_both_websites(shop))
    yield Round.CREATE
    shop.look(item)
    shop.look(item, site=1)

    shop.change(item, store_view_code=shop.magento.sites[1].store, price=12)
    yield Round.CHANGE
    shop.expect_for_sale(item, 12, site=1)
    shop.expect_page(item, price=10)


@case
def joining_a_website_with_a_catalog_rule(shop):
    both = on_both_websites(shop)
    item = shop.create(DISCOUNTED, inventory_source_items=both["inventory_source_items"])
    yield Round.CREATE
    shop.expect_page(item, site=1, status=404)
    shop.expect_listed({}, site=1)

    shop.change(item, product_websites=both["product_websites"])
    yield Round.CHANGE
    shop.expect_for_sale(item, 5, site=1)

    shop.change(item, price=30)
    yield Round.CHANGE_BACK
    shop.expect_for_sale(item, 15, site=1)


@case
def fixed_product_tax(shop):
    item = shop.create()
    yield Round.CREATE
    shop.look(item)

    shop.change(item, **{FIXED_TAX: "country=US,value=2"})
    yield Round.CHANGE
    shop.expect_page(item, price=12)
    shop.expect("the category", shop.listing().products, {item.name: 12})
    statement = "SELECT weee_tax_applied_amount FROM {sales_order_item} WHERE order_id = ?"
    order_id = shop.cart().add(item.sku).order()
    shop.expect("the order's tax", shop.magento.sql(statement, order_id), [(2,)])


@case
def custom_option_with_a_title_and_price_for_one_website(shop):
    item = shop.create(**on_both_websites(shop))
    yield Round.CREATE
    shop.look(item)
    shop.look(item, site=1)

    shop.change(
        item, custom_options="name=Engraving,type=field,required=0,price=2,price_type=fixed"
    )
    store = shop.magento.sites[1].store
    shop.change(item, store_view_code=store, custom_options="name=Gravur,price=3")
    yield Round.CHANGE
    statement = "SELECT option_id FROM {catalog_product_option} WHERE product_id = ?"
    [(option_id,)] = shop.magento.sql(statement, shop.product_id(item))
    chosen = [{"option_id": str(option_id), "option_value": "AB"}]
    for site, title, subtotal in ((0, "Engraving", 12), (1, "Gravur", 13)):
        shop.expect(f"the page has {title}", title in shop.expect_page(item, site).text, True)
        shop.expect_cart(item, subtotal, site, custom_options=chosen)
