import json
import os
from decimal import Decimal
from pathlib import Path

import pytest

from skuway.product.change import Category
from tests.support.image_server import image_bytes
from tests.support.installations import run_command

SHEET = "Tarif 2026\n\nRéf;Désignation;Prix TTC;Couleur;Notes\nA;Canapé;1 249,90;Red;x\n"
FIXED = ("--fixed", "attribute_set_code=Furniture", "--fixed", "product_websites=base")


@pytest.fixture
def supplier(site):
    return lambda *arguments: run_command(site.installation, "supplier", *arguments)


@pytest.fixture
def acme(supplier, write_file):
    file = write_file(SHEET, "acme.csv")
    result = supplier("save", "acme", "--sample", file, "--column", "prix ttc=price", *FIXED)
    assert result.exit_code == 0, result.output
    return file


def test_columns_are_guessed_from_a_sample_and_can_be_corrected(supplier, acme):
    layout = json.loads(supplier("show", "acme", "--json").stdout)["layout"]
    assert [(one["header"], one.get("field"), one["example"]) for one in layout["columns"]] == [
        ("Réf", "sku", "A"),
        ("Désignation", "name", "Canapé"),
        ("Prix TTC", "price", "1 249,90"),
        ("Couleur", "color", "Red"),
        ("Notes", None, "x"),
    ]


def test_an_uploaded_sheet_reaches_the_shop_and_a_dry_run_does_not(supplier, acme, site):
    shown = supplier("upload", "acme", acme, "--dry-run").stdout
    assert "price: (none) -> 1249.9" in shown
    assert "attribute_set_id: (none) -> Furniture" in shown
    assert site.product() is None

    assert supplier("upload", "acme", acme).exit_code == 0
    site.beat()
    assert (site.value("price"), site.value("name")) == (Decimal("1249.9"), "Canapé")
    assert site.product().state == "live"


def test_a_sheet_in_the_folder_is_taken_once_it_has_lain_untouched(supplier, acme, site):
    supplier("save", "acme", "--folder")
    folder = Path(site.tenant.settings.exchange, "suppliers/acme")
    os.utime(site.put("week.csv", acme.read_bytes(), folder / "pending"), (1e9, 1e9))

    site.beat()
    assert site.value("name") == "Canapé"
    assert "week.csv" in site.files(folder / "complete")


def test_problems_name_the_suppliers_own_column_and_row(supplier, acme, write_file, site):
    rows = "Réf;Prix TTC;Désignation;Remise\nA;sur devis;Lit;5\nB;2;Lit;\nTotal;2;;\n"
    result = supplier("upload", "acme", write_file(rows), "--json")

    found = {(one["code"], one.get("field")) for one in json.loads(result.stdout)["problems"]}
    assert found == {
        ("not_a_number", "Prix TTC"),
        ("total_row", None),
        ("unmapped_column", "Remise"),
        ("missing_column", "Couleur"),
    }
    assert (result.exit_code, site.product("A"), site.product("B").version) == (1, None, 1)


def test_another_suppliers_file_is_unreadable(supplier, acme, write_file):
    result = supplier("upload", "acme", write_file("sku,price\nA,1\n"))
    assert result.exit_code == 2
    assert 'must name the column "Réf"' in result.output


def test_unknown_values_wait_for_a_mapping(supplier, acme, write_file, site):
    supplier("save", "acme", "--column", "Rayon=categories")
    result = supplier(
        "upload", "acme", write_file("Réf;Couleur;Rayon\nA;Mauve;Salon, Soldes\n"), "--json"
    )

    causes = " ".join(one["cause"] for one in json.loads(result.stdout)["problems"])
    assert json.loads(result.stdout)["counts"]["waiting"] == 1
    assert all(f'"{value}"' in causes for value in ("Mauve", "Salon", "Soldes"))


def test_rows_of_one_model_become_a_configurable_product(make_site, write_workbook, image_server):
    site = make_site('[images]\nallowed_hosts = ["127.0.0.1"]\n')
    red, blue = (image_server.serve(f"/{one}.jpg", image_bytes(one)) for one in ("red", "blue"))
    category = "Default Category/Furniture"
    file = write_workbook(
        [
            [
                "Ref",
                "Model",
                "Range",
                "Name",
                "Nom",
                "Colour",
                "Price",
                "Photo 1",
                "Photo 2",
                "Category",
            ],
            ["S-R", "S", "Stool", "Red stool", "Tabouret", "Red", 10, red, blue, category],
            ["T-R", "T", None, "Red table", None, "Red", 30],
            ["S-B", "S", "Stool", "Blue stool", None, "Blue", 12],
            ["T", None, None, "Table"],
        ]
    )
    columns = ("Model=parent_sku", "Range=parent_name", "Nom=name@fr")
    mapping = (
        "--sample",
        file,
        "--vary-by",
        "color",
        *FIXED,
        *(f"--column={one}" for one in columns),
    )
    run_command(site.installation, "supplier", "save", "acme", *mapping)

    assert run_command(site.installation, "supplier", "upload", "acme", file).exit_code == 0
    site.beat()

    stool, table = site.in_shop("S").change, site.in_shop("T").change
    assert [one.product for one in stool.variants.put + table.variants.put] == ["S-R", "S-B", "T-R"]
    assert (stool.type_id, stool.axes.put[0].attribute) == ("configurable", "color")
    assert [site.value("name", sku) for sku in "ST"] == ["Stool", "Table"]
    assert [image.roles for image in stool.images.put] == [
        ["image", "small_image", "thumbnail"],
        [],
    ]
    assert stool.categories.put == [Category(3, 0)]
    assert (site.value("name", "S-R", "fr"), site.value("visibility", "S-R")) == ("Tabouret", 1)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["../up"], "cannot be a supplier's name"),
        (["logidav"], "cannot be a supplier's name"),
        (["acme", "--column", "Notes=colour"], "neither an attribute nor"),
        (["acme", "--column", "Notes=price"], '2 columns are mapped to "price"'),
        (["acme", "--column", "Notes=name@mars"], "is not a store view"),
        (["acme", "--column", "Notes=designer@fr"], "the same in all store views"),
        (["acme", "--vary-by", "color"], "need a column for their SKU"),
    ],
)
def test_a_mapping_that_cannot_be_followed_is_not_saved(supplier, acme, arguments, said):
    before = supplier("list", "--json").stdout
    assert said in supplier("save", *arguments).stderr
    assert supplier("list", "--json").stdout == before


def test_a_removed_supplier_is_gone(supplier, acme):
    supplier("remove", "acme")
    assert 'There is no supplier "acme"' in supplier("upload", "acme", acme).stderr
