"""Rows that look like something else, and would do harm if they were taken for it."""

import json

import pytest

from tests.support.input_files import skuway
from tests.support.loading import rows, stored

PRODUCT = "sku,product_type,name,price\nA,simple,Sofa,10\n"


@pytest.fixture
def load(tmp_path, sandbox_url):
    def load(text, *more):
        (tmp_path / "a.csv").write_text(text)
        options = ["--shop", sandbox_url, "--refused", tmp_path, "--json"]
        result = skuway("import", tmp_path / "a.csv", *options, *more)
        return result.exit_code, str(json.loads(result.stdout)["problems"])

    return load


@pytest.mark.parametrize(
    "text",
    [
        "path,position\nDefault Category/Garden,3\nTotal,3\n",
        "attribute_code,frontend_input\nnote,text\ntotal,\n",
        "attribute_set_name,sort_order\nSofa,2\nTOTAL :,2\n",
    ],
)
def test_a_row_of_totals_makes_no_structure(load, text):
    exit_code, problems = load(text)

    assert exit_code == 1
    assert "This row holds totals." in problems


def test_an_attribute_may_be_called_total(load):
    assert load("attribute_code,frontend_input\ntotal,text\n") == (0, "[]")


def test_a_stock_file_that_lost_its_source_column_disables_no_product(load):
    load(PRODUCT)

    exit_code, problems = load("sku,status,quantity\nA,0,3\n")

    assert exit_code == 1
    assert "source_code" in problems


def test_a_nul_character_does_not_reach_the_shop(load):
    exit_code, problems = load(PRODUCT.replace("Sofa", "Sofa\0"))

    assert exit_code == 1
    assert "NUL character" in problems


def test_a_name_beside_a_sources_stock_does_not_make_its_status_the_products(load, sandbox):
    load(PRODUCT)

    load("sku,name,source_code,quantity,status\nA,Sofa,default,3,0\n")

    assert stored(sandbox, "A", "status") == {"admin": 1}


def test_deleting_tier_prices_that_stand_beside_a_name_keeps_the_product(load, sandbox):
    load(PRODUCT)

    load("sku,name,tier_price_qty,tier_price\nA,Sofa,5,9\n", "--mode", "delete")

    assert stored(sandbox, "A", "name") == {"admin": "Sofa"}


def test_a_text_option_keeps_its_price_beside_a_title_for_choices(load, sandbox):
    load(PRODUCT)

    load('sku,custom_options\nA,"name=Engraving,type=field,price=5,option_title=Text"\n')

    assert rows(sandbox, "SELECT price FROM {catalog_product_option_price}") == [(5,)]


def test_jsonl_is_not_written_to_the_defaults_when_a_store_view_is_asked_for(tmp_path, sandbox_url):
    (file := tmp_path / "a.jsonl").write_text('{"sku": "A", "attributes": {"name": "Nom"}}\n')

    result = skuway("import", file, "--shop", sandbox_url, "--store", "fr")

    assert result.exit_code == 2
    assert "Leave out --store" in result.stderr
