"""These run last, with settings that are locked in `env.php` and absent from the database."""

from tests.storefront.case import Round, case
from tests.storefront.cases.prices import on_both_websites

SUFFIX = ".htm"
SETTINGS = {
    "catalog/seo/product_url_suffix": (SUFFIX, ".html"),
    "cataloginventory/item_options/backorders": ("1", "0"),
    "catalog/price/scope": ("1", "1"),
}
"""Each with its value for these cases, and that for all others."""


@case(locked=True)
def locked_url_suffix_and_backorders(shop):
    item = shop.create()
    yield Round.CREATE
    shop.expect_for_sale(item, 10)

    shop.change(item, qty=0)
    yield Round.CHANGE
    shop.expect_for_sale(item, 10)


@case(locked=True)
def locked_price_scope(shop):
    item = shop.create(**on_both_websites(shop))
    yield Round.CREATE

    shop.change(item, store_view_code=shop.magento.sites[1].store, price=12)
    yield Round.CHANGE
    shop.expect_page(item, site=1, price=12)
    shop.expect_page(item, price=10)


@case(only="import", locked=True, needs_database=True)
def locked_settings_that_cannot_be_read(shop):
    priced, stocked = shop.create("priced", **on_both_websites(shop)), shop.create("stocked")
    yield Round.CREATE
    shop.look(priced)

    rows = [
        {"sku": priced.sku, "url_key": priced.sku},
        {"sku": priced.sku, "store_view_code": shop.magento.sites[1].store, "price": 12},
        {"sku": stocked.sku, "qty": 0},
    ]
    skuway = shop.without_command
    receipt = skuway.run("import", skuway.file(rows), "--refused", skuway.folder, may_refuse=True)
    yield Round.CHANGE
    codes = {
        one["sku"]: [why["code"] for why in one.get("problems", ())] for one in receipt["outcomes"]
    }
    shop.expect("the quantity that depends on backorders", codes[stocked.sku], ["locked_setting"])
    shop.expect_page(stocked, in_stock=True)
    shop.expect_page(priced, price=10)
    shop.expect_page(priced, site=1, price=12)
