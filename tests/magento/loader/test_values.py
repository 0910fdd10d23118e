from decimal import Decimal

import pytest

from skuway.product.change import Action, Category, ProductChange, SourceItem, TierPrice
from skuway.product.outcome import Difference
from skuway.product.problem import Origin, Problem
from tests.support.loading import change, codes, create, product, put, results, rows, run, stored

AWKWARD = 'a,b=c|d "quoted" back\\"slash \\ ? {store} %s \'\r\nsecond line'


def test_each_kind_of_value_is_stored_as_magento_stores_it(any_shop):
    given = {
        "price": (Decimal(0), Decimal(0)),
        "color": ("red", 4),
        "material": (["Steel", 11], "11,12"),
        "country_of_manufacture": ("Denmark", "DK"),
        "assembly_required": (1, 1),
        "release_date": ("2026-03-15", "2026-03-15 00:00:00"),
        "available_at": ("2026-07-01 10:30:00", "2026-07-01 08:30:00"),
        "width_cm": (Decimal("45.1234567"), Decimal("45.123457")),
        "description": (AWKWARD, AWKWARD),
    }

    create(any_shop, product("A", **{code: value for code, (value, _) in given.items()}))

    for code, (_, expected) in given.items():
        assert stored(any_shop, "A", code) == {"admin": expected}


def test_a_time_with_an_offset_is_not_read_in_the_shops_zone(sandbox):
    create(sandbox, product("A", available_at="2026-07-01 10:30:00+00:00"))

    assert stored(sandbox, "A", "available_at") == {"admin": "2026-07-01 10:30:00"}


def test_a_new_product_is_enabled_visible_and_taxed(sandbox):
    create(sandbox, change("A", name="A", price=5))

    defaults = [stored(sandbox, "A", code) for code in ("status", "visibility", "tax_class_id")]
    assert defaults == [{"admin": 1}, {"admin": 4}, {"admin": 2}]


def test_any_value_can_be_cleared(any_shop):
    values = {"special_price": 5, "release_date": "2026-01-01", "color": "Red", "material": ["Oak"]}
    create(any_shop, product("A", **values, values={"fr": {"name": "Nom"}}))

    create(any_shop, change("A", **dict.fromkeys(values), values={"fr": {"name": None}}))

    assert [stored(any_shop, "A", code) for code in values] == [{}] * 4
    assert stored(any_shop, "A", "name") == {"admin": "Name A"}


def test_a_store_view_gets_one_row_and_no_copies(any_shop):
    create(any_shop, product("A", description="Text"))

    create(any_shop, change("A", "fr", name="Nom"))

    in_views = [
        row
        for table in ("varchar", "int", "decimal", "text", "datetime")
        for row in rows(
            any_shop, f"SELECT value FROM {{catalog_product_entity_{table}}} WHERE store_id > 0"
        )
    ]
    assert in_views == [("Nom",)]
    assert stored(any_shop, "A", "name") == {"admin": "Name A", "fr": "Nom"}


def test_a_value_goes_to_the_scope_of_its_attribute(sandbox):
    _, outcome = run(sandbox, product("A"), change("A", "fr", price=12, designer="Ada"))
    assert [(one.field, one.warning) for one in outcome.problems] == [
        ("price", True),
        ("designer", True),
    ]

    assert stored(sandbox, "A", "price") == {"admin": 10, "fr": 12, "en": 12}
    assert stored(sandbox, "A", "designer") == {"admin": "Ada"}


def test_a_product_made_in_a_store_view_takes_its_values_as_defaults(sandbox):
    create(sandbox, change("A", "fr", name="Nom", price=5))

    assert stored(sandbox, "A", "name") == {"admin": "Nom"}
    assert stored(sandbox, "A", "price") == {"admin": 5}


def test_a_sku_is_text_and_its_case_makes_no_second_product(any_shop):
    skus = ["00123", "123", "1E5", "100000", "a/b", "abc", "Été"]
    create(any_shop, *(product(sku) for sku in skus))

    found = results(any_shop, change(" ABC ", price=7), change("éTÉ", price=7), product("àbc"))

    assert found == {"ABC": "updated", "éTÉ": "updated", "àbc": "sku_too_alike"}
    assert sorted(rows(any_shop, "SELECT sku FROM {catalog_product_entity}")) == sorted(zip(skus))


@pytest.mark.parametrize(
    ("bad", "code", "field"),
    [
        ({"price": -1}, "negative", "price"),
        ({"price": "abc"}, "not_a_number", "price"),
        ({"price": None}, "missing_value", "price"),
        ({"name": "  "}, "missing_value", "name"),
        ({"name": "x" * 256}, "too_long", "name"),
        ({"color": "Purple"}, "unknown_option", "color"),
        ({"color": 9999}, "unknown_option", "color"),
        ({"description": "nice 🪑"}, "unsupported_character", "description"),
        ({"description": "half \ud83e"}, "unsupported_character", "description"),
        ({"attribute_set": "Nope"}, "unknown_attribute_set", "attribute_set"),
        ({"type_id": "gift"}, "unknown_type", "product_type"),
        ({"websites": put("mars")}, "unknown_website", "websites"),
        ({"values": {"xx": {"name": "N"}}}, "unknown_store", "store_view_code"),
        ({"categories": put(Category(999))}, "unknown_category", "categories"),
        ({"stock": {"qty": 10**9}}, "too_large", "qty"),
        ({"sources": put(SourceItem("moon"))}, "unknown_source", "sources"),
        ({"tier_prices": put(TierPrice(Decimal(2)))}, "bad_tier_price", "tier_prices"),
        ({"problems": [Problem("torn", "Torn.", field="x")]}, "torn", "x"),
    ],
)
def test_a_bad_product_is_refused_alone_with_its_place_and_field(sandbox, bad, code, field):
    origin = Origin("in.csv", 3)

    outcomes = run(sandbox, product("A"), product("BAD", origin=origin, **bad), product("C"))

    [refused] = [one for one in outcomes if one.result == "refused"]
    problem = refused.problems[0]
    assert (problem.code, problem.field, problem.sku, problem.origin) == (
        code,
        field,
        "BAD",
        origin,
    )
    assert rows(sandbox, "SELECT sku FROM {catalog_product_entity} ORDER BY 1") == [("A",), ("C",)]


def test_a_required_value_cannot_be_cleared(sandbox):
    create(sandbox, product("A"))

    assert results(sandbox, change("A", name=None)) == {"A": "missing_value"}


@pytest.mark.parametrize(
    "partial",
    [
        {"price": 5},
        {"stock": {"qty": 5}},
        {"sources": put(SourceItem("default", Decimal(5)))},
        {"name": "A", "price": 5, "must_exist": True},
    ],
)
def test_a_partial_change_to_an_unknown_sku_says_that_the_sku_is_unknown(sandbox, partial):
    assert results(sandbox, change("NOPE", **partial)) == {"NOPE": "unknown_sku"}


def test_deleting_an_unknown_sku_changes_nothing_and_says_so(sandbox):
    [outcome] = run(sandbox, ProductChange("NOPE", Action.DELETE))

    assert (outcome.result, codes(outcome)) == ("unchanged", ["unknown_sku"])


def test_values_that_the_product_cannot_have_are_left_out_with_a_warning(sandbox):
    given = product("A", attribute_set="Default", designer="Ada", nope=1, price_type=1)

    [outcome] = run(sandbox, given)

    assert outcome.result == "created"
    assert codes(outcome) == ["unknown_attribute", "not_in_attribute_set", "not_for_this_type"]
    assert stored(sandbox, "A", "designer") == stored(sandbox, "A", "price_type") == {}


def test_a_unique_attribute_names_the_product_that_has_the_value(any_shop):
    rows(any_shop, "UPDATE {eav_attribute} SET is_unique = 1 WHERE attribute_code = 'designer'")
    create(any_shop, product("A", designer="Ada"))

    outcomes = run(any_shop, change("A", designer="Ada"), product("B", designer="ADA"))

    assert {one.sku: codes(one) for one in outcomes} == {"A": [], "B": ["value_taken"]}


def test_a_dry_run_tells_each_field_before_and_after(any_shop, any_shop_url, checksums):
    create(any_shop, product("A", color="Red", stock={"qty": 5}))
    before = checksums(any_shop_url)
    edit = change("A", price=12, color="Blue", name="Name A", values={"fr": {"name": "Nom"}})
    edit.stock = {"qty": 0}

    [outcome] = create(any_shop, edit, dry_run=True)

    assert outcome.result == "updated"
    assert outcome.differences == [
        Difference("price", 10, 12),
        Difference("color", "Red", "Blue"),
        Difference("name", None, "Nom", "fr"),
        Difference("qty", 5, 0),
        Difference("is_in_stock", 1, 0),
        Difference("sources", ["default: 5"], ["default: 0, out of stock"]),
    ]
    assert checksums(any_shop_url) == before


def test_options_are_created_on_request_and_once(any_shop):
    new = {"color": "Teal, dark=1|2", "material": ["Oak", "Cork"], "tax_class_id": "Books"}
    assert results(any_shop, product("A", **new)) == {"A": "unknown_option"}
    before = rows(any_shop, "SELECT value FROM {eav_attribute_option_value}")

    bad = product("BAD", color="Mauve", price=-1)
    found = results(any_shop, product("A", **new), product("B", **new), bad, create_options=True)

    assert found == {"A": "created", "B": "created", "BAD": "negative"}
    after = rows(any_shop, "SELECT value FROM {eav_attribute_option_value}")
    assert sorted(after) == sorted([*before, ("Teal, dark=1|2",), ("Cork",)])
    assert results(any_shop, product("A", **new)) == {"A": "unchanged"}


def test_missing_categories_are_made_but_not_by_a_dry_run_or_a_refused_product(any_shop):
    def placed(sku, *path, **given):
        return product(sku, categories=put(Category(("Default Category", *path))), **given)

    def count():
        return rows(any_shop, "SELECT COUNT(*) FROM {catalog_category_entity}")[0][0]

    before = count()
    [dry] = create(any_shop, placed("A", "Garden", "Tables, a/b"), dry_run=True)
    assert {one.field: one.after for one in dry.differences}["categories"] == [
        "Default Category/Garden/Tables, a/b"
    ]
    assert results(any_shop, placed("BAD", "Attic", price=-1)) == {"BAD": "negative"}
    assert count() == before

    create(any_shop, placed("A", "Garden", "Tables, a/b"), placed("B", "garden"), batch_size=1)

    assert count() == before + 2


def test_a_refused_product_gives_up_no_unique_value(sandbox):
    rows(sandbox, "UPDATE {eav_attribute} SET is_unique = 1 WHERE attribute_code = 'designer'")
    create(sandbox, product("A", designer="X"), product("C", designer="Y"))

    outcomes = run(sandbox, change("A", designer="Y"), product("B", designer="X"))

    assert {one.sku: codes(one) for one in outcomes} == {"A": ["value_taken"], "B": ["value_taken"]}
