from contextlib import closing
from datetime import UTC, datetime
from decimal import Decimal

import pytest
from msgspec.structs import replace

from skuway.hub.catalog.search import finder
from skuway.hub.catalog.search.finder import Finder, Selection
from skuway.product.change import Action, Members, ProductChange, SourceItem
from skuway.product.problem import Refused
from tests.support.catalog_products import product, put
from tests.support.plain_shop import PlainShop


@pytest.fixture
def stocked(each_tenant):
    french = {"fr": {"name": "Zèbre en chêne", "price": 5, "status": 2}}
    screen = product("C-3", "écran", None, status=2, release_date="2026-03-15", assembly_required=1)
    put(
        each_tenant,
        product("A-1", "Canapé Élise", 300, color="Red", material=["Oak"], categories=[3, 7]),
        product("b_2", "Table 100%", 20, color="Blue", designer="Éva", stores=french, width_cm=90),
        replace(screen, type_id="configurable"),
        product("D-4", 'Chair "Bo"', 300, material=["Oak", "Steel"], categories=[4], width_cm=120),
        ProductChange("A-1", stock={"qty": 12, "is_in_stock": 1, "backorders": 1}),
        ProductChange("D-4", stock={"qty": -2, "backorders": 2, "use_config_backorders": 0}),
        product("GONE", "Canapé retiré"),
        ProductChange("GONE", Action.DELETE),
    )
    return each_tenant


def listed(tenant, sort="sku", limit=100, **selection):
    """Walk all pages, and check that the other ways of asking agree."""
    asked = Finder(tenant, Selection(**selection))
    skus, after = [], None
    while True:
        page = asked.page(sort, after, limit)
        skus += [found.product.document.sku for found in page.found]
        if (after := page.next) is None:
            break

    assert asked.count() == len(skus)
    assert sorted(asked.skus()) == sorted(skus)
    assert {one.document.sku for batch in asked.products() for one in batch} == set(skus)
    return " ".join(skus)


def test_a_search_finds_parts_of_skus_and_names_without_case_or_accents(stocked):
    expected = {
        "": "A-1 b_2 C-3 D-4",
        "CANAPE": "A-1",
        "lise anap": "A-1",
        "chêne": "b_2",
        "c-": "C-3",
        "%": "b_2",
        "_": "b_2",
        '"bo"': "D-4",
        "table a": "b_2",
        "table sofa": "",
        "retire": "",
    }

    assert {search: listed(stocked, search=search) for search in expected} == expected


def test_each_kind_of_filter_keeps_the_products_that_it_describes(stocked):
    today = datetime.now(UTC).date()
    expected = {
        "price>=300": "A-1 D-4",
        "price<=20": "b_2",
        "price!=300": "b_2 C-3",
        "price=": "C-3",
        "width_cm>=100": "D-4",
        "status=2": "C-3",
        "status=yes": "A-1 b_2 D-4",
        "assembly_required=1": "C-3",
        "color=red|5": "A-1 b_2",
        "color!=Red": "b_2 C-3 D-4",
        "color!=": "A-1 b_2",
        "material=Steel": "D-4",
        "material!=Oak": "b_2 C-3",
        "material=": "b_2 C-3",
        "category_ids=Sale|4": "A-1 D-4",
        "category_ids=": "b_2 C-3",
        "category_ids=2": "",
        "category_ids~2": "A-1 D-4",
        "category_ids!~Sale": "b_2 C-3 D-4",
        "name!~table": "A-1 C-3 D-4",
        "name@fr!=": "b_2",
        "status@fr=no": "b_2",
        "price<=20,50 €": "b_2",
        "completeness>=101%": "",
        "qty>=1": "A-1",
        "qty=": "b_2 C-3",
        "is_in_stock=yes": "A-1",
        "backorders=2": "D-4",
        "backorders=": "A-1 b_2 C-3",
        "not_for_sale=": "A-1 b_2 C-3 D-4",
        "not_for_sale=disabled": "",
        "is_indexed=no": "",
        "has_suggestions=no": "A-1 b_2 C-3 D-4",
        "website_ids=2": "",
        "website_ids=1": "A-1 b_2 C-3 D-4",
        "name~ELISE": "A-1",
        "sku=B_2": "b_2",
        "designer~év": "b_2",
        "designer=.va": "",
        "release_date=2026-03-15": "C-3",
        "release_date<=2026-03-14": "",
        f"updated_at>={today.year - 1}-01-01": "A-1 b_2 C-3 D-4",
        "updated_at<=2020-01-01": "",
        "publication=saved|held": "A-1 b_2 C-3 D-4",
        "publication=live": "",
        "publication=refused|held": "",
        "attribute_set_id=Default": "",
        "type_id=simple": "A-1 b_2 D-4",
        "completeness>=101": "",
    }

    assert {one: listed(stocked, filters=[one]) for one in expected} == expected


def test_a_store_view_is_filtered_and_sorted_by_its_own_values_or_else_the_defaults(stocked):
    assert listed(stocked, store="fr", filters=["price<=10"]) == "b_2"
    assert listed(stocked, store="fr", filters=["status=2"]) == "b_2 C-3"
    assert listed(stocked, store="de", filters=["status=2"]) == "C-3"
    assert listed(stocked, store="fr", filters=["name~canapé"]) == "A-1"
    assert listed(stocked, "status", 1, store="fr") == "b_2 C-3 A-1 D-4"


def test_pages_follow_each_other_without_gap_or_repeat_in_every_order(stocked):
    expected = {
        "name": "A-1 D-4 C-3 b_2",
        "price": "C-3 b_2 A-1 D-4",
        "status": "C-3 A-1 b_2 D-4",
        "qty": "b_2 C-3 D-4 A-1",
        "is_in_stock": "b_2 C-3 D-4 A-1",
        "color": "C-3 D-4 b_2 A-1",
        "width_cm": "A-1 C-3 b_2 D-4",
    }
    assert {sort: listed(stocked, sort, limit=1) for sort in expected} == expected

    sortable = [code for code, one in Finder(stocked, Selection()).fields.items() if one.sortable]
    for code in [one for one in sortable if "_" not in one or one.endswith(("_at", "_id"))]:
        rising = listed(stocked, code).split()
        assert listed(stocked, f"-{code}", limit=3).split() == rising[::-1], code


def test_a_search_finds_indexed_renamed_and_newest_products_alike(each_tenant, monkeypatch):
    monkeypatch.setattr(finder, "GLANCE", 20)
    put(each_tenant, *(product(f"S{n:04}", f"Sofa {n % 500:03}x") for n in range(1100)))
    put(each_tenant, product("S0007", "Renamed"))

    assert listed(each_tenant, "-name", limit=1, search="007x") == "S1007 S0507"
    assert listed(each_tenant, search="renamed") == "S0007"
    assert len(listed(each_tenant, "price", limit=10, search="sofa s00").split()) == 99

    put(each_tenant, *(product(f"S{n:04}", "Bench") for n in range(100, 1100)))
    assert listed(each_tenant, search="renamed") == "S0007"
    assert Finder(each_tenant, Selection(search="bench")).count() == 1000


def test_named_skus_are_matched_without_case(stocked):
    assert listed(stocked, "-price", skus=[" a-1", "B_2", "GONE", "nothing"]) == "A-1 b_2"
    assert listed(stocked, skus=[]) == ""
    assert listed(stocked, except_skus=["a-1", "C-3"]) == "b_2 D-4"


def test_an_inventory_source_is_filtered_and_sorted_by_its_own_item(
    make_installation, each_database, sandbox_url
):
    each_tenant = make_installation(
        f'shop.database = "{sandbox_url}"', database=each_database
    ).tenant()
    with closing(PlainShop(sandbox_url)) as shop:
        shop.insert(
            "inventory_source", source_code="Ly-on", name="L", country_id="FR", postcode="1"
        )
    changes = [product(sku) for sku in "ABC"]
    changes[0].sources = Members([SourceItem("default", 1), SourceItem("Ly-on", Decimal("9.5"))])
    changes[1].sources = Members([SourceItem("Ly-on", Decimal(3), False)])
    put(each_tenant, *changes)

    assert listed(each_tenant, "qty:ly-on", limit=1) == "C B A"
    assert listed(each_tenant, filters=["qty:Ly-on>=4"]) == "A"
    assert listed(each_tenant, filters=["is_in_stock:ly-on=no"]) == "B"


def test_a_tenant_finds_none_of_anothers_products(make_installation, each_database):
    installation = make_installation("[tenants.other]", database=each_database)
    put(installation.tenant(), product("OURS", "Sofa"))
    put(installation.tenant("other"), product("THEIRS", "Sofa"))

    for selection in ({}, {"search": "sofa"}, {"skus": ["OURS", "THEIRS"]}):
        assert listed(installation.tenant(), **selection) == "OURS"


@pytest.mark.parametrize(
    ("selection", "code"),
    [
        ({"filters": ["price"]}, "bad_filter"),
        ({"filters": ["color>=Red"]}, "bad_filter"),
        ({"filters": ["colour=Red"]}, "unknown_field"),
        ({"filters": ["color=Purple"]}, "unknown_option"),
        ({"filters": ["price>=cheap"]}, "not_a_number"),
        ({"filters": ["updated_at>=0001-01-01"]}, "not_a_date"),
        ({"store": "es"}, "unknown_store"),
    ],
)
def test_a_wrong_selection_is_refused_with_its_cause(tenant, selection, code):
    with pytest.raises(Refused) as refused:
        Finder(tenant, Selection(**selection))

    assert refused.value.problem.code == code


def test_a_cursor_of_another_order_is_refused(tenant):
    put(tenant, product("A"), product("B"))
    asked = Finder(tenant, Selection())

    for cursor in (asked.page("name", limit=1).next, "é", "AAAA"):
        with pytest.raises(Refused, match="no place"):
            asked.page("price", cursor)


def test_a_filter_on_quantity_pages_alike_in_its_own_order_and_in_another(each_tenant, monkeypatch):
    monkeypatch.setattr(finder, "GLANCE", 6)
    quantities = {f"S{number:02}": number * 7 % 5 for number in range(30)}
    put(
        each_tenant, *(replace(product(sku), stock={"qty": qty}) for sku, qty in quantities.items())
    )

    for low, high in ((0, 0), (1, 4), (2, 3), (9, 9)):
        matching = [sku for sku, qty in quantities.items() if low <= qty <= high]
        by_quantity = sorted(matching, key=quantities.get)
        for sort, skus in {"sku": matching, "qty": by_quantity, "-qty": by_quantity[::-1]}.items():
            found = listed(each_tenant, sort, 4, filters=[f"qty>={low}", f"qty<={high}"])
            assert found.split() == skus
