import json
from contextlib import suppress
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skuway.formats.currencies import price_currencies
from skuway.formats.logidav import read_changes, read_envelope
from skuway.formats.options import ReadOptions
from skuway.hub.catalog.records import Cause, Kind
from skuway.hub.catalog.writing import Catalog
from skuway.hub.intake.mapping.translation import Translator
from skuway.magento.structure.reading import read_structure
from skuway.product.change import AttributeFile, Category, Link, Members
from skuway.product.problem import Unreadable
from tests.support.hub import logidav_file, only, sofa


@pytest.fixture
def read(sandbox, tmp_path):
    structure = read_structure(sandbox)

    def read(content):
        path, options = tmp_path / "a.json", ReadOptions()
        path.write_bytes(content)
        envelope = read_envelope(path, "a.json", options)
        shop = structure.attribute, "UTC", price_currencies(structure)
        return list(read_changes(path, "a.json", envelope, options, *shop))

    return read


def codes(change):
    return [problem.code for problem in change.problems]


def test_keys_in_any_order_case_or_spelling_and_ids_as_text_give_the_same(read):
    clean = {"sku": "123", "websiteIds": [1], "categories": [{"category_id": 3}], "store_id": 1}
    other = {"SKU": 123, "website_ids": ["1"], "Categories": ["3"], "storeId": "1", "images": {}}
    reordered = {"products": [other | {"Name": "Sofa"}], "attribute_set_id": "9"}

    (change,) = read(b"\xef\xbb\xbf" + json.dumps(reordered).encode())

    assert [change] == read(logidav_file(clean | {"name": "Sofa"}))
    assert (change.attribute_set, change.values) == (9, {"1": {"name": "Sofa"}})
    assert change.categories == Members([Category(3)], exact=True)


def test_numbers_and_dates_as_text_are_read_by_the_files_other_ones(read):
    first, _ = read(
        logidav_file(
            only("A", {"release_date": "01/02/2026"}, price="1.234"),
            only("B", {"release_date": "25/02/2026"}, price="12,50"),
        )
    )

    assert first.values["admin"] == {"price": Decimal(1234), "release_date": "2026-02-01"}


def test_what_the_file_leaves_ambiguous_is_refused_with_the_setting_that_decides(read):
    (change,) = read(logidav_file(only("A", {"release_date": "01/02/2026"}, price="1,234")))

    assert codes(change) == ["ambiguous_date", "ambiguous_number"]
    assert "logidav.decimal_mark" in change.problems[1].remedy


def test_a_measurement_that_is_no_number_is_a_warning_but_such_a_price_is_an_error(read):
    (change,) = read(logidav_file(only("A", {"width_cm": "203/165"}, price="203/165")))

    assert [(one.field, one.warning) for one in change.problems] == [
        ("width_cm", True),
        ("price", False),
    ]


def test_the_first_image_takes_the_roles_that_no_other_claims(read):
    images = ["https://x.example/a", {"url": "https://x.example/b", "roles": ["thumbnail"]}]

    (change,) = read(logidav_file(only(images=images)))

    assert [(one.position, one.roles) for one in change.images.put] == [
        (1, ["image", "small_image"]),
        (2, ["thumbnail"]),
    ]


def test_an_image_cannot_name_a_file_on_our_side(read):
    (change,) = read(logidav_file(only(images=["../app/etc/logo.png"])))

    assert codes(change) == ["wrong_type"]


def test_a_list_of_links_replaces_those_of_every_type(read):
    link = {"link_type": "Related", "linked_product_sku": "B", "position": "2"}

    (change,) = read(logidav_file(only(productLinks=[link])))

    assert change.links["related"] == Members([Link("B", 2)], exact=True)
    assert change.links["upsell"] == Members(exact=True)


def test_a_file_attributes_url_is_a_file_to_fetch_and_an_unknown_member_a_warning(read):
    manual = {"attribute_code": "tagline", "url": "https://x.example/manual.pdf"}

    (change,) = read(logidav_file(only(fileAttributes=[manual], colour="red")))

    assert change.files.put == [AttributeFile("tagline", "https://x.example/manual.pdf", "admin")]
    assert [(one.field, one.warning) for one in change.problems] == [("colour", True)]


@pytest.mark.parametrize("content", [b"[]", b"{}", b'{"products": 3}', b'{"products": []} {}'])
def test_a_file_that_is_no_logidav_file_is_unreadable(read, content):
    with pytest.raises(Unreadable):
        read(content)


def test_every_beginning_of_a_file_is_known_to_be_cut_short(read):
    whole = logidav_file(sofa(name='Canapé "\\"', price=12.5e-1, status=True, weight=None))
    found = set()
    for length in range(len(whole)):
        with pytest.raises(Unreadable) as error:
            read(whole[:length])
        found.add(error.value.problem.code)

    assert found == {"empty_file", "cut_short"}


MEMBERS = (
    *("sku", "name", "price", "status", "store_id", "type_id", "attribute_set_id", "stock", "qty"),
    *("categories", "category_id", "websiteIds", "images", "url", "roles", "position"),
    *("customAttributes", "attribute_code", "value", "productLinks", "link_type"),
    "linked_product_sku",
)
words = st.sampled_from(["color", "material", "release_date", "related", "4", "", "\0", "1e999"])
scalars = st.none() | st.booleans() | st.integers() | st.floats(-1e300, 1e300) | words | st.text()
members = st.sampled_from(MEMBERS)
anything = st.recursive(
    scalars, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(members, inner, max_size=3)
)
attributes = st.lists(
    st.fixed_dictionaries({"attribute_code": words, "value": anything}), max_size=3
)


@settings(max_examples=60)
@given(st.dictionaries(members, anything, max_size=3), attributes)
def test_any_product_is_saved_or_refused_and_nothing_else(read, each_tenant, members, attributes):
    tenant = each_tenant
    catalog = Catalog(tenant)
    translator = Translator(tenant, "logidav", catalog.structure)

    with suppress(Unreadable):
        (change,) = read(logidav_file(sofa(customAttributes=attributes) | members))
        (saved,) = catalog.save([translator.translate(change).change], Cause(Kind.FILE, "fuzz"))

        assert (saved.result == "refused") == any(not one.warning for one in saved.problems)


@pytest.mark.parametrize(
    ("given", "code"),
    [
        ({"price": "2.450"}, "ambiguous_number"),
        ({"stock": {"qty": "1.000"}}, "ambiguous_number"),
        ({"price": "£20"}, "wrong_currency"),
        ({"name": "#N/A"}, "cell_error"),
        ({"sku": "4,00638E+12"}, "rounded_number"),
    ],
)
def test_text_that_may_not_mean_what_it_says_is_refused(read, given, code):
    (change,) = read(logidav_file(only(**given)))

    assert codes(change) == [code]


def test_the_files_other_numbers_settle_a_dot(read):
    first, _ = read(logidav_file(only("A", price="2.450 EUR"), only("B", price="12,50")))

    assert first.values["admin"]["price"] == 2450
