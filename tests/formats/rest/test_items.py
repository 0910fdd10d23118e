from base64 import b64encode
from decimal import Decimal

import pytest

from skuway.formats.rest import check_item, to_change
from skuway.product.change import Action, Category, Image, Link, TierPrice
from skuway.product.problem import Refused
from tests.support.loading import exactly, put


@pytest.fixture
def read(sandbox_structure):
    def read_product(store="all", **fields):
        item = check_item({"product": {"sku": "A", **fields}})
        return to_change(item, sandbox_structure, store)

    return read_product


def test_keys_are_read_in_any_spelling_and_the_first_of_two_counts(read):
    change = read(
        typeId="virtual",
        type_id="simple",
        extensionAttributes={"stockItem": {"Qty": "3", "isInStock": "true"}},
        customAttributes=[{"attributeCode": "meta_title", "value": "Title"}],
    )
    assert (change.type_id, change.stock) == ("virtual", {"qty": 3, "is_in_stock": 1})
    assert change.values == {"admin": {"meta_title": "Title"}}


@pytest.mark.parametrize(
    ("item", "code", "field"),
    [
        ({"sku": "A"}, "missing_field", "product"),
        ({"product": {"colour": 1}}, "unknown_field", "colour"),
        ({"product": {"custom_attributes": [{"attribute_code": "a"}]}}, "missing_field", "value"),
        ({"product": {"tier_prices": 5}}, "wrong_type", "tier_prices"),
        (7, "wrong_type", "product"),
    ],
)
def test_an_item_of_the_wrong_shape_is_refused_with_the_key_named(item, code, field):
    with pytest.raises(Refused) as refusal:
        check_item(item)
    assert (refusal.value.problem.code, refusal.value.problem.field) == (code, field)


def test_a_bad_value_is_a_problem_of_the_change(read):
    (problem,) = read(extension_attributes={"stock_item": {"qty": "1,5"}}).problems
    assert (problem.code, problem.field, problem.sku) == ("not_a_number", "qty", "A")


@pytest.mark.parametrize(
    "priced", [{"price_type": "%"}, {"values": [{"title": "Gold", "price_type": "%"}]}]
)
def test_an_options_unknown_kind_of_price_is_not_taken_for_fixed(read, priced):
    (problem,) = read(options=[priced | {"title": "Wrap", "type": "radio"}]).problems
    assert (problem.code, problem.field) == ("unknown_price_type", "price_type")


def test_options_are_ids_times_are_utc_and_null_or_nothing_clears(read):
    custom = {
        "color": "4",
        "material": "11,14",
        "country_of_manufacture": "FR",
        "available_at": "2026-07-01 10:30:00",
        "special_price": "",
    }
    assert read(status=Decimal("1.0"), weight=None, custom_attributes=custom).values["admin"] == {
        "color": 4,
        "material": [11, 14],
        "country_of_manufacture": "FR",
        "available_at": "2026-07-01 10:30:00+00:00",
        "special_price": None,
        "status": 1,
        "weight": None,
    }


def test_an_unknown_attribute_is_a_warning(read):
    (problem,) = read(custom_attributes={"shade": 1, "has_options": 0}).problems
    assert (problem.field, problem.warning) == ("shade", True)


def test_the_store_view_of_the_route_takes_the_values_and_gives_a_new_product_its_website(read):
    change = read("de", name="Stuhl")
    assert (change.values, change.websites_if_new) == ({"de": {"name": "Stuhl"}}, [2])
    assert read().websites_if_new == [1, 2]


def test_links_of_one_type_replace_those_of_all_types(read):
    links = read(product_links=[{"link_type": "related", "linked_product_sku": "B"}]).links
    assert (links["related"], links["upsell"]) == (exactly(Link("B")), exactly())


def test_category_links_add_unless_there_are_none(read):
    linked = read(extension_attributes={"category_links": [{"category_id": "4", "position": 2}]})
    assert linked.categories == put(Category(4, 2))
    assert read(extension_attributes={"category_links": []}).categories == exactly()
    assert read(custom_attributes={"category_ids": ["4"]}).categories == exactly(Category(4))


def test_tier_prices_replace_and_group_32000_is_everyone(read):
    tier = {"customer_group_id": 32000, "qty": 5, "extension_attributes": {"percentage_value": 10}}
    assert read(tier_prices=[tier]).tier_prices == exactly(TierPrice(5, percent=10))


def test_a_gallery_replaces_only_if_it_brings_no_new_image(read):
    new = {"content": {"name": "a.jpg", "base64_encoded_data": b64encode(b"bytes").decode()}}
    assert read(media_gallery_entries=[new]).images == put(Image("a.jpg", b"bytes"))
    assert read(media_gallery_entries=[{"file": "/a/a.jpg"}]).images == exactly(Image("/a/a.jpg"))


def test_in_a_file_an_item_of_the_wrong_shape_is_refused_alone(read_changes):
    bad, good = read_changes([{"product": {"sku": "A", "colour": 1}}, {"product": {"sku": "B"}}])
    assert str(bad.problems[0]).startswith("input.json, item 1 (SKU A), colour:")
    assert (good.sku, good.problems) == ("B", [])


def test_a_file_of_deletions_needs_only_skus(read_changes):
    changes = read_changes([{"sku": "A"}, {"product": {"sku": "B"}}], action=Action.DELETE)
    assert [(one.sku, one.action) for one in changes] == [("A", "delete"), ("B", "delete")]
