"""What indexers and caches are told of a category or an attribute."""

from skuway.magento.database.indexers import CATEGORY_PRODUCTS, PRODUCT_CATEGORIES, SEARCH
from skuway.magento.structure.reading import read_structure
from skuway.magento.structure.writing import create_categories, create_options
from skuway.product.change import Category
from tests.support.loading import create, product, put, rows
from tests.support.storefront_rows import (
    add_catalog_rule,
    changelog,
    invalid_indexers,
    run_indexers,
    update_on_save,
)
from tests.support.structure_files import verdicts

ROOT = "Default Category"


def logged_paths(shop):
    structure = read_structure(shop)
    logged = rows(shop, f"SELECT entity_id FROM {{{CATEGORY_PRODUCTS}_cl}}")
    return {"/".join(node.path[1:]) for (id_,) in logged if (node := structure.category(id_))}


def test_a_renamed_category_gets_a_changelog_row(mariadb, load_structure):
    run_indexers(mariadb)

    load_structure(mariadb, f"path,name\n{ROOT}/Sale,Bargains")

    assert logged_paths(mariadb) == {"Bargains"}
    assert mariadb.stale_caches == set()


def test_a_new_category_brings_one_that_the_cached_menu_shows(mariadb):
    run_indexers(mariadb)

    create_categories(mariadb, [(ROOT, "Garden")])

    assert logged_paths(mariadb) & {"Furniture", "Sale"}
    assert mariadb.stale_caches == set()


def test_the_first_category_of_a_menu_needs_the_caches_cleaned(sandbox):
    create_categories(sandbox, [("Outlet", "Garden")])

    assert sandbox.stale_caches == {"block_html", "full_page"}


def test_the_products_of_a_deleted_category_are_reindexed(mariadb, load_structure):
    create(mariadb, product("A", categories=put(Category((ROOT, "Sale")))), product("B"))
    run_indexers(mariadb)

    load_structure(mariadb, f"path\n{ROOT}/Sale", mode="delete")

    assert changelog(mariadb, SEARCH) == changelog(mariadb, PRODUCT_CATEGORIES) == {"A"}


def test_a_new_option_makes_the_attribute_cache_stale_and_no_index(sandbox):
    update_on_save(sandbox)
    color = read_structure(sandbox).attributes["color"]

    create_options(sandbox, color, ["Red"])
    assert sandbox.stale_caches == set()
    create_options(sandbox, color, ["Mauve"])
    assert sandbox.stale_caches >= {"eav", "full_page"}
    assert invalid_indexers(sandbox) == set()


def test_only_a_new_attribute_that_is_searched_rebuilds_the_search_index(sandbox, load_structure):
    header = "attribute_code,frontend_label,frontend_input,is_searchable\n"

    load_structure(sandbox, header + "note,Note,text,0")
    assert invalid_indexers(sandbox) == set()
    load_structure(sandbox, header + "maker,Maker,text,1")
    assert SEARCH in invalid_indexers(sandbox)
    assert "config" in sandbox.stale_caches


def test_an_attribute_in_a_price_rule_is_not_deleted(mariadb, load_structure):
    add_catalog_rule(mariadb, '{"conditions":[{"attribute":"designer","value":"Eames"}]}')

    outcomes = load_structure(mariadb, "attribute_code\ndesigner\ntagline", mode="delete")

    assert verdicts(outcomes) == {"designer": "attribute_in_use", "tagline": "deleted"}


def test_a_categorys_layout_makes_the_layout_cache_stale(sandbox, load_structure):
    load_structure(sandbox, "path,custom_apply_to_products\nDefault Category/Sale,1")

    assert sandbox.stale_caches == {"layout", "full_page"}
