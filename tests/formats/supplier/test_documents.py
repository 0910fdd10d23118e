"""XML and JSON of any shape."""

import json
from contextlib import suppress
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skuway.product.problem import Unreadable
from tests.support.supplier_files import values_of

XML = """<?xml version="1.0" encoding="UTF-8"?>
<catalog date="2026-12-31">
  <categories><category id="1">Sofas</category><category id="2">Beds</category></categories>
  <products>
    <product sku="A">
      <name lang="en">Sofa &amp; stool</name><name lang="fr"><![CDATA[Canapé]]></name>
      <price currency="EUR">12.50</price>
      <description>Very <b>soft</b> &lt;3</description>
      <images><image url="http://x/1.jpg"/><image url="http://x/2.jpg"/></images>
      <attribute><name>Colour</name><value>Red</value></attribute>
      <material>Oak</material><material>Steel</material>
      <shipping><price>5</price></shipping>
    </product>
    <product sku="B"><name lang="en">Bed</name><price currency="GBP">3</price></product>
  </products>
</catalog>"""
COLUMNS = {"sku": "sku", "price": "price"}
ITEMS = [{"sku": "A", "price": 1.299}, {"sku": "B", "price": "2,50"}]
READ = {"A": (Decimal("1.299"),), "B": (Decimal("2.5"),)}


def test_nested_repeated_and_named_values_are_columns(read_supplier_file):
    columns = {
        "@sku": "sku",
        "name/en": "name",
        "price": "price",
        "price/@currency": "currency",
        "description": "description",
        "images.image.url": "additional_images",
        "attribute/Colour": "color",
        "material": "material",
    }

    sofa, bed = read_supplier_file(XML, columns, formulas={"name@fr": "[name/fr]"})

    assert sofa.values == {
        "admin": {
            "name": "Sofa & stool",
            "price": Decimal("12.5"),
            "color": "Red",
            "description": "Very <b>soft</b> &lt;3",
            "material": ["Oak", "Steel"],
        },
        "fr": {"name": "Canapé"},
    }
    assert [one.source for one in sofa.images.put] == ["http://x/1.jpg", "http://x/2.jpg"]
    assert [(one.code, str(one.origin)) for one in bed.problems] == [
        ("wrong_currency", "feed, item 2")
    ]


def test_two_values_for_a_field_that_holds_one_refuse_the_product(read_supplier_file):
    changes = read_supplier_file(XML, {"sku": "sku", "name": "name"})

    assert values_of(changes, "name") == {"A": ["several_values"], "B": ("Bed",)}


def test_the_records_and_their_columns_are_guessed(guess_layout_of):
    guess = guess_layout_of(XML)

    assert guess.records == "catalog/products/product"
    assert {one.header: one.field for one in guess.columns if one.field} == {
        "@sku": "sku",
        "name": "name",
        "price": "price",
        "price/@currency": "currency",
        "description": "description",
        "images/image/@url": "additional_images",
        "attribute/Colour": "color",
        "material": "material",
    }


@pytest.mark.parametrize(
    ("content", "records"),
    [
        (json.dumps(ITEMS), None),
        (json.dumps({"meta": {"page": 1}, "data": {"items": ITEMS}, "tags": [{"a": 1}] * 9}), None),
        (json.dumps({"old": ITEMS[:1], "data": {"new": ITEMS}}), "data.new"),
        (json.dumps({"item": ITEMS}), None),
        ("\n".join(map(json.dumps, ITEMS)), None),
        (b"\xef\xbb\xbf\n" + json.dumps({"products": ITEMS}, indent=1).encode(), "products"),
        ('<a><b sku="A" price="1.2990"/><b sku="B" price="2.5"/></a>', None),
        (
            '\n<x:a xmlns:x="u"><x:b><x:sku>A</x:sku><x:price>1.2990</x:price></x:b>'
            "<x:b><x:sku> B\n</x:sku><x:price>2.5</x:price></x:b></x:a>",
            "b",
        ),
    ],
)
def test_any_shape_gives_the_same_products(read_supplier_file, content, records):
    assert values_of(read_supplier_file(content, COLUMNS, records=records), "price") == READ


def test_products_may_stand_under_their_skus(read_supplier_file, guess_layout_of):
    nested = json.dumps({"stock": {"A": {"price": 1.299}, "B": {"price": 2.5}}})
    flat = read_supplier_file(
        '{"A": 1.299, "B": 2.5}', {"@key": "sku", "value": "price"}, records="*"
    )

    guess = guess_layout_of(nested)
    changes = read_supplier_file(nested, {one.header: one.field for one in guess.columns})

    assert guess.records == "stock/*"
    assert values_of(changes, "price") == values_of(flat, "price") == READ


def test_a_variant_has_its_products_values_wherever_they_stand(open_supplier_file):
    variants = [{"sku": "R", "colour": "Red"}, {"sku": "B", "colour": "Blue"}]
    products = [{"id": "S", "variants": variants, "title": "Stool"}, {"id": "T", "variants": []}]
    columns = {"sku": "sku", "colour": "color", "products/id": "parent_sku"}

    file = open_supplier_file(
        json.dumps({"products": products}),
        columns | {"products/title": "parent_name"},
        vary_by=["color"],
    )

    assert values_of(file.changes(), "name") == {
        "R": ("Stool - Red",),
        "B": ("Stool - Blue",),
        "S": ("Stool",),
    }
    assert [one.code for one in file.warnings()] == ["no_records"]


@pytest.mark.parametrize(
    ("declared", "written", "option"),
    [
        ("ISO-8859-1", "cp1252", "utf-8"),
        ("UTF-16", "utf-16", "utf-8"),
        ("UTF-8", "cp1252", "cp1252"),
    ],
)
def test_xml_is_read_in_its_encoding(read_supplier_file, declared, written, option):
    text = f'<?xml version="1.0" encoding="{declared}"?><a><b><sku>é€</sku><price>1</price></b></a>'

    (change,) = read_supplier_file(text.encode(written), COLUMNS, encoding=option)

    assert change.sku == "é€"


def test_entities_are_bounded_and_open_no_file(read_supplier_file, tmp_path):
    (secret := tmp_path / "secret").write_text("secret")
    body = "<a><b><sku>&e9;</sku><price>1</price></b></a>"
    growing = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))

    (change,) = read_supplier_file(f'<!DOCTYPE a SYSTEM "a.dtd" [<!ENTITY e9 "A">]>{body}', COLUMNS)
    assert change.sku == "A"
    for declared in (f'<!ENTITY e9 SYSTEM "{secret.as_uri()}">', f'<!ENTITY e0 "ha">{growing}', ""):
        for subset in ("", 'SYSTEM "a.dtd"'):
            with pytest.raises(Unreadable, match="not valid XML"):
                read_supplier_file(f"<!DOCTYPE a {subset} [{declared}]>{body}", COLUMNS)


@pytest.mark.parametrize(
    ("content", "code"),
    [
        ("<a>" * 100 + "</a>" * 100, "too_deep"),
        ('{"a":' * 100 + "1" + "}" * 100, "too_deep"),
        ("<a><b><sku>R&D</sku></b></a>", "bad_xml"),
        ("<products></products>", "no_products"),
        ('{"error": "Quota exceeded"}', "no_products"),
        ("[]", "no_products"),
    ],
)
def test_a_document_that_cannot_be_taken_says_why(read_supplier_file, content, code):
    with pytest.raises(Unreadable) as error:
        read_supplier_file(content, COLUMNS)
    assert error.value.problem.code == code


@pytest.mark.parametrize("whole", [XML, json.dumps({"products": ITEMS})], ids=["xml", "json"])
def test_no_beginning_of_a_document_passes_for_all_of_it(read_supplier_file, whole):
    for length in range(20, len(whole), 7):
        with pytest.raises(Unreadable) as error:
            read_supplier_file(whole[:length], COLUMNS)
        assert error.value.problem.code == "cut_short", length


@pytest.mark.parametrize("whole", [XML, json.dumps({"products": ITEMS})], ids=["xml", "json"])
def test_refused_records_come_back_in_their_own_form(open_supplier_file, tmp_path, whole):
    open_supplier_file(whole, COLUMNS).write_refused({2: "No"}, tmp_path / "refused")

    assert [one.sku for one in open_supplier_file(tmp_path / "refused", COLUMNS).changes()] == ["B"]
    assert (tmp_path / "refused").read_text()[0] == whole[0]


names = st.sampled_from(["sku", "price", "name", "value", "a/b", "", " ", "SKU", "@x", "item"])
leaves = (
    st.none()
    | st.booleans()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text(max_size=4)
)
documents = st.recursive(
    leaves, lambda one: st.lists(one, max_size=3) | st.dictionaries(names, one)
)


@settings(max_examples=150)
@given(documents)
def test_any_json_is_read_or_refused(read_supplier_file, guess_layout_of, document):
    content = json.dumps({"products": [document, {"sku": "A"}]})
    with suppress(Unreadable):
        assert all(one.header for one in guess_layout_of(content).columns)
    with suppress(Unreadable):
        assert "A" in [one.sku for one in read_supplier_file(content, COLUMNS, records="products")]


@settings(max_examples=150)
@given(st.integers(0, len(XML)), st.integers(0, 30), st.text('<>/&;"= :a\0]', max_size=5))
def test_any_damage_to_xml_is_read_or_refused(read_supplier_file, start, length, noise):
    with suppress(Unreadable):
        assert read_supplier_file(XML[:start] + noise + XML[start + length :], COLUMNS)
