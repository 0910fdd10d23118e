"""What indexers and carts are told of a change: all that they need, and no more."""

from decimal import Decimal

import pytest

from skuway.magento.database.indexers import (
    FILTERS,
    PRICE,
    PRODUCT_CATEGORIES,
    RULES,
    SEARCH,
    STOCK,
)
from skuway.product.change import Action, ProductChange, TierPrice, Variant
from tests.support.loading import change, create, product, put, rows, without
from tests.support.storefront_rows import (
    add_catalog_rule,
    changelog,
    invalid_indexers,
    product_id,
    run_indexers,
    update_on_save,
)

TIERS = put(TierPrice(Decimal(1), Decimal(5)))


@pytest.fixture
def shop(mariadb):
    variants = put(Variant("A", {"color": "Red"}), Variant("B", {"color": "Blue"}))
    create(
        mariadb,
        product("A", color="Red", stock={"qty": 3}),
        product("B", color="Blue", stock={"qty": 3}),
        product("CHAIR", type_id="configurable", variants=variants),
    )
    run_indexers(mariadb)
    return mariadb


def test_a_product_that_joins_a_website_reaches_the_rule_indexer_if_a_rule_is_active(shop):
    create(shop, change("A", websites=put("germany")))
    add_catalog_rule(shop)
    create(shop, change("B", websites=put("germany")))

    assert changelog(shop, RULES) == {"B"}


@pytest.mark.parametrize(
    "loss",
    [change("CHAIR", variants=without(Variant("A"))), ProductChange("A", Action.DELETE)],
)
def test_a_parent_that_loses_a_variant_is_reindexed(shop, loss):
    create(shop, loss)

    for indexer in (PRICE, SEARCH, STOCK):
        assert "CHAIR" in changelog(shop, indexer)


def test_a_tier_price_reaches_search_and_a_minimum_quantity_only_the_page(shop):
    create(shop, change("A", tier_prices=TIERS), change("B", stock={"min_sale_qty": 2}))

    assert changelog(shop, SEARCH) == {"A"}
    assert changelog(shop, PRICE) == {"A", "B"}


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"stock": {"qty": 9}}, set()),
        ({"stock": {"qty": 0}}, {PRICE, SEARCH}),
        ({"price": 7}, {PRICE, SEARCH}),
        ({"meta_title": "Chair"}, {PRICE}),
        ({"color": "Green"}, {PRICE, SEARCH, FILTERS}),
        ({"status": 2}, {PRICE, SEARCH, FILTERS, STOCK, PRODUCT_CATEGORIES}),
    ],
)
def test_on_save_only_the_indexes_that_hold_a_change_are_marked(shop, given, expected):
    update_on_save(shop)
    rows(
        shop,
        "UPDATE {catalog_eav_attribute} JOIN {eav_attribute} USING (attribute_id)"
        " SET is_filterable = 1 WHERE attribute_code = 'color'",
    )

    create(shop, change("A", **given))

    assert invalid_indexers(shop) == expected


def test_on_save_a_price_reaches_an_active_rule(shop):
    update_on_save(shop)
    add_catalog_rule(shop)

    create(shop, change("A", price=7))

    assert invalid_indexers(shop) == {PRICE, SEARCH, RULES}


def fill_cart(shop, *lines):
    """Each line is a SKU, or a parent's and its child's."""
    with shop.connect() as connection:
        count = len(lines)
        cart = connection.insert_one(
            "quote", store_id=1, items_count=count, items_qty=2 * count, updated_at="2020-01-01"
        )
        for line in lines:
            parent = None
            for sku in line.split():
                parent = connection.insert_one(
                    "quote_item",
                    quote_id=cart,
                    product_id=product_id(shop, sku),
                    sku=sku,
                    qty=2,
                    parent_item_id=parent,
                )


@pytest.mark.parametrize("given", [{"price": 7}, {"status": 2}, {"tier_prices": TIERS}])
def test_a_cart_is_added_up_again_after_a_change_of_price_or_status(shop, given):
    fill_cart(shop, "CHAIR A")
    fill_cart(shop, "B")

    create(shop, change("A", **given), change("B", name="Renamed"))

    carts = rows(shop, "SELECT trigger_recollect, YEAR(updated_at) FROM {quote} ORDER BY entity_id")
    assert carts == [(1, 2020), (0, 2020)]


def test_a_deleted_product_leaves_carts_with_its_parent_line(shop):
    fill_cart(shop, "CHAIR A", "B")

    create(shop, ProductChange("A", Action.DELETE))

    assert rows(shop, "SELECT sku FROM {quote_item}") == [("B",)]
    assert rows(shop, "SELECT items_count, items_qty, trigger_recollect FROM {quote}") == [
        (1, 2, 1)
    ]


def test_a_deleted_product_takes_its_reviews_and_wishes_with_it(shop):
    with shop.connect() as connection:
        customer = connection.insert_one("customer_entity", email="a@example.com")
        wishes = connection.insert_one("wishlist", customer_id=customer)
        for sku in "AB":
            id_ = product_id(shop, sku)
            connection.insert_one("review", entity_id=1, entity_pk_value=id_, status_id=1)
            wish = connection.insert_one(
                "wishlist_item", wishlist_id=wishes, product_id=product_id(shop, "CHAIR"), qty=1
            )
            connection.insert_one(
                "wishlist_item_option", wishlist_item_id=wish, product_id=id_, code="simple_product"
            )

    create(shop, ProductChange("A", Action.DELETE))

    kept = [(product_id(shop, "B"),)]
    assert rows(shop, "SELECT entity_pk_value FROM {review}") == kept
    assert rows(shop, "SELECT product_id FROM {wishlist_item_option}") == kept


@pytest.mark.parametrize("name", ["CANAPE", "Canapé"])
def test_a_change_that_triggers_cannot_see_reaches_the_page_and_search(mariadb, name):
    create(mariadb, product("A", name="Canape"), product("B", name="Canape B"))
    run_indexers(mariadb)

    create(mariadb, change("A", name=name), change("B", name="Canape C"))

    assert changelog(mariadb, PRICE) == {"A"}
    assert changelog(mariadb, SEARCH) == {"A", "B"}
