"""The stock indexes that the storefront reads, and that Magento's indexers cannot put right."""

from decimal import Decimal

import pytest

from skuway.magento.database.shop import open_shop
from skuway.magento.salability import find_stranded, free_stranded, read_inventory
from skuway.magento.structure.reading import read_structure
from skuway.product.change import Action, ProductChange, SourceItem, Variant
from tests.support.loading import change, create, product, put, results, rows, run, without
from tests.support.storefront_rows import (
    add_second_stock,
    changelog,
    listed_in_stock,
    product_id,
    reserve,
    run_indexers,
    strand,
)


def variant(color, **given):
    return product(color, color=color, **given)


def chair(*colors):
    variants = put(*(Variant(color, {"color": color}) for color in colors))
    return product("CHAIR", type_id="configurable", variants=variants)


def load_and_index(shop, *changes):
    create(shop, *changes)
    run_indexers(shop)
    return listed_in_stock(shop)


def test_a_restocked_product_is_listed_again_with_its_parent(any_shop):
    load_and_index(any_shop, variant("Red", stock={"qty": 3}), chair("Red"))

    assert load_and_index(any_shop, change("Red", stock={"qty": 0})) == set()
    assert load_and_index(any_shop, change("Red", stock={"qty": 9})) == {"Red", "CHAIR"}


def test_the_price_and_search_indexers_learn_of_a_restock_and_not_of_a_mere_quantity(mariadb):
    load_and_index(mariadb, variant("Red"), chair("Red"), product("A", stock={"qty": 1}))

    create(mariadb, change("Red", stock={"qty": 9}), change("A", stock={"qty": 9}))

    for indexer in ("catalog_product_price", "catalogsearch_fulltext"):
        assert changelog(mariadb, indexer) == {"Red", "CHAIR"}


def test_a_quantity_that_is_all_reserved_is_not_listed(any_shop):
    load_and_index(any_shop, variant("Red", stock={"qty": 5}), chair("Red"))
    reserve(any_shop, "Red", 2)

    assert load_and_index(any_shop, change("Red", stock={"qty": 2})) == set()
    assert load_and_index(any_shop, change("Red", stock={"qty": 3})) == {"Red", "CHAIR"}


def test_a_parent_comes_back_with_a_child_that_is_enabled_or_added(sandbox):
    in_stock = {"stock": {"qty": 1}}
    load_and_index(sandbox, variant("Red", **in_stock), variant("Blue", **in_stock), chair("Red"))

    assert "CHAIR" not in load_and_index(sandbox, change("Red", status=2))
    assert "CHAIR" in load_and_index(sandbox, change("Red", status=1))
    assert "CHAIR" not in load_and_index(sandbox, change("Red", stock={"qty": 0}))
    assert "CHAIR" in load_and_index(sandbox, chair("Blue"))


def test_a_delivery_that_repeats_the_quantity_frees_a_stranded_product(any_shop):
    load_and_index(any_shop, product("A", stock={"qty": 9}))
    strand(any_shop, "A")
    repeat = change("A", stock={"qty": 9})

    [dry] = run(any_shop, repeat, dry_run=True)
    assert [one.field for one in dry.differences] == ["stock_status"]
    assert listed_in_stock(any_shop) == set()

    assert results(any_shop, repeat) == {"A": "updated"}
    assert listed_in_stock(any_shop) == {"A"}
    assert results(any_shop, repeat) == {"A": "unchanged"}


def test_stranded_products_are_found_and_freed_with_their_family(any_shop):
    stock = {"qty": 2}
    load_and_index(
        any_shop, variant("Red", stock=stock), chair("Red"), product("SOLD", stock=stock)
    )
    reserve(any_shop, "SOLD", 2)
    strand(any_shop, "Red", "CHAIR", "SOLD")
    family = {product_id(any_shop, sku) for sku in ("Red", "CHAIR")}

    inventory = read_inventory(any_shop, read_structure(any_shop))
    with any_shop.connect() as connection:
        assert set(find_stranded(connection, inventory)) == family

    assert (
        free_stranded(any_shop, [product_id(any_shop, sku) for sku in ("CHAIR", "SOLD")]) == family
    )
    assert listed_in_stock(any_shop) == {"Red", "CHAIR"}
    if not any_shop.is_sandbox:
        assert changelog(any_shop, "catalogsearch_fulltext") == {"Red", "CHAIR"}


@pytest.fixture
def two_stocks(mariadb_database, mariadb_url):
    """With the index of stock 2, which Magento makes when it first fills it."""
    mariadb_database.run(
        "CREATE TABLE inventory_stock_2"
        " (sku varchar(64) PRIMARY KEY, quantity decimal(12,4), is_salable tinyint)"
    )
    with open_shop(mariadb_url) as shop:
        add_second_stock(shop)
        yield shop
    mariadb_database.run("DROP TABLE inventory_stock_2")


def second_index(shop):
    return {row[0]: row[1:] for row in rows(shop, "SELECT * FROM {inventory_stock_2}")}


def at(**quantities):
    return put(*(SourceItem(code, Decimal(amount)) for code, amount in quantities.items()))


def test_the_index_of_another_stock_follows_deleted_source_items(two_stocks):
    create(two_stocks, variant("Red"))
    create(two_stocks, change("Red", sources=at(berlin=2, hamburg=3)), chair("Red"))
    assert second_index(two_stocks) == {"Red": (5, 1), "CHAIR": (5, 1)}
    run_indexers(two_stocks)

    create(two_stocks, change("Red", sources=without(SourceItem("berlin"))))
    assert second_index(two_stocks)["Red"] == (3, 1)
    create(two_stocks, change("Red", sources=without(SourceItem("hamburg"))))
    assert second_index(two_stocks) == {}
    assert changelog(two_stocks, "catalogsearch_fulltext") == {"Red", "CHAIR"}


def test_it_follows_backorders_and_forgets_a_deleted_product(two_stocks):
    create(two_stocks, product("A", sources=at(berlin=0)))

    create(two_stocks, change("A", stock={"backorders": 1, "use_config_backorders": 0}))
    assert second_index(two_stocks) == {"A": (0, 1)}
    create(two_stocks, ProductChange("A", Action.DELETE))
    assert second_index(two_stocks) == {}
