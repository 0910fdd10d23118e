"""Files as merchants and suppliers really write them, through `skuway import`."""

import json
from decimal import Decimal

import pytest

from tests.support import loading
from tests.support.image_server import image_bytes
from tests.support.input_files import skuway

NEW = "sku,attribute_set_code,product_websites,name,price"
CLEAR = "__EMPTY__VALUE__"


class Importer:
    def __init__(self, shop, url, folder):
        self.shop, self.url, self.folder = shop, url, folder
        for name, color in (("a.png", "red"), ("b.png", "blue")):
            (folder / name).write_bytes(image_bytes(color, "PNG"))

    def __call__(self, content, *options, name="input.csv"):
        """Import a file, and return the codes of its problems."""
        path = self.folder / name
        if content is not None:
            path.write_text(content + "\n", encoding="utf-8")
        shop = ("--shop", self.url, "--media", self.folder, "--refused", self.folder / "refused")
        self.receipt = json.loads(skuway("import", path, *shop, "--json", *options).stdout)
        if self.receipt.get("error"):
            return [self.receipt["error"]["code"]]
        self.problems = [one for group in self.receipt["problems"] for one in group["examples"]]
        return sorted(one["code"] for one in self.problems)

    def create(self, *skus, **cells):
        more = "".join(f',"{cell}"' for cell in cells.values())
        rows = [f'{sku},Furniture,"base,germany",Name {sku},100{more}' for sku in skus]
        assert self("\n".join([",".join([NEW, *cells]), *rows])) == []

    def product(self, sku="A"):
        return loading.state(self.shop).get(sku, [None])[0]

    def stored(self, code, sku="A"):
        return loading.stored(self.shop, sku, code)

    def sql(self, statement, *parameters):
        return loading.rows(self.shop, statement, *parameters)

    def categories(self):
        return self.sql("SELECT COUNT(*) FROM {catalog_category_entity}")


@pytest.fixture
def run(sandbox, sandbox_url, tmp_path):
    return Importer(sandbox, sandbox_url, tmp_path)


@pytest.mark.parametrize(
    ("content", "options", "name"),
    [
        ("sku,store_view_code\nA,de", (), "a.csv"),
        ("sku,_store\nA,de\nA,fr", (), "a.csv"),
        ("sku\nA", ("--store", "de"), "a.csv"),
        ('[{"product": {"sku": "A"}}]', ("--store", "de"), "a.json"),
        ('{"sku": "A", "stores": {"de": {"name": "Stuhl"}}}', (), "a.jsonl"),
        ("path,store_view_code\nDefault Category/Sale,de", (), "a.csv"),
        ("attribute_code\nmaterial", ("--store", "de"), "a.csv"),
        ("attribute_set_name\nFurniture", ("--store", "de"), "a.csv"),
    ],
)
def test_a_store_views_row_deletes_nothing(run, checksums, content, options, name):
    run.create("A")
    before = checksums(run.url)

    assert run(content, "--mode", "delete", *options, name=name) == ["only_a_store_view"]
    assert checksums(run.url) == before


def test_a_default_row_beside_a_store_views_still_deletes(run):
    run.create("A")

    assert run("sku,store_view_code\nA,de\nA,", "--mode", "delete") == []
    assert run.product() is None


@pytest.mark.parametrize(
    "content",
    [
        "sku,store_view_code,name,price\nA,de,Stuhl,5",
        "path,store_view_code,name\nDefault Category/Sale,de,Angebote",
        "attribute_code,store_view_code,frontend_label\ncolor,de,Farbton",
    ],
)
def test_a_store_views_row_replaces_nothing(run, checksums, content):
    run.create("A")
    before = checksums(run.url)

    assert run(content, "--mode", "replace") == ["only_a_store_view"]
    assert checksums(run.url) == before


@pytest.mark.parametrize(
    "column", ["categories", "product_websites", "additional_images", "upsell_skus", "qty", "color"]
)
def test_a_store_views_row_clears_nothing_that_all_views_share(run, column):
    run.create("B")
    run.create("A", category_ids=3, additional_images="a.png", upsell_skus="B", qty=4, color="Red")
    before = run.product()

    assert run(f"sku,store_view_code,{column}\nA,de,{CLEAR}") == ["not_by_store"]
    assert run.product() == before


def test_one_websites_price_never_becomes_everyones(run):
    run.create("A", "B")
    loading.configure(run.shop, "catalog/price/scope", "0")

    codes = run("sku,store_view_code,price\nA,de,700\nB,,90\nB,de,700")

    assert codes == ["not_by_store", "two_values"]
    assert (run.stored("price"), run.stored("price", "B")) == ({"admin": 100}, {"admin": 100})
    assert run("sku,store_view_code,price\nA,de,100\nB,,90\nB,de,90") == []


def test_a_value_that_reaches_other_views_says_so(run):
    run.create("A", color="Red")

    assert run("sku,store_view_code,color\nA,de,Blue") == ["changes_other_views"]
    assert run("sku,store_view_code,price\nA,fr,80") == ["changes_other_views"]
    assert run("sku,store_view_code,price\nA,fr,70\nA,en,70\nA,de,60") == []
    assert run("sku,store_view_code,price\nA,fr,1\nA,en,2") == ["two_values"]
    assert '"1" (fr), and "2" (en)' in run.problems[0]["cause"]
    assert run("sku,store_view_code,qty\nA,,1\nA,de,2") == ["repeated_value"]


@pytest.mark.parametrize("column", ["_store", "Store View", "store", "store_view_code,_store"])
def test_a_store_column_is_read_under_its_other_names(run, column):
    run.create("A")

    assert run(f"sku,{column},name\nA,{',' * column.count(',')}de,Stuhl") == []
    assert run.stored("name") == {"admin": "Name A", "de": "Stuhl"}


def test_magentos_underscore_columns_read_as_the_usual_ones(run):
    run.create("B", color="Red")
    header = (
        "sku,_attribute_set,_product_websites,name,price,_upsell_sku,_upsell_position,_media_image,"
        "_media_label,_media_is_disabled,_tier_price_website,_tier_price_customer_group,"
        "_tier_price_qty,_tier_price_price,_custom_option_type,_custom_option_title,"
        "_custom_option_row_title,_custom_option_row_price"
    )
    rows = "A,Furniture,germany,Lamp,9,B,4,a.png,Front,1,all,1,5,8,radio,Wrap,Gold,10%"

    assert run(f"{header}\n{rows}\nA{',' * 16}Plain,1") == []

    lamp = run.product()
    (link,), (image,), (tier,) = lamp.links["upsell"].put, lamp.images.put, lamp.tier_prices.put
    assert (lamp.attribute_set, lamp.websites.put, link.sku, link.position) == (9, [2], "B", 4)
    assert (image.label, image.hidden, tier.group, tier.price) == ("Front", True, 1, 8)
    choices = lamp.custom_options.put[0].choices
    assert [(one.title, one.price_is_percent) for one in choices] == [
        ("Gold", True),
        ("Plain", False),
    ]

    header = "sku,product_type,name,_super_products_sku,_super_attribute_code,_associated_sku"
    assert (
        run(f"{header},_associated_default_qty\nP,configurable,P,B,color,,\nG,grouped,G,,,B,2")
        == []
    )
    assert run.product("P").variants.put[0].product == "B"
    assert run.product("G").links["associated"].put[0].quantity == 2


def labels(run):
    roles = [run.stored(f"{role}_label").get("admin") for role in ("image", "small_image")]
    return [*roles, run.product().images.put[0].label]


@pytest.mark.parametrize(
    ("columns", "cells", "expected"),
    [
        ("additional_images,additional_image_labels", "a.png,New", ["Big", "Small", "New"]),
        ("small_image,small_image_label", "a.png,New", ["Big", "New", "New"]),
        ("base_image,image_label", "a.png,New", ["New", "Small", "New"]),
        ("base_image,base_image_label", f"a.png,{CLEAR}", [None, "Small", None]),
        ("additional_images,additional_image_labels", f"a.png,{CLEAR}", ["Big", "Small", None]),
        (
            "small_image,small_image_label,additional_images,additional_image_labels",
            "a.png,Small,a.png,Big",
            ["Big", "Small", "Big"],
        ),
    ],
)
def test_a_label_reaches_only_what_it_names(run, columns, cells, expected):
    run.create(
        "A",
        base_image="a.png",
        base_image_label="Big",
        small_image="a.png",
        small_image_label="Small",
    )

    assert run(f"sku,{columns}\nA,{cells}") == []
    assert labels(run) == expected


@pytest.mark.parametrize("kind", ["csv", "jsonl"])
def test_an_export_keeps_the_labels_of_the_roles(run, sandbox_structure, kind):
    from skuway.formats.export import ExportFormat, write_export

    run.create(
        "A",
        base_image="a.png",
        base_image_label="Big",
        small_image="a.png",
        small_image_label="Small",
    )
    write_export([run.product()], sandbox_structure, ExportFormat(kind), run.folder / f"e.{kind}")

    for _ in ("as it is", "after its deletion"):
        assert run(None, name=f"e.{kind}") == []
        assert labels(run) == ["Big", "Small", "Big"]
        run("sku\nA", "--mode", "delete")


def test_the_marker_clears_a_list_with_the_lists_beside_it(run):
    run.create("B")
    run.create("A", category_ids=3, related_skus="B", additional_images="a.png", qty=3)
    columns = (
        *("categories", "categories_position", "related_skus", "related_position", "qty"),
        *("additional_images", "additional_image_labels", "additional_image_positions"),
        *("hide_from_product_page", "associated_skus", "associated_position", "store_view_code"),
        *("tier_prices", "min_cart_qty", "is_qty_decimal", "save_rewrites_history"),
    )

    assert run(f"sku,{','.join(columns)}\nA" + f",{CLEAR}" * len(columns)) == []

    lamp = run.product()
    assert lamp.categories.put == lamp.links["related"].put == lamp.images.put == []
    assert lamp.stock["qty"] == 0


@pytest.mark.parametrize(
    ("column", "code"),
    [
        ("product_type", "cannot_be_cleared"),
        ("is_in_stock", "cannot_be_cleared"),
        ("product_online", "not_cleared"),
        ("visibility", "not_cleared"),
    ],
)
def test_what_a_product_cannot_do_without_is_not_cleared(run, column, code):
    run.create("A")
    before = run.product()

    assert run(f"sku,{column}\nA,{CLEAR}") == [code]
    assert run.product() == before


def test_the_marker_never_becomes_an_option(run):
    assert run(f"attribute_code,attribute_option_values\ncolor,{CLEAR}") == ["cannot_be_cleared"]
    assert run(f"path,position\nDefault Category/Sale,{CLEAR}") == []


@pytest.mark.parametrize(
    ("cell", "ids"),
    [
        ("Default Category/Sale|Default Category/Furniture/Tables", [6, 7]),
        ("Default Category/Sale; Default Category/Furniture", [3, 7]),
        ("Default Category > Furniture > Chairs, Default Category > Sale", [4, 7]),
        ("Default Category\\Sale", [7]),
        ("Default Category/Möbel/Chaises", [4]),
    ],
)
def test_a_path_is_found_however_it_is_written(run, cell, ids):
    before = run.categories()
    run.create("A", categories=cell)

    assert [one.reference for one in run.product().categories.put] == ids
    assert run.categories() == before


@pytest.mark.parametrize(
    ("cell", "nearest"),
    [
        ("Furniture/Chairs", "Default Category/Furniture/Chairs"),
        ("Möbel", "Default Category/Furniture"),
        ("Default Categroy/Sale", "Default Category/Sale"),
        ("Default Category/Furniture > Table", "Default Category/Furniture/Tables"),
        ("Default Category/Furniture;Sale", "Default Category/Sale"),
    ],
)
def test_a_path_that_would_make_junk_is_refused_with_the_nearest(run, cell, nearest):
    before = run.categories()

    assert run(f'{NEW},categories\nA,Furniture,base,A,1,"{cell}"') == ["unknown_category"]
    assert f'Did you mean "{nearest}"?' in run.problems[0]["remedy"]
    assert run.categories() == before


def test_a_new_category_goes_under_the_one_that_a_translated_path_means(run):
    run.create("A", categories="Default Category/Meubles/Lamps")

    (category,) = run.product().categories.put
    statement = "SELECT parent_id FROM {catalog_category_entity} WHERE entity_id = ?"
    assert run.sql(statement, category.reference) == [(3,)]


def test_a_store_views_label_finds_its_option(run):
    run.create("A", "B", color="Blue")
    count = "SELECT COUNT(*) FROM {eav_attribute_option}"
    before = run.sql(count)

    assert run("sku,color\nA,rouge\nB,Red", "--create-options") == []
    assert run.stored("color") == run.stored("color", "B")

    run('attribute_code,store_view_code,attribute_option_values\ncolor,,"Red,Blue"\ncolor,de,"X,X"')
    assert run("sku,color\nA,X", "--create-options") == ["ambiguous_option"]
    assert run.sql(count) == before


@pytest.mark.parametrize("kind", ["text", "visual"])
def test_a_new_option_of_a_swatch_shows_its_label(run, kind):
    header = "attribute_code,attribute_set_name,frontend_input,attribute_option_values"
    assert run(f"{header},additional_data\nfit,Furniture,select,S,swatch_input_type={kind}") == []
    assert run(f"{NEW},fit\nA,Furniture,base,A,1,XXL", "--create-options") == []

    swatches = run.sql(
        "SELECT type, value FROM {eav_attribute_option_swatch} JOIN {eav_attribute_option}"
        " USING (option_id) JOIN {eav_attribute} USING (attribute_id)"
        " WHERE attribute_code = 'fit' ORDER BY option_id"
    )
    assert swatches == [(0, "S"), (0, "XXL")]


def test_a_key_that_magento_made_of_the_same_words_stays(run):
    run.create("A", url_key="s-o-paulo")

    assert run("sku,url_key\nA,São Paulo") == []
    assert run.stored("url_key") == {"admin": "s-o-paulo"}


@pytest.mark.parametrize("cell", ["EUR 22", "22.00 eur", "€22", "22,- €", "22 euros", "22,00€"])
def test_the_shops_currency_is_read(run, cell):
    assert run(f'{NEW}\nA,Furniture,base,A,"{cell}"') == []
    assert run.stored("price") == {"admin": 22}


@pytest.mark.parametrize(
    ("column", "cell"),
    [
        ("price", "$22"),
        ("price", "22 CHF"),
        ("special_price", "22 zł"),
        ("tier_prices", "qty=2,price=£3"),
        ("custom_options", "name=Wrap,type=field,price=3 GBP"),
        ("currency", "GBP"),
    ],
)
def test_another_currency_is_refused(run, column, cell):
    run.create("A")

    assert run(f'sku,{column}\nA,"{cell}"') == ["wrong_currency"]


def test_a_websites_price_is_in_its_own_currency(run):
    run.create("A")
    run.sql(
        "INSERT INTO {core_config_data} (scope, scope_id, path, value)"
        " VALUES ('websites', 2, 'currency/options/base', 'SEK')"
    )

    assert run("sku,store_view_code,price\nA,de,90 €") == ["wrong_currency"]
    assert run("sku,store_view_code,price\nA,,80 €\nA,de,900 kr") == []
    assert run.stored("price") == {"admin": 80, "de": 900}


def test_a_workbooks_formats_show_a_foreign_price_and_a_damaged_sku(run, write_workbook):
    from datetime import datetime

    skus = ["A", "B", datetime(2026, 3, 1), 1.23456789012345e17]
    rows = [["sku", "name", "price", "notes"], *([sku, f"N{sku}", 5, "#REF!"] for sku in skus)]
    write_workbook(rows, formats={"C2": '#,##0.00\\ "€"', "C3": "[$£-809]#,##0.00"})

    codes = run(None, name="input.xlsx")

    assert codes == ["rounded_number", "sku_as_date", "unknown_column", "wrong_currency"]
    assert list(loading.state(run.shop)) == ["A"]


@pytest.mark.parametrize(
    ("row", "code", "field"),
    [
        ("4.00638E+12,Lamp,1,,", "rounded_number", "sku"),
        ("3-Mar,Lamp,1,,", "sku_as_date", "sku"),
        ("A,#NOM?,1,,", "cell_error", "name"),
        ("A,Lamp,#DIV/0!,,", "cell_error", "price"),
        ("A,Lamp,1,#N/A,", "cell_error", "color"),
        ("A,Lamp,1,,4.00638E+12", "rounded_number", "meta_title"),
        ("Total général,3 articles,120,,", "total_row", None),
        ("3,TOTAL,120,,", "total_row", None),
    ],
)
def test_what_a_spreadsheet_has_damaged_is_refused(run, row, code, field):
    rows = f"sku,name,price,color,meta_title\n1E5,#1 Lamp,1,,\nTOTAL,Oil,1,,\n{row}"

    assert run(rows, "--create-options") == [code]
    assert run.problems[0].get("field") == field
    assert list(loading.state(run.shop)) == ["1E5", "TOTAL"]


def test_a_repeated_header_matters_only_where_it_is_read(run):
    run.create("A", "B")

    assert run("sku,price,Note,Note\nA,5,x,y") == ["unknown_column"] * 2
    assert run("sku,price,Price\nA,6,7") == ["repeated_column"]
    assert run("sku,weight,weight\nA,,2\nB,1,2") == ["repeated_column"]
    assert (run.stored("price"), run.stored("weight")) == ({"admin": 5}, {"admin": 2})


def test_a_title_that_holds_the_word_sku_is_not_the_header(run):
    assert run(f"SKU,list of 2027,,,\n\n{NEW}\nA,Furniture,base,A,1") == []


def test_a_refusal_names_its_own_column_and_store_view(run):
    run(f"{NEW},categories\nA,Furniture,base,A,1,Default Category/{'x' * 256}")
    assert run.problems[0]["field"] == "categories"

    run(f"{NEW},color\nA,Furniture,base,A,1,{'x' * 256}", "--create-options")
    assert run.problems[0]["field"] == "color"

    run("sku,store_view_code,name,price\nA,,A,1\nA,de,,-1")
    assert run.problems[0]["cause"] == "-1 is negative. It is given for the store view de."


@pytest.mark.parametrize(
    ("before", "given", "codes"),
    [
        ({}, "special_price\nA,120", ["special_price_above_price"]),
        ({"special_price": 80}, "price\nA,70", ["special_price_above_price"]),
        ({"special_price": 80}, "price,store_view_code\nA,70,de", ["special_price_above_price"]),
        ({"special_price": 80}, "price,special_price\nA,70,60", []),
        (
            {"special_to_date": "2026-03-01"},
            "special_from_date\nA,2026-03-02",
            ["dates_out_of_order"],
        ),
        ({"news_from_date": "2026-03-02"}, "new_to_date\nA,2026-03-01", ["dates_out_of_order"]),
        ({"news_from_date": "2026-03-02"}, "new_to_date\nA,2026-03-02", []),
        ({}, "product_type,price\nA,configurable,5", ["price_on_parent"]),
    ],
)
def test_values_that_contradict_each_other_get_a_warning(run, before, given, codes):
    run.create("A", **before)

    assert run(f"sku,{given}") == codes
    assert run.receipt["counts"]["updated"] == 1


def test_a_price_with_a_sign_is_never_taken_for_a_fraction(run):
    assert run("sku,name,price\nA,A,1.299 €") == ["ambiguous_number"]
    assert run("sku,name,price\nA,A,1.299 €", "--decimal-mark", "comma") == []
    assert run.stored("price") == {"admin": Decimal(1299)}


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("a.json", '{"product": {"sku": "%s", "name": "%s", "price": 1, "attribute_set_id": 9}}'),
        ("a.jsonl", '{"sku": "%s", "attributes": {"name": "%s", "price": 1}}'),
    ],
)
def test_json_made_from_a_damaged_sheet_is_refused_too(run, name, line):
    assert run(line % ("#REF!", "Rug"), name=name) == ["cell_error"]
    assert run(line % ("2,24903E+11", "Rug"), name=name) == ["rounded_number"]
    assert run(line % ("A", "#N/A"), name=name) == ["cell_error"]
    assert run(line % ("A", "#1 Rug"), name=name) == []


def test_a_file_with_one_choice_keeps_the_others(run):
    choice = "name=Wrap,type=drop_down,price=%s,option_title=%s"
    run.create("A", custom_options=f"{choice % (2, 'Gold')}|{choice % (1, 'Plain')}")

    assert run(f'sku,custom_options\nA,"{choice % (3, "Gold")}"') == []

    choices = run.product().custom_options.put[0].choices
    assert [(one.title, one.price) for one in choices] == [("Gold", 3), ("Plain", 1)]


def test_a_parent_is_refused_with_the_name_of_its_refused_child(run):
    header = "sku,product_type,name,price,color,configurable_variations"
    run(f'{header}\nV,simple,V,-1,Red,\nP,configurable,P,,,"sku=V,color=Red"')

    (cause,) = (one["cause"] for one in run.problems if one["sku"] == "P")
    assert "V" in cause
    assert "was refused" in cause
