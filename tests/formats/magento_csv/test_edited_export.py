"""An export that comes back changes only what was edited in it."""

import csv
from datetime import datetime

import pytest
from openpyxl import load_workbook

from tests.support import loading
from tests.support.image_server import image_bytes
from tests.support.importing import ECO_TAX, new, read_rows, view

FURNITURE = "Default Category/Furniture"
OPTIONS = (
    "name=Wrap,type=radio,price=2,sku=G,option_title=Gold|name=Wrap,type=radio,option_title=Plain"
)


@pytest.fixture
def shop(importer, load_structure, tmp_path):
    """Its `exported` rows are stale: the price, the quantity and a date have changed since."""
    load_structure(importer.shop, ECO_TAX)
    for colour in ("red", "blue"):
        (tmp_path / f"{colour}.png").write_bytes(image_bytes(colour))
    product = new(
        price="1299.5",
        weight="1.125",
        qty="10",
        color="Red",
        description="Solid\noak",
        meta_title="0012",
        meta_keywords="4006381333931",
        release_date="2026-03-04",
        categories=f"{FURNITURE},Default Category",
        related_skus="B,C",
        related_position="1,10",
        custom_options=OPTIONS,
        eco="country=FR,value=1|country=BE,value=2",
        base_image="red.png",
        additional_images="red.png,blue.png",
        additional_image_labels="Front,Side",
    )
    french = "name=Papier,option_title=Or|name=Papier,option_title=Uni"
    importer.take(
        new("B"),
        new("C"),
        product,
        view("fr", name="Chaise", custom_options=french),
        images=tmp_path,
    )

    importer.exported = read_rows(importer.export())
    importer.workbook = importer.export("xlsx")
    importer.take(
        {
            "sku": "A",
            "price": "1400",
            "weight": "2",
            "qty": "3",
            "meta_title": "Later",
            "meta_keywords": "Later",
            "release_date": "2026-05-20",
            "related_skus": "C",
            "related_position": "5",
        }
    )
    return importer


def edited(shop, store="", **cells):
    return [
        row | cells if (row["sku"], row["store_view_code"]) == ("A", store) else row
        for row in shop.exported
    ]


def held(shop):
    return shop.products()["A"]


def test_an_unedited_export_changes_nothing(shop):
    assert set(shop.take(*shop.exported).values()) == {"unchanged"}
    assert set(shop.take(shop.workbook).values()) == {"unchanged"}


def test_only_the_edited_cells_change_and_an_emptied_one_clears(shop):
    expected = held(shop)
    expected.values["admin"] |= {"name": "Armchair", "meta_description": "New"}
    del expected.values["admin"]["description"]

    shop.take(*edited(shop, name="Armchair", description="", meta_description="New"))

    assert held(shop) == expected


def test_an_emptied_cell_of_a_store_view_shows_the_default_again(shop):
    shop.take(*edited(shop, "fr", name=""))

    assert loading.stored(shop.shop, "A", "name") == {"admin": "Name A"}


def test_an_edited_quantity_reaches_the_stock_item_and_its_source(shop):
    shop.take(*edited(shop, qty="7"))

    assert (held(shop).stock["qty"], held(shop).sources.put[0].quantity) == (7, 7)
    assert held(shop).values["admin"]["price"] == 1400


def test_an_edit_to_one_source_leaves_what_the_others_have_sold(shop):
    with shop.shop.connect() as connection:
        for code in ("lyon", "lille"):
            connection.insert_one(
                "inventory_source", source_code=code, name=code, country_id="FR", postcode="0"
            )
    cell = "source_code=lille,quantity={},status=1|source_code=lyon,quantity={},status=1"
    shop.take({"sku": "A", "inventory_source_items": cell.format(5, 5)})
    shop.exported = read_rows(shop.export())
    shop.take({"sku": "A", "qty": "1", "inventory_source_items": cell.format(2, 5)})

    shop.take(*edited(shop, inventory_source_items=cell.format(5, 9)))
    assert {one.source: one.quantity for one in held(shop).sources.put} == {
        "default": 1,
        "lille": 2,
        "lyon": 9,
    }
    shop.take(*edited(shop, inventory_source_items=""))
    assert {one.source: one.quantity for one in held(shop).sources.put} == {"default": 1}


def test_an_edited_list_replaces_whatever_stands_beside_it(shop):
    images = shop.exported[2]["additional_images"].split(",")
    shop.take(
        *edited(
            shop,
            categories=FURNITURE,
            related_skus="B",
            product_websites="base",
            eco="country=FR,value=3",
            additional_images=images[0],
            custom_options="name=Wrap,type=radio,price=2,option_title=Gold",
        )
    )

    product = held(shop)
    assert (len(product.categories.put), product.websites.put) == (1, [1])
    assert [link.sku for link in product.links["related"].put] == ["B"]
    assert [(rate.country, rate.amount) for rate in product.fixed_taxes.put[0].rates] == [("FR", 3)]
    assert [(one.label, one.roles) for one in product.images.put] == [("Front", ["image"])]
    (choice,) = product.custom_options.put[0].choices
    assert (choice.title, choice.sku, choice.titles) == ("Gold", None, {"fr": "Or"})


def test_an_emptied_list_clears(shop):
    shop.take(*edited(shop, categories="", related_skus="", custom_options="", eco=""))

    product = held(shop)
    lists = (
        product.categories,
        product.links["related"],
        product.custom_options,
        product.fixed_taxes,
    )
    assert [members.put for members in lists] == [[], [], [], []]


def test_an_edit_beside_a_list_takes_nothing_out_of_it(shop):
    shop.take(new("D"), {"sku": "A", "related_skus": "D", "related_position": "7"})

    shop.take(*edited(shop, related_position="9,2", additional_image_labels=",Back"))

    assert [link.sku for link in held(shop).links["related"].put] == ["C", "D", "B"]
    assert [image.label for image in held(shop).images.put] == [None, "Back"]


def test_a_store_views_options_are_edited_and_cleared_without_the_defaults(shop):
    shop.take({"sku": "A", "custom_options": "name=Wrap,price=8,option_title=Gold"})
    cell = shop.exported[3]["custom_options"]

    def gold():
        choice = held(shop).custom_options.put[0].choices[0]
        return choice.title, choice.price, choice.titles, choice.prices

    shop.take(*edited(shop, "fr", custom_options=cell.replace("=Or", "=Doré")))
    assert gold() == ("Gold", 8, {"fr": "Doré"}, {})
    shop.take(*edited(shop, "fr", custom_options=""))
    assert gold() == ("Gold", 8, {}, {})


def test_a_title_with_a_comma_survives_an_edit_to_its_cell(importer):
    importer.take(new(custom_options='name="Gold, shiny",type=field,price=1'))
    (row,) = read_rows(importer.export())

    importer.take(row | {"custom_options": row["custom_options"].replace("price=1", "price=2")})

    assert [(one.title, one.price) for one in held(importer).custom_options.put] == [
        ("Gold, shiny", 2)
    ]


@pytest.mark.parametrize(
    ("separator", "respelled"),
    [
        (
            ";",
            {
                "price": "1 299,50",
                "weight": "1,125",
                "release_date": "04/03/2026",
                "meta_keywords": "4,00638E+12",
            },
        ),
        (
            ",",
            {
                "price": "1,299.50",
                "weight": "1.125",
                "release_date": "3/4/26",
                "meta_keywords": "4.00638E+12",
            },
        ),
    ],
)
def test_what_a_spreadsheet_does_to_a_file_is_no_edit(shop, tmp_path, separator, respelled):
    damage = {
        "meta_title": "12",
        "related_position": "1,1",
        "description": "Solid\r\noak",
        "qty": "10.00",
    }
    rows = edited(shop, name="Armchair", **respelled, **damage)
    header = [
        one for one in reversed(rows[0]) if one not in ("color", "categories", "store_view_code")
    ]
    path = tmp_path / "saved.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, header, delimiter=separator, extrasaction="ignore")
        writer.writeheader()
        writer.writerows([rows[3], rows[0], rows[2]])
    expected = held(shop)
    expected.values["admin"]["name"] = "Armchair"

    shop.take(path)

    assert held(shop) == expected


def test_an_edited_workbook_changes_only_its_edited_cell(shop):
    workbook = load_workbook(shop.workbook)
    sheet = workbook.active
    cells = dict(zip((cell.value for cell in sheet[1]), sheet[4], strict=True))
    cells["weight"].value = 1.25
    cells["release_date"].value = datetime(2026, 3, 4)
    cells["meta_keywords"].value = 4006381333931
    workbook.save(shop.workbook)
    expected = held(shop)
    expected.values["admin"]["weight"] = 1.25

    shop.take(shop.workbook)

    assert held(shop) == expected


def test_a_store_views_row_alone_changes_only_its_edit(shop):
    expected = held(shop)
    expected.values["fr"]["name"] = "Fauteuil"

    shop.take(edited(shop, "fr", name="Fauteuil")[3])

    assert held(shop) == expected


def test_a_missing_product_takes_its_whole_row_with_the_edits(shop):
    shop.take({"sku": "A"}, mode="delete")

    assert shop.take(*edited(shop, qty="7"))["A"] == "created"
    assert (held(shop).values["admin"]["price"], held(shop).stock["qty"]) == (1299.5, 7)
    assert held(shop).values["fr"]["name"] == "Chaise"


def test_replace_mode_and_an_emptied_export_cell_apply_the_whole_row(shop):
    shop.take(*shop.exported, mode="replace")
    assert held(shop).values["admin"]["price"] == 1299.5

    shop.take({"sku": "A", "price": "1"})
    shop.take(*edited(shop, skuway_export=""))
    assert held(shop).values["admin"]["price"] == 1299.5


def test_a_copied_row_with_a_new_sku_is_a_new_product(shop):
    copy = shop.exported[2] | {"sku": "COPY", "name": "Copy"}

    assert shop.take(*shop.exported, copy)["COPY"] == "created"
    values = shop.products()["COPY"].values["admin"]
    assert (values["price"], values["url_key"]) == (1299.5, "copy")


def test_a_sku_or_an_export_cell_that_was_damaged_is_refused(importer):
    importer.take(new("00123"))
    (row,) = read_rows(importer.export())

    assert importer.refusal(row | {"sku": "123"}) == "damaged_sku"
    assert importer.refusal(row | {"skuway_export": row["skuway_export"][:-3]}) == "bad_export_cell"
