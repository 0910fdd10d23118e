import time
from concurrent.futures import ThreadPoolExecutor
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


def deliver(shop, *quantities):
    for amount in quantities:
        create(shop, change("A", stock={"qty": amount}))


def ship_all(shop):
    """What Magento's shipment of the last unit does: it leaves no note of the cause."""
    rows(shop, "UPDATE {inventory_source_item} SET quantity = 0, status = 0")
    rows(shop, "UPDATE {cataloginventory_stock_item} SET qty = 0, is_in_stock = 0")


@pytest.mark.parametrize("first", [{}, {"qty": 0}, {"qty": 0, "is_in_stock": 0}, {"qty": 5}])
def test_a_quantity_brings_back_a_product_that_ran_out(sandbox, first):
    create(sandbox, product("A", stock=first))

    deliver(sandbox, 0, 8)

    assert stock(sandbox, "A") == both(8, 1)


def test_a_quantity_brings_back_a_product_that_orders_sold_out(shop):
    create(shop, product("A", stock={"qty": 5}))
    ship_all(shop)

    deliver(shop, 5)

    assert stock(shop, "A") == both(5, 1)


def test_it_also_does_if_the_stock_was_low_before_the_last_shipment(mariadb):
    low = {"qty": 2, "notify_stock_qty": 5, "use_config_notify_stock_qty": 0}
    create(mariadb, product("A", stock=low))
    rows(mariadb, "UPDATE {cataloginventory_stock_item} SET low_stock_date = '2020-01-01'")
    with mariadb.connect() as connection:
        order = connection.insert_one("sales_order", store_id=1)
        sold = connection.value("SELECT entity_id FROM {catalog_product_entity}")
        connection.insert_one("sales_order_item", order_id=order, product_id=sold)
        connection.insert_one("sales_shipment", order_id=order)
    ship_all(mariadb)

    deliver(mariadb, 5)

    assert stock(mariadb, "A") == both(5, 1)


@pytest.mark.parametrize("decision", [{"is_in_stock": 0}, {"qty": 0, "is_in_stock": 0}])
def test_no_quantity_brings_back_a_product_that_a_person_took_out(shop, decision):
    create(shop, product("A", stock={"qty": 0}))
    deliver(shop, 3)
    create(shop, change("A", stock=decision))

    deliver(shop, 4, 0, 8)

    assert stock(shop, "A") == both(8, 0)


@pytest.mark.parametrize("code", ["default", "berlin"])
def test_a_source_that_sold_out_comes_back_and_one_that_was_taken_out_does_not(shop, code):
    create(shop, product("A", sources=source(code, 2)))
    ship_all(shop)
    create(shop, product("B", sources=source(code, 2, False)))

    create(shop, *(change(sku, sources=source(code, 6)) for sku in "AB"))

    assert [stock(shop, sku)[code] for sku in "AB"] == [(6, 1), (6, 0)]


def test_a_shipment_during_a_change_of_the_flag_lowers_both_quantities(mariadb):
    create(mariadb, product("A", stock={"qty": 10}))

    with mariadb.connect() as shipment, ThreadPoolExecutor(1) as pool:
        with shipment.transaction():
            shipment.execute("UPDATE {inventory_source_item} SET quantity = 7")
            shipment.execute("UPDATE {cataloginventory_stock_item} SET qty = 7")
            load = pool.submit(create, mariadb, change("A", stock={"is_in_stock": 0}))
            while not load.done() and not rows(
                mariadb,
                "SELECT 1 FROM information_schema.processlist WHERE db = DATABASE()"
                " AND id <> CONNECTION_ID() AND time >= 1 AND info IS NOT NULL",
            ):
                time.sleep(0.05)
        load.result()

    assert stock(mariadb, "A") == both(7, 0)


def test_a_sku_that_is_made_again_starts_without_reservations(shop):
    create(shop, product("A", stock={"qty": 3}), product("KEPT", stock={"qty": 3}))
    with shop.connect() as connection:
        for sku in ("A", "KEPT", "deleted-elsewhere"):
            connection.insert_one("inventory_reservation", stock_id=1, sku=sku, quantity=-3)

    create(shop, ProductChange("A", Action.DELETE), product("DELETED-ELSEWHERE"))

    assert list(rows(shop, "SELECT sku FROM {inventory_reservation}")) == [("KEPT",)]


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
