import json
import subprocess
import sys
from decimal import Decimal

import pytest

from skuway.formats.naming import Naming
from skuway.formats.table import open_table
from skuway.magento.database.shop import open_shop
from skuway.magento.structure.reading import read_structure
from skuway.product import change as model
from tests.support import loading
from tests.support.hub import sofa
from tests.support.image_server import image_bytes
from tests.support.input_files import skuway
from tests.support.installations import run_command
from tests.support.loading import product, put

AWKWARD = 'a,b=c|d; "e" \\" /f'


def awkward_products():
    choice = model.CustomOptionChoice(AWKWARD, Decimal("1.125"))
    return [
        product("00123", name="=1+1", description=f"- {AWKWARD}\r\n ", weight=Decimal("1.234")),
        product("1E5", tagline=" padded ", available_at="2026-10-25 01:30:00+00:00"),
        product(
            "a/b,c",
            color=AWKWARD,
            material=[AWKWARD, "Oak"],
            categories=put(model.Category(("Default Category", AWKWARD))),
            custom_options=put(model.CustomOption(AWKWARD, "radio", choices=[choice])),
        ),
        product("LINKED", links={"related": put(model.Link("a/b,c"))}),
    ]


def state_by_name(shop):
    naming = Naming(read_structure(shop))
    return [(naming.named(one), pages) for _, (one, pages) in sorted(loading.state(shop).items())]


def records(path):
    table = open_table(path)
    return [table.record(row) for row in table.rows()]


@pytest.mark.parametrize("kind", ["csv", "xlsx", "jsonl"])
def test_an_export_changes_nothing_in_its_shop_and_rebuilds_another(
    sandbox, sandbox_url, tmp_path, checksums, kind
):
    media, file, other_url = (
        tmp_path / "media",
        tmp_path / f"all.{kind}",
        f"sqlite:///{tmp_path}/b.db",
    )
    products = [*loading.one_of_each_type(), *awkward_products()]
    loading.create(sandbox, *products, media=str(media), create_options=True)
    before = checksums(sandbox_url)

    assert skuway("export", file, "--shop", sandbox_url).stdout.startswith("Wrote 12 products")
    for url in (sandbox_url, other_url):
        result = skuway("import", file, "--shop", url, "--media", media, "--create-options")
        assert (result.exit_code, result.stderr) == (0, "")

    assert checksums(sandbox_url) == before
    with open_shop(other_url) as other:
        assert state_by_name(other) == state_by_name(sandbox)


def test_an_ordinary_catalog_is_said_in_magentos_columns_and_its_quantity_can_be_edited(
    sandbox, sandbox_url, tmp_path
):
    file = tmp_path / "all.csv"
    loading.create(sandbox, *loading.one_of_each_type(), media=str(tmp_path / "media"))
    skuway("export", file, "--shop", sandbox_url)

    rows = records(file)
    assert "inventory_source_items" not in rows[0]
    # A store view's row repeats the default URL key for Magento's importer. Only that is noted.
    details = [json.loads(row["skuway_details"]) for row in rows if row["skuway_details"]]
    assert {key for one in details for key in one["checksums"]} == {"en/url_key"}


def test_luma_comes_back_the_same_from_its_export(shared, fresh_database, tmp_path, checksums):
    def state():
        command = [sys.executable, shared / "tools/shop_state.py", url]
        return subprocess.run(command, capture_output=True, check=True).stdout

    luma, file, url = shared / "luma", tmp_path / "luma.csv", fresh_database.reset()
    structure = list(luma.glob("[ac]*/add-update/*.csv"))
    skuway("import", *structure, *luma.glob("products/original/*.csv"), "--shop", url)
    first, sums = state(), checksums(url)

    assert json.loads(skuway("export", file, "--shop", url, "--json").stdout)["products"] == 2039
    assert "2,039 unchanged" in skuway("import", file, "--shop", url).stdout
    assert checksums(url) == sums

    assert (
        "2,039 created"
        in skuway("import", *structure, file, "--shop", fresh_database.reset()).stdout
    )
    assert state() == first


def test_the_hub_and_the_shop_answer_filters_alike(site, tmp_path):
    site.send(
        sofa("A", {"color": "Red", "release_date": "2026-03-15"}, name="Canapé", price=50),
        sofa("B", {"color": "Blue", "material": "Oak"}, price=150, categories=[7]),
        sofa("C", price=250),
    )
    expected = {
        "--filter price>=150 --filter price<=200": "B",
        "--filter color=red|Blue": "AB",
        "--filter color!=Red": "BC",
        "--filter color=": "C",
        "--filter material=Oak": "B",
        "--filter category_ids=3": "AC",
        "--filter release_date<=2026-03-15": "A",
        "--filter name~SOFA --filter status=1": "BC",
        "--search canape": "A",
        "--sku c --sku a": "AC",
    }
    for side in ("hub", "shop"):
        for choice, skus in expected.items():
            file = tmp_path / "some.csv"
            run_command(site.installation, "export", file, "--from", side, *choice.split())
            assert "".join(row["sku"] for row in records(file)) == skus, (side, choice)


def test_the_hubs_images_can_come_along(site, tmp_path, sandbox, sandbox_url):
    file, images = tmp_path / "hub.csv", tmp_path / "images"
    site.edit(name="Sofa", price=1, images=put(model.Image("a.jpg", image_bytes("red"))))
    run_command(site.installation, "export", file, "--images", images)

    result = skuway("import", file, "--shop", sandbox_url, "--images", images, "--media", tmp_path)
    assert (result.stderr, len(loading.state(sandbox)["A"][0].images.put)) == ("", 1)


def test_a_failed_export_leaves_the_earlier_file_alone(sandbox_url, write_file):
    file = write_file("earlier")
    result = skuway("export", file, "--shop", sandbox_url, "--filter", "colour=Red")

    assert (result.exit_code, file.read_text()) == (1, "earlier")
    assert 'There is no field "colour"' in result.stderr
