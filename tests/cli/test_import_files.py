import json
import os
import pty
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import pytest

from tests.support import loading
from tests.support.input_files import skuway
from tests.support.installations import run_command

HEADER = "sku,attribute_set_code,product_type,product_websites,name,price,color\n"
CHAIR = "A,Furniture,simple,base,Chair,10,Red\n"
PURPLE = "B,Furniture,simple,base,Bed,20,Purple\n"


@pytest.fixture
def run(sandbox_url, tmp_path):
    def run_import(*arguments):
        return skuway(
            "import", *arguments, "--shop", sandbox_url, "--refused", tmp_path / "refused"
        )

    return run_import


def price(shop, sku="A"):
    return loading.stored(shop, sku, "price").get("admin")


def test_the_receipt_counts_products_and_a_second_run_changes_nothing(run, write_file, sandbox):
    file = write_file(HEADER + CHAIR)
    first, second = run(file), run(file)

    assert (first.exit_code, price(sandbox)) == (0, 10)
    assert "Products: 1 created, 0 updated, 0 unchanged, 0 refused" in first.stdout
    assert "0 created, 0 updated, 1 unchanged" in second.stdout


def test_problems_are_grouped_by_cause_and_the_good_rows_go_on(run, write_file, sandbox):
    purples = "".join(PURPLE.replace("B", f"B{number}") for number in range(7))
    result = run(write_file(HEADER + purples + CHAIR, "sofas.csv"))

    assert (result.exit_code, price(sandbox)) == (1, 10)
    assert result.stderr.startswith(
        "Refused: unknown option, color (7)\n"
        '  sofas.csv, row 2 (SKU B0), color: "Purple" is not an option.'
        " The shop has Red, Blue, Green, Black. Pass --create-options to add it.\n"
    )
    assert "and 2 more" in result.stderr


def test_json_gives_every_sku_its_outcome(run, write_file):
    receipt = json.loads(run(write_file(HEADER + CHAIR + PURPLE), "--json").stdout)

    assert {one["sku"]: one["result"] for one in receipt["outcomes"]} == {
        "A": "created",
        "B": "refused",
    }
    assert (receipt["counts"]["created"], receipt["problems"][0]["code"]) == (1, "unknown_option")


@pytest.mark.parametrize("kind", ["csv", "xlsx", "json"])
def test_the_refused_rows_can_be_imported_again(run, write_file, write_workbook, sandbox, kind):
    rows = [
        ["sku", "store_view_code", "attribute_set_code", "name", "price", "color"],
        ["B", "fr", "", "-Lit", "", ""],
        ["A", "", "Furniture", "Chair", "1", "Red"],
        ["B", "", "Furniture", "Bed", "2,5", "Purple"],
    ]
    bed = {"sku": "B", "name": "Bed", "price": 2.5, "attribute_set_id": 9}
    file = {
        "csv": write_file("".join(";".join(row) + "\n" for row in rows)),
        "xlsx": write_workbook(rows),
        "json": write_file([{"product": bed | {"custom_attributes": {"color": "Purple"}}}]),
    }[kind]

    (refused,) = json.loads(run(file, "--json").stdout)["refused_files"]
    again = run(refused, "--create-options")

    assert Path(refused).name == f"input-refused.{kind}"
    assert (again.exit_code, again.stderr) == (0, "")
    assert "1 created, 0 updated, 0 unchanged" in again.stdout
    assert price(sandbox, "B") == Decimal("2.5")
    assert loading.stored(sandbox, "B", "name").get("fr") == (None if kind == "json" else "-Lit")


def test_refused_rows_stay_out_of_the_inputs_folder(write_file, sandbox_url, tmp_path, monkeypatch):
    (tmp_path / "in").mkdir()
    file = write_file(HEADER + PURPLE, "in/sofas.csv")
    monkeypatch.chdir(file.parent)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))

    refused = Path(skuway("import", file, "--shop", sandbox_url).stdout.split()[-1])

    assert list(file.parent.iterdir()) == [file]
    assert '""Purple"" is not an option' in refused.read_text()


def test_one_file_that_is_cut_short_keeps_all_from_being_written(
    run, write_file, sandbox_url, checksums
):
    before = checksums(sandbox_url)
    result = run(
        write_file(HEADER + CHAIR), write_file(HEADER + CHAIR + "B,Furn", "cut.csv"), "--json"
    )

    assert (result.exit_code, json.loads(result.stdout)["error"]["code"]) == (2, "cut_short")
    assert result.stderr.startswith("cut.csv, row 3: The file is cut short")
    assert checksums(sandbox_url) == before


def test_a_dry_run_shows_before_and_after_and_writes_nothing(
    run, write_file, sandbox_url, checksums
):
    run(write_file(HEADER + CHAIR))
    before = checksums(sandbox_url)
    result = run(write_file("sku,price\nA,12.5\n"), "--dry-run")

    assert result.stdout.startswith("A would be updated\n  price: 10 -> 12.5\n")
    assert checksums(sandbox_url) == before


def test_files_load_in_the_order_in_which_they_depend_on_each_other(run, write_file, sandbox):
    result = run(
        write_file("sku,tier_price_qty,tier_price\nA,5,8\n", "tiers.csv"),
        write_file("sku,price\nA,11\n", "prices.csv"),
        write_file(HEADER + CHAIR.replace("Furniture", "Garden")),
        write_file("attribute_set_name,based_on\nGarden,Furniture\n", "sets.csv"),
    )

    assert (result.exit_code, price(sandbox)) == (0, 11)
    assert "Attribute sets: 1 created" in result.stdout
    assert loading.state(sandbox)["A"][0].tier_prices.put[0].price == 8


def test_a_product_is_replaced_once_though_two_files_hold_its_rows(run, write_file, sandbox):
    run(write_file("sku,name,price,description\nA,Old,1,Text\n"))
    french = write_file("sku,store_view_code,name\nA,fr,Chaise\n", "fr.csv")

    assert run(write_file(HEADER + CHAIR), french, "--mode", "replace").exit_code == 0
    assert loading.stored(sandbox, "A", "name") == {"admin": "Chair", "fr": "Chaise"}
    assert loading.stored(sandbox, "A", "description") == {}


def test_delete_mode_reads_only_the_sku(run, write_file, sandbox):
    run(write_file(HEADER + CHAIR))
    assert "1 deleted" in run(write_file("sku,price\na,abc\n"), "--mode", "delete").stdout
    assert loading.state(sandbox) == {}


def test_a_row_for_a_store_view_writes_that_value_alone_and_can_clear_it(run, write_file, sandbox):
    run(write_file(HEADER + CHAIR))
    run(write_file("sku,name\nA,Chaise\n"), "--store", "fr")
    assert loading.state(sandbox)["A"][0].values["fr"] == {"name": "Chaise"}

    run(write_file("sku,store_view_code,name\nA,fr,__EMPTY__VALUE__\n"))
    assert loading.stored(sandbox, "A", "name") == {"admin": "Chair"}


@pytest.mark.parametrize(
    "update", ["sku,price\n{},99\n", "sku,price,product_online,url_key,qty\n{},99,,,\n"]
)
def test_an_update_changes_nothing_that_it_does_not_name(
    run, write_file, sandbox, tmp_path, update
):
    loading.create(sandbox, *loading.one_of_each_type(), media=str(tmp_path / "media"))
    expected = loading.state(sandbox)
    for sku in ("RED", "SERVICE", "MANUAL"):
        run(write_file(update.format(sku)))
        expected[sku][0].values["admin"]["price"] = 99

    assert loading.state(sandbox) == expected


def test_a_shop_that_cannot_be_used_is_an_error_without_its_password(write_file):
    result = skuway("import", write_file(HEADER), "--shop", "oracle://user:hunter2@127.0.0.1/shop")
    assert result.exit_code == 2
    assert result.stderr
    assert "hunter2" not in result.output


def test_a_files_text_cannot_steer_the_terminal(run, write_file):
    result = run(write_file(HEADER + CHAIR.replace("Red", '"\x1b]0;x\x07\nProducts: 9"')))
    assert "\x1b" not in result.output
    assert "\nProducts: 9" not in result.output


def test_without_a_shop_that_of_the_settings_is_used_and_can_be_undone(site, write_file):
    run_command(site.installation, "import", write_file(HEADER + CHAIR))
    result = run_command(site.installation, "import", write_file("sku,price\nA,1\n"), "--keep-undo")
    assert ("sandbox" in result.stdout, site.value("price")) == (True, 1)

    undo = result.stdout.partition("Undo with: skuway ")[2].split()
    assert run_command(site.installation, *undo).exit_code == 0
    assert site.value("price") == 10


def test_on_a_terminal_it_shows_progress_and_loads_no_heavy_library(write_file, sandbox_url):
    script = (
        "import atexit, sys; from skuway.cli.app import main;"
        " atexit.register(lambda: print(*sys.modules)); main()"
    )
    command = [sys.executable, "-c", script, "import", write_file(HEADER + CHAIR)]
    screen, terminal = pty.openpty()
    done = subprocess.run(
        [*command, "--shop", sandbox_url],
        stdout=subprocess.PIPE,
        stderr=terminal,
        env=os.environ | {"TERM": "xterm"},
        text=True,
        check=True,
    )
    shown = os.read(screen, 65536).decode()
    os.close(screen)
    os.close(terminal)

    heavy = {
        "skuway.runtime",
        "sqlalchemy",
        "pydantic_settings",
        "fastapi",
        "dbos",
        "openpyxl",
        "httpx",
        "PIL",
    }
    assert "Importing" in shown
    assert heavy.intersection(done.stdout.split()) == set()
