import pytest

from skuway.product.change import SourceItem
from skuway.product.outcome import Difference
from tests.support.loading import change, create, product, put, results, rows, run, stored
from tests.support.storefront_rows import changelog, product_id, reserve, run_indexers


def skus(shop, table):
    return sorted(sku for (sku,) in rows(shop, f"SELECT sku FROM {{{table}}}"))


def test_sources_and_reservations_follow_a_new_sku_and_a_second_try_changes_nothing(any_shop):
    create(any_shop, product("OLD", sources=put(SourceItem("default", 5))))
    reserve(any_shop, "OLD", 2)
    reserve(any_shop, "NEW", 9)
    id_ = product_id(any_shop, "OLD")

    [dry] = run(any_shop, change("OLD", new_sku="NEW"), dry_run=True)
    assert dry.differences == [Difference("sku", "OLD", "NEW")]
    assert results(any_shop, change("OLD", new_sku=" NEW ")) == {"OLD": "updated"}
    assert results(any_shop, change("OLD", new_sku="NEW")) == {"OLD": "unchanged"}

    assert product_id(any_shop, "NEW") == id_
    assert skus(any_shop, "catalog_product_entity") == ["NEW"]
    assert skus(any_shop, "inventory_source_item") == ["NEW"]
    assert rows(any_shop, "SELECT sku, quantity FROM {inventory_reservation}") == [("NEW", -2)]


def test_only_the_letter_case_may_change_and_search_learns_of_it(mariadb):
    create(mariadb, product("a", stock={"qty": 1}))
    run_indexers(mariadb)

    create(mariadb, change("a", new_sku="A"))

    assert skus(mariadb, "inventory_source_item") == ["A"]
    assert changelog(mariadb, "catalogsearch_fulltext") == {"A"}


@pytest.mark.parametrize(
    ("sku", "new_sku", "code"),
    [("A", "b", "sku_taken"), ("X", "Y", "unknown_sku"), ("A", "N" * 65, "too_long")],
)
def test_a_rename_that_cannot_be_done_is_refused(sandbox, sku, new_sku, code):
    create(sandbox, product("A"), product("B"))

    assert results(sandbox, change(sku, new_sku=new_sku)) == {sku: code}
    assert skus(sandbox, "catalog_product_entity") == ["A", "B"]


@pytest.mark.parametrize("batch_size", [1, 500])
def test_later_changes_in_the_run_see_the_new_sku(any_shop, batch_size):
    create(any_shop, product("A"), product("B"))
    changes = [change("A", new_sku="C"), change("B", new_sku="C"), change("C", name="Third")]

    found = results(any_shop, *changes, batch_size=batch_size)

    assert found == {"A": "updated", "B": "sku_taken", "C": "updated"}
    assert stored(any_shop, "C", "name") == {"admin": "Third"}
