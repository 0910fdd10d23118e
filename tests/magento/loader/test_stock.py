from decimal import Decimal

import pytest

from skuway.product.change import (
    Action,
    BundleOption,
    BundleSelection,
    Link,
    ProductChange,
    SourceItem,
    Variant,
)
from tests.support.loading import change, create, product, put, results, rows, without


@pytest.fixture
def shop(any_shop):
    with any_shop.connect() as connection:
        connection.insert_one(
            "inventory_source", source_code="berlin", name="Berlin", country_id="DE", postcode="1"
        )
    return any_shop


def stock(shop, sku):
    """Quantity and flag: the stock item's under `item`, and each source's under its code."""
    found = rows(
        shop,
        "SELECT 'item', qty, is_in_stock FROM {cataloginventory_stock_item}"
        " JOIN {catalog_product_entity} ON entity_id = product_id WHERE sku = ?"
        " UNION SELECT source_code, quantity, status FROM {inventory_source_item} WHERE sku = ?",
        sku,
        sku,
    )
    return {name: (Decimal(amount), flag) for name, amount, flag in found}


def both(amount, flag):
    return {"item": (amount, flag), "default": (amount, flag)}


def source(code, amount, in_stock=None):
    return put(SourceItem(code, Decimal(amount), in_stock))


def chair(*variants, **given):
    listed = put(*(Variant(sku, {"color": sku}) for sku in variants))
    return product("CHAIR", type_id="configurable", variants=listed, **given)


def variant(color, amount):
    return product(color, color=color, stock={"qty": amount})


def test_a_quantity_alone_reaches_the_item_and_the_default_source(shop):
    create(shop, product("A", stock={"qty": 5}))
    assert stock(shop, "A") == both(5, 1)

    create(shop, change("a", stock={"qty": 0}))
    assert stock(shop, "A") == both(0, 0)


def test_a_quantity_brings_a_product_back_only_if_it_ran_out_and_the_change_restocks(shop):
    create(shop, *(product(sku, stock={"qty": 0}) for sku in "AB"))
    create(shop, product("C", stock={"qty": 1, "is_in_stock": 0}))

    create(shop, *(change(sku, stock={"qty": 4}, restocks=sku != "A") for sku in "ABC"))

    assert [stock(shop, sku) for sku in "ABC"] == [both(4, 0), both(4, 1), both(4, 0)]


@pytest.mark.parametrize(
    "setting",
    [
        {"backorders": 1, "use_config_backorders": 0},
        {"manage_stock": 0, "use_config_manage_stock": 0},
    ],
)
def test_no_quantity_stays_in_stock_with_backorders_or_unmanaged_stock(sandbox, setting):
    create(sandbox, product("A", stock={"qty": 0, "is_in_stock": 1, **setting}))

    assert stock(sandbox, "A") == both(0, 1)


def test_stock_that_a_change_only_repeats_stays_as_magento_stored_it(sandbox):
    create(sandbox, product("A", stock={"qty": 0}))
    rows(sandbox, "UPDATE {cataloginventory_stock_item} SET is_in_stock = 1")
    rows(sandbox, "UPDATE {inventory_source_item} SET status = 1")

    assert results(sandbox, change("A", stock={"qty": 0, "is_in_stock": 1})) == {"A": "unchanged"}


def test_only_the_default_source_reaches_the_stock_item(shop):
    create(shop, product("A", sources=source("berlin", 7)))
    assert stock(shop, "A") == {"item": (0, 0), "berlin": (7, 1)}

    create(shop, change("A", sources=source("default", 3, True)))
    assert stock(shop, "A") == both(3, 1) | {"berlin": (7, 1)}

    create(shop, change("A", sources=without(SourceItem("default"))))
    assert stock(shop, "A") == {"item": (0, 0), "berlin": (7, 1)}


def test_a_new_product_does_not_inherit_the_sources_of_a_deleted_one(shop):
    with shop.connect() as connection:
        connection.insert_one("inventory_source_item", source_code="berlin", sku="a", quantity=9)

    create(shop, product("A", stock={"qty": 2}))

    assert stock(shop, "A") == both(2, 1)


@pytest.mark.parametrize("flag", [0, 1])
def test_a_new_variant_brings_its_parent_back_in_stock(shop, flag):
    first = [variant("Red", 0), chair("Red", stock={"is_in_stock": flag})]
    create(shop, *first)
    assert stock(shop, "CHAIR") == {"item": (0, 0)}
    assert set(results(shop, *first).values()) == {"unchanged"}

    create(shop, variant("Blue", 3), chair("Blue"))

    assert stock(shop, "CHAIR") == {"item": (0, 1)}


def test_a_parent_follows_children_that_change_without_it(shop):
    group = product("SET", type_id="grouped", links={"associated": put(Link("Red"))})
    create(shop, variant("Red", 1), chair("Red"), group)

    def flags():
        return [stock(shop, sku)["item"][1] for sku in ("CHAIR", "SET")]

    create(shop, change("Red", stock={"qty": 0}))
    assert flags() == [0, 0]
    create(shop, change("Red", sources=source("berlin", 2)))
    assert flags() == [1, 1]
    create(shop, ProductChange("Red", Action.DELETE))
    assert flags() == [0, 0]


def test_a_parent_that_the_merchant_took_out_of_stock_stays_out(sandbox):
    create(sandbox, variant("Red", 1), chair("Red"), change("CHAIR", stock={"is_in_stock": 0}))

    create(sandbox, *(change("Red", stock={"qty": n, "is_in_stock": 1}) for n in (0, 5)))

    assert stock(sandbox, "CHAIR") == {"item": (0, 0)}


def test_a_bundle_needs_a_product_for_each_required_option(sandbox):
    def kit(sku, needs_legs):
        top = BundleOption("Top", selections=[BundleSelection("Red")])
        legs = BundleOption("Legs", required=needs_legs, selections=[BundleSelection("Blue")])
        return product(sku, type_id="bundle", bundle=put(top, legs))

    create(sandbox, variant("Red", 1), variant("Blue", 0), kit("A", True), kit("B", False))

    assert [stock(sandbox, sku) for sku in "AB"] == [{"item": (0, 0)}, {"item": (0, 1)}]
