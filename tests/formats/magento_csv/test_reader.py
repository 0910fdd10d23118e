import csv
from decimal import Decimal
from io import StringIO

import pytest

from skuway.formats.inputs import open_input
from skuway.formats.options import ReadOptions
from skuway.product import change as model
from skuway.product.change import Action, Category, Image, Link, Members, ProductChange
from skuway.product.problem import Origin
from tests.support.input_files import with_options
from tests.support.loading import exactly, put

ROOT = "Default Category"
TIERS = "sku,tier_price_website,tier_price_customer_group,tier_price_qty,tier_price,"
TIERS += "tier_price_value_type\n"


@pytest.fixture
def read_row(read_changes, sandbox_structure):
    def read(structure=sandbox_structure, **cells):
        text = StringIO()
        csv.writer(text).writerows([["sku", *cells], ["A", *cells.values()]])
        (change,) = read_changes(text.getvalue(), structure)
        return change

    return read


def test_a_change_holds_only_the_cells_that_are_filled(read_row):
    assert read_row(price="0", name="", product_online=" ", qty="", categories="") == ProductChange(
        "A", values={"admin": {"price": 0}}, origin=Origin("input.csv", 2)
    )


def test_the_empty_value_clears_a_value_and_a_list(read_row):
    change = read_row(color="__EMPTY__VALUE__", related_skus="__EMPTY__VALUE__")
    assert (change.values, change.links) == ({"admin": {"color": None}}, {"related": exactly()})


@pytest.mark.parametrize(
    ("column", "cell", "code", "value"),
    [
        ("product_online", "0", "status", 2),
        ("product_online", "Yes", "status", 1),
        ("status", "2.0", "status", 2),
        ("visibility", "4", "visibility", 4),
        ("size", " 8 ", "size", "8"),
        ("assembly_required", "VRAI", "assembly_required", 1),
        ("bundle_price_type", "Dynamic", "price_type", 0),
        ("bundle_shipment_type", "separately", "shipment_type", 1),
        ("new_from_date", "10/21/16, 2:10 AM", "news_from_date", "2016-10-21 02:10:00"),
        ("material", "Oak|Steel", "material", ["Oak", "Steel"]),
        ("material", "Oak, Steel,Oak", "material", ["Oak", "Steel"]),
        ("description", ' <a b="c\\"">\n', "description", ' <a b="c\\"">\n'),
    ],
)
def test_a_cell_becomes_the_value_of_its_attribute(read_row, column, cell, code, value):
    assert read_row(**{column: cell}).values == {"admin": {code: value}}


def test_a_separator_inside_a_known_label_does_not_split_it(read_row, sandbox_structure):
    structure = with_options(sandbox_structure, "material", "Oak, oiled", "A|B")
    change = read_row(structure, material="Steel,Oak, oiled,A|B")
    assert change.values["admin"]["material"] == ["Steel", "Oak, oiled", "A|B"]


@pytest.mark.parametrize(
    "cell",
    [
        'tagline=Soft, 30" = wide,material=Oak|Steel',
        'tagline="Soft, 30"" = wide",material="Oak"|"Steel"',
        '"tagline=Soft, 30"" = wide",material=Oak|Steel',
    ],
)
def test_additional_attributes_are_read_plain_enclosed_and_as_pacemaker_quotes_them(read_row, cell):
    assert read_row(additional_attributes=cell).values == {
        "admin": {"tagline": 'Soft, 30" = wide', "material": ["Oak", "Steel"]}
    }


@pytest.mark.parametrize(
    ("cell", "names"),
    [
        (rf"{ROOT}/A\/B, {ROOT}/C", ["A/B", "C"]),
        (f'{ROOT}/"A/B"', ["A/B"]),
        (f"{ROOT}/Tables, Chairs,{ROOT}/C", ["Tables, Chairs", "C"]),
        (f'"{ROOT}/A,B","{ROOT}/C"', ["A,B", "C"]),
        (f'{ROOT}/30" wide/,', ['30" wide']),
    ],
)
def test_separators_inside_category_names_are_kept(read_row, cell, names):
    assert read_row(categories=cell).categories == put(*(Category((ROOT, one)) for one in names))


def test_a_stock_setting_stops_following_the_shop_unless_its_switch_is_given(read_row):
    change = read_row(min_cart_qty="2", allow_backorders="2", use_config_backorders="1")
    assert change.stock == {
        "min_sale_qty": 2,
        "use_config_min_sale_qty": 0,
        "backorders": 2,
        "use_config_backorders": 1,
    }


def test_an_image_that_several_columns_name_is_one_image(read_row):
    resized = "https://cdn.example/w_100,h_100/b.jpg"
    change = read_row(
        base_image="a.jpg",
        base_image_label="Front",
        thumbnail_image="a.jpg",
        additional_images=f"a.jpg,{resized},c.jpg",
        additional_image_labels=",Side",
        hide_from_product_page="c.jpg",
    )
    assert change.images == put(
        Image("a.jpg", label="Front", roles=["image", "thumbnail"]),
        Image(resized, label="Side"),
        Image("c.jpg", hidden=True),
    )


def test_a_list_with_positions_gives_the_order_of_the_images(read_row):
    change = read_row(base_image="b", additional_images="a,b", additional_image_positions="1,2")
    assert change.images == put(Image("a", position=1), Image("b", position=2, roles=["image"]))


def test_links_members_and_variants_are_read_with_their_positions(read_row):
    change = read_row(
        related_skus="B,C",
        related_position="2,1",
        associated_skus="B=2.5,C",
        configurable_variations="sku=B,color=Red|sku=C,color=Blue,display=0",
        configurable_variation_labels="color=Colour",
    )
    assert change.links == {
        "related": put(Link("B", 2), Link("C", 1)),
        "associated": put(Link("B", 1, Decimal("2.5")), Link("C", 2)),
    }
    assert change.axes == put(model.Axis("color", "Colour"))
    assert change.variants == Members(
        [model.Variant("B", {"color": "Red"})], [model.Variant("C", {"color": "Blue"})]
    )


def test_a_bundles_selections_are_grouped_by_name_with_magentos_defaults(read_row):
    cell = "name=Top, oak,type=dropdown,required=0;sku=B,price=2,5|name=Top, oak,sku=C,colour=x"
    change = read_row(bundle_values=cell)

    (option,) = change.bundle.put
    assert (option.title, option.type, option.required) == ("Top, oak", "select", False)
    assert [(one.sku, one.price, one.price_is_percent) for one in option.selections] == [
        ("B", Decimal("2.5"), True),
        ("C", 0, True),
    ]
    assert [(one.code, one.warning) for one in change.problems] == [("key_not_imported", True)]


def test_downloads_are_read_as_magentos_export_writes_them(read_row):
    change = read_row(
        downloadable_links="link_id=1,title=PDF,link_url=https://a.example/1,group_title=Files",
        downloadable_samples="sample_id=1,title=A,sample_file=/a.pdf,sample_id=2,title=B,url=u",
    )
    assert change.download_links == put(model.Download("PDF", "https://a.example/1"))
    assert change.download_samples == put(
        model.Download("A", file="/a.pdf"), model.Download("B", "u")
    )
    assert (change.values, change.problems) == ({"admin": {"links_title": "Files"}}, [])


def test_all_the_rows_of_a_sku_make_one_change_in_any_order_and_letter_case(read_changes):
    first, second = read_changes("sku,store_view_code,name\nabc,FR,Chaise\nB,,Bed\nABC,,Chair\n")
    assert first.values == {"admin": {"name": "Chair"}, "fr": {"name": "Chaise"}}
    assert (first.problems, second.sku) == ([], "B")


def test_of_two_values_for_one_field_the_later_is_used_with_a_warning(read_changes):
    (change,) = read_changes("sku,price\nA,1\nA,2\n")
    assert change.values == {"admin": {"price": 2}}
    assert [(one.code, one.origin.row) for one in change.problems] == [("repeated_value", 3)]


def test_a_translated_option_does_not_become_a_second_option(read_changes):
    text = 'sku,store_view_code,custom_options\nA,,"name=Wrap,type=field"\n'
    (change,) = read_changes(text + 'A,fr,"name=Papier,type=field"\n')
    assert [option.title for option in change.custom_options.put] == ["Wrap"]
    assert (change.custom_options.put[0].titles, change.problems) == ({"fr": "Papier"}, [])


def test_a_sku_is_text(read_changes):
    changes = read_changes("sku\n00123\n1E5\n a/b \n")
    assert [change.sku for change in changes] == ["00123", "1E5", "a/b"]


def test_a_bad_cell_is_named_by_file_row_sku_and_column(read_changes):
    good, bad = read_changes("sku;price;qty\nA;12,50;1.200\nB;abc;1\n")
    assert (good.values["admin"]["price"], good.stock["qty"]) == (Decimal("12.50"), 1200)
    assert str(bad.problems[0]).startswith('input.csv, row 3 (SKU B), price: "abc" is not a number')


def test_a_dot_is_a_decimal_mark_by_default_only_in_a_file_with_commas(read_changes):
    assert read_changes("sku,weight\nA,1.250\n")[0].values["admin"]["weight"] == Decimal("1.25")
    assert read_changes("sku;weight\nA;1.250\n")[0].problems[0].code == "ambiguous_number"


def test_no_filled_column_is_dropped_without_a_word(write_file, sandbox_structure):
    path = write_file("sku,pirce,notes,created_at,additional_attributes\nA,1,,2026-01-01,shade=x\n")
    file = open_input(path, path.name, ReadOptions())

    unknown, unneeded = file.warnings(sandbox_structure)
    assert (unknown.field, unknown.remedy) == ("pirce", "Did you mean price?")
    assert "created_at" in unneeded.cause
    assert [one.field for one in next(file.changes(sandbox_structure)).problems] == ["shade"]


@pytest.mark.parametrize("action", Action)
def test_the_mode_of_a_pricing_file_applies_to_prices_and_never_to_products(read_changes, action):
    rows = "A,All Websites [EUR],ALL GROUPS,5,45,Fixed\nA,germany,Wholesale,9,20,Discount\n"
    (change,) = read_changes(TIERS + rows, action=action)

    tiers = [model.TierPrice(5, 45), model.TierPrice(9, None, 20, "germany", "Wholesale")]
    expected = {
        Action.UPSERT: Members(tiers),
        Action.REPLACE: Members(tiers, exact=True),
        Action.DELETE: Members(remove=tiers),
    }
    assert (change.action, change.must_exist) == (Action.UPSERT, True)
    assert change.tier_prices == expected[action]


def test_the_status_in_a_sources_file_is_that_of_the_stock(read_changes):
    (change,) = read_changes("source_code,sku,status,quantity\nberlin,A,0,7\n")
    assert (change.sources, change.values) == (put(model.SourceItem("berlin", 7, False)), {})
