import pytest

from skuway.product.change import Action, Category, ProductChange
from tests.support.loading import (
    change,
    configure,
    create,
    exactly,
    product,
    put,
    results,
    rows,
    run,
    stored,
    without,
)

OFFICE_CHAIRS = Category(("Default Category", "Furniture", "Chairs", "Office Chairs"))


def addresses(shop, store="fr"):
    """Each path of a store view: the SKU whose page it is, or where it redirects."""
    return {
        path: target if redirect else sku
        for path, target, redirect, sku in rows(
            shop,
            "SELECT request_path, target_path, redirect_type, sku FROM {url_rewrite}"
            " JOIN {store} USING (store_id) LEFT JOIN {catalog_product_entity} USING (entity_id)"
            " WHERE entity_type = 'product' AND code = ?",
            store,
        )
    }


@pytest.mark.parametrize(
    ("sku", "name", "key"),
    [
        ("A", "Größe Tür & Öl 50% (neu)", "grosse-tur-ol-50-neu"),
        ("A", "Стул™ 1/2", "stultm-1-2"),
        ("A", "e\u0301te\u0301", "ete"),
        ("A-1", "★ !!! ★", "a-1"),
        ("?", "?", "8a8de823d5ed"),
    ],
)
def test_a_key_made_from_a_name_is_never_empty(sandbox, sku, name, key):
    create(sandbox, product(sku, name=name))

    assert addresses(sandbox) == {f"{key}.html": sku}


def test_a_taken_key_refuses_the_later_product_and_names_the_owner(any_shop):
    outcomes = run(
        any_shop, *(product(sku, url_key="one") for sku in "AB"), product("C", name="Sale")
    )

    causes = {one.sku: one.problems[0].cause for one in outcomes if one.result == "refused"}
    assert causes == {
        "B": 'The address one.html (fr) belongs to the product "A".',
        "C": 'The address sale.html (fr) belongs to the category "Default Category/Sale".',
    }
    assert rows(any_shop, "SELECT sku FROM {catalog_product_entity}") == [("A",)]


@pytest.mark.parametrize("batch_size", [1, 500])
def test_on_request_a_made_key_that_is_taken_gets_the_sku(any_shop, batch_size):
    sofas = [product(sku, name="Sofa") for sku in "ABC"]
    options = {"sku_in_taken_url_keys": True, "batch_size": batch_size}

    found = results(any_shop, *sofas, product("D", url_key="sofa"), **options)

    assert addresses(any_shop) == {"sofa.html": "A", "sofa-b.html": "B", "sofa-c.html": "C"}
    assert found["D"] == "url_key_taken"
    assert set(results(any_shop, *sofas, **options).values()) == {"unchanged"}


@pytest.mark.parametrize("dry_run", [False, True])
@pytest.mark.parametrize("batch_size", [1, 2, 500])
def test_products_can_pass_their_keys_around(any_shop, batch_size, dry_run):
    create(any_shop, *(product(sku, url_key=sku) for sku in "abc"))
    moves = [change("a", url_key="b"), change("b", url_key="c"), change("c", url_key="a")]

    outcomes = create(any_shop, *moves, batch_size=batch_size, dry_run=dry_run)

    assert {one.result for one in outcomes} == {"updated"}
    assert addresses(any_shop) == dict(
        zip(("a.html", "b.html", "c.html"), "abc" if dry_run else "cab", strict=True)
    )


def test_a_swap_with_a_refused_product_leaves_both_as_they_were(sandbox):
    create(sandbox, *(product(sku, url_key=sku) for sku in "ab"))

    found = results(sandbox, change("a", url_key="b"), change("b", url_key="a", name=None))

    assert found == {"a": "url_key_taken", "b": "missing_value"}
    assert addresses(sandbox) == {"a.html": "a", "b.html": "b"}


@pytest.mark.parametrize("batch_size", [1, 500])
def test_a_key_can_be_taken_from_a_product_that_a_later_row_deletes(sandbox, batch_size):
    create(sandbox, product("OLD", url_key="sofa"))

    changes = [product("NEW", url_key="sofa"), ProductChange("OLD", Action.DELETE)]
    create(sandbox, *changes, batch_size=batch_size)

    assert addresses(sandbox) == {"sofa.html": "NEW"}


def test_old_addresses_redirect_once_with_no_chain_and_no_loop(any_shop):
    create(any_shop, product("A", url_key="one"))

    create(any_shop, change("A", url_key="two"), change("A", url_key="three"))
    assert addresses(any_shop) == {
        "one.html": "three.html",
        "two.html": "three.html",
        "three.html": "A",
    }

    create(any_shop, change("A", url_key="one"))
    assert addresses(any_shop) == {
        "one.html": "A",
        "two.html": "one.html",
        "three.html": "one.html",
    }


def test_the_shop_or_the_change_may_ask_for_no_redirect(sandbox):
    create(sandbox, product("A", url_key="a"), product("B", url_key="b"))

    create(sandbox, change("A", url_key="a2", keep_old_urls=False))
    configure(sandbox, "catalog/seo/save_rewrites_history", "0")
    create(sandbox, change("B", url_key="b2"))

    assert addresses(sandbox) == {"a2.html": "A", "b2.html": "B"}


def test_pages_follow_visibility_and_websites(sandbox):
    create(sandbox, product("A", url_key="a", websites=put("base", "germany")))

    create(sandbox, change("A", "en", visibility=1), change("A", websites=without("germany")))

    assert [addresses(sandbox, store) for store in ("fr", "en", "de")] == [{"a.html": "A"}, {}, {}]


def test_a_key_that_the_shop_has_keeps_its_spelling(sandbox):
    create(sandbox, product("A", url_key="a_b"))
    rows(sandbox, "UPDATE {catalog_product_entity_varchar} SET value = 'a_b' WHERE value = 'a-b'")

    create(sandbox, change("A", url_key="a_b"))

    assert stored(sandbox, "A", "url_key") == {"admin": "a_b"}


def test_a_lost_page_comes_back_with_the_next_import(sandbox):
    create(sandbox, product("A", url_key="a"))
    rows(sandbox, "DELETE FROM {url_rewrite} WHERE entity_type = 'product'")

    assert results(sandbox, product("A", url_key="a")) == {"A": "updated"}
    assert addresses(sandbox) == {"a.html": "A"}


def test_category_addresses_use_each_views_keys_and_include_anchors(any_shop):
    configure(any_shop, "catalog/seo/generate_category_product_rewrites", "1")
    rows(
        any_shop,
        "UPDATE {catalog_category_entity_int} SET value = (entity_id = 7) WHERE attribute_id IN"
        " (SELECT attribute_id FROM {eav_attribute} WHERE attribute_code = 'is_anchor')",
    )
    clearance = Category(("Default Category", "Sale", "Clearance"))
    create(any_shop, product("A", url_key="a", categories=put(OFFICE_CHAIRS, clearance)))
    assert addresses(any_shop).keys() >= {"sale/a.html", "sale/clearance/a.html"}

    create(any_shop, change("A", categories=exactly(OFFICE_CHAIRS)), change("A", url_key="b"))

    assert addresses(any_shop) == {
        "a.html": "b.html",
        "b.html": "A",
        "meubles/chaises/office-chairs/a.html": "meubles/chaises/office-chairs/b.html",
        "meubles/chaises/office-chairs/b.html": "A",
    }
    listed = rows(any_shop, "SELECT category_id FROM {catalog_url_rewrite_product_category}")
    assert listed == [(5,), (5,)]
