import pytest

from skuway.magento.structure.reading import read_structure
from skuway.magento.structure.writing import create_categories, write_structure
from skuway.product.change import Category
from skuway.product.structure_change import CategoryChange
from tests.magento.structure.writing.test_categories import addresses, miscounted
from tests.support.loading import configure, create, product, put
from tests.support.storefront_rows import changelog, run_indexers
from tests.support.structure_files import verdicts

ROOT, ENGLISH = "Default Category", 2


@pytest.fixture
def shop(any_shop):
    configure(any_shop, "catalog/seo/generate_category_product_rewrites", "1")
    create_categories(any_shop, [(ROOT, "Garden"), (ROOT, "House", "Seats", "Stools")])
    create(any_shop, product("A", categories=put(Category((ROOT, "House", "Seats", "Stools")))))
    run_indexers(any_shop)
    return any_shop


def edit(shop, names, parent=None, dry_run=False, **values):
    structure = read_structure(shop)
    change = CategoryChange(
        name="it",
        path=(),
        id=structure.category(names).id,
        parent_id=parent and structure.category(parent).id,
        values={"admin": values},
    )
    [outcome] = write_structure(shop, [change], dry_run=dry_run).outcomes
    return verdicts({"it": outcome})["it"]


def test_a_moved_branch_redirects_its_urls_and_those_of_its_products(shop):
    seats = (ROOT, "House", "Seats")
    assert edit(shop, seats, (ROOT, "Garden"), dry_run=True) == "updated"
    assert edit(shop, seats, (ROOT, "Garden")) == "updated"
    assert edit(shop, (ROOT, "Garden", "Seats"), (ROOT, "Garden")) == "unchanged"

    assert miscounted(shop) == []
    assert addresses(shop, ENGLISH)["house/seats/stools.html"] == "garden/seats/stools.html"
    assert addresses(shop, ENGLISH, "product") == {
        "name-a.html": None,
        "garden/name-a.html": None,
        "garden/seats/name-a.html": None,
        "garden/seats/stools/name-a.html": None,
        "house/name-a.html": "name-a.html",
        "house/seats/name-a.html": "garden/seats/name-a.html",
        "house/seats/stools/name-a.html": "garden/seats/stools/name-a.html",
    }
    if not shop.is_sandbox:
        assert changelog(shop, "catalogsearch_fulltext") == {"A"}

    assert edit(shop, (ROOT, "Garden", "Seats"), (ROOT, "House")) == "updated"
    assert addresses(shop, ENGLISH, "product")["house/name-a.html"] is None


def test_a_branch_that_leaves_the_stores_root_loses_its_urls_and_gets_them_back(shop):
    create_categories(shop, [("Archive",)])
    before = addresses(shop, ENGLISH, "product")

    edit(shop, (ROOT, "House"), ("Archive",))
    assert "house.html" not in addresses(shop, ENGLISH)
    assert addresses(shop, ENGLISH, "product") == {"name-a.html": None}

    edit(shop, ("Archive", "House"), (ROOT,))
    assert addresses(shop, ENGLISH, "product") == before


def test_the_products_below_a_category_follow_its_anchor_flag_and_its_status(shop):
    edit(shop, (ROOT, "House"), is_anchor=0)
    assert addresses(shop, ENGLISH, "product")["house/name-a.html"] == "name-a.html"

    run_indexers(shop)
    edit(shop, (ROOT, "House", "Seats"), is_active=0)
    if not shop.is_sandbox:
        assert changelog(shop, "catalog_product_category") == {"A"}


def test_a_move_or_a_name_that_would_break_the_tree_is_refused(shop):
    create_categories(shop, [(ROOT, "Garden", "Seats")])

    assert edit(shop, (ROOT, "House"), (ROOT, "House", "Seats")) == "bad_move"
    assert edit(shop, (ROOT,), (ROOT, "House")) == "bad_move"
    assert edit(shop, (ROOT, "House", "Seats"), (ROOT, "Garden")) == "name_taken"
    assert edit(shop, (ROOT, "House"), name="garden") == "name_taken"
    [unknown] = write_structure(shop, [CategoryChange(name="x", path=(), id=99999)]).outcomes
    assert unknown.problems[0].code == "unknown_category"
