"""Magento's sample catalog, from Pacemaker's files into a shop as installed, and on to the hub."""

import json
from collections import Counter

import pytest
from typer.testing import CliRunner

from skuway.cli.app import app
from tests.support.installations import run_command, run_due_work

FOLDERS = "products/original categories/add-update attributes/add-update attributes-set/add-update"


class Luma:
    def __init__(self, shared, database, media):
        self.shared, self.database, self.media = shared, database, media
        self.url = database.reset()
        self.first_receipt = self.load(*(f"luma/{folder}/*.csv" for folder in FOLDERS.split()))

    def load(self, *patterns, mode="add-update"):
        files = [str(file) for pattern in patterns for file in sorted(self.shared.glob(pattern))]
        shop = ["--shop", self.url, "--media", self.media, "--mode", mode, "--json"]
        result = CliRunner().invoke(app, ["import", *files, *shop], catch_exceptions=False)
        assert result.exit_code in (0, 1), result.output
        return json.loads(result.stdout)


@pytest.fixture(scope="module")
def luma(shared, fresh_database, tmp_path_factory):
    """One shop for the whole file, whose tests build on each other in their order."""
    return Luma(shared, fresh_database, str(tmp_path_factory.mktemp("media")))


def refusals(receipt):
    return sum(
        (Counter({one["code"]: one["count"]}) for one in receipt["problems"] if not one["warning"]),
        Counter(),
    )


def test_four_folders_in_one_call_give_the_whole_catalog(luma):
    warnings = {one["code"] for one in luma.first_receipt["problems"] if one["warning"]}

    assert refusals(luma.first_receipt) == {}
    assert {"image_not_found", "variants_alike"} <= warnings
    assert luma.database.run("SELECT COUNT(*) FROM catalog_product_entity") == ((2039,),)
    parents = "SELECT COUNT(DISTINCT parent_id) FROM catalog_product_super_link"
    assert luma.database.run(parents) == ((147,),)


def test_a_pull_changes_no_table_and_drift_names_one_changed_price(
    luma, make_installation, checksums
):
    installation = make_installation(f'[shop]\ndatabase = "{luma.url}"')
    before = checksums(luma.url)

    def drift():
        return json.loads(run_command(installation, "drift", "--json").stdout)["products"]

    pulled = json.loads(run_command(installation, "pull", "--json").stdout)
    run_due_work(installation)

    assert (pulled["counts"], pulled["problems"]) == ({"created": 2039}, [])
    assert checksums(luma.url) == before
    assert drift() == []

    luma.database.run(
        "UPDATE catalog_product_entity_decimal JOIN catalog_product_entity USING (entity_id)"
        " JOIN eav_attribute USING (attribute_id) SET value = 29.5"
        " WHERE sku = '24-MB01' AND attribute_code = 'price'"
    )

    price = {"field": "price", "ours": 34, "theirs": 29.5}
    assert drift() == [{"sku": "24-MB01", "kind": "differs", "fields": [price]}]


LOADABLE = """
    attributes/add-update-examples attributes/sorting categories/sorting categories/root-categories
    categories/multi-root-categories products/bundle products/bundle-clean-up
    products/category-sorting products/configurable products/delta products/grouped
    products/inventory products/media products/minimal products/prices products/tier-prices
    tier-prices/add-update tier-prices/replace msi/add-update msi/replace attributes/replace
    categories/replace
"""
BY_STORE_VIEW = """
    attributes/multi-storeview categories/multi-storeview products/multi-storeview
    products/multi-storeview-media products/multi-storeview-prices
"""


@pytest.mark.parametrize("folder", LOADABLE.split())
def test_another_folder_loads(luma, folder):
    mode = "replace" if folder.endswith("replace") else "add-update"

    assert refusals(luma.load(f"luma/{folder}/*.csv", mode=mode)) == {}


@pytest.mark.parametrize(
    ("files", "reasons"),
    [
        # Gift cards are a type of Adobe Commerce.
        ("luma/products/add-update/*.csv", {"unknown_type": 2}),
        ("luma/products/variants/*.csv", {"unknown_type": 2}),
        # Nine products are all named Test.
        ("luma/products/category-create/*.csv", {"url_key_taken": 8}),
        ("magento/samples/catalog_product.csv", {}),
        # These two name products, sources and website prices that the shop does not have.
        ("magento/samples/advanced_pricing.csv", {"bad_tier_price": 1, "unknown_sku": 1}),
        ("magento/samples/stock_sources.csv", {"unknown_source": 2, "unknown_sku": 2}),
    ],
)
def test_what_is_refused_is_refused_for_a_true_reason(luma, files, reasons):
    assert refusals(luma.load(files)) == reasons


def test_folders_for_store_views_load_once_the_shop_has_them(luma):
    patterns = [f"luma/{folder}/*.csv" for folder in BY_STORE_VIEW.split()]
    assert refusals(luma.load(*patterns)).keys() == {"unknown_store"}

    luma.database.run(
        "INSERT INTO core_config_data (path, value) VALUES ('catalog/price/scope', '1');"
        "INSERT INTO store_website (code, name) VALUES ('additional_base', 'Additional');"
        "SET @website = LAST_INSERT_ID();"
        "INSERT INTO store_group (code, website_id, name, root_category_id)"
        " VALUES ('additional', @website, 'Additional', 2);"
        "INSERT INTO store (code, website_id, group_id, name, is_active)"
        " VALUES ('de_de', 1, 1, 'Deutsch', 1), ('en_us', 1, 1, 'English', 1),"
        " ('additional_base_view', @website, LAST_INSERT_ID(), 'Additional', 1)"
    )

    # Three products have one price for de_de and another for en_us, which share a website.
    assert refusals(luma.load(*patterns)) == {"two_values": 3}
    assert luma.database.run("SELECT 1 FROM url_rewrite WHERE request_path = 'frauen.html'")


def test_the_delete_folders_delete(luma):
    receipt = luma.load(
        "luma/attributes/delete/*.csv", "luma/categories/delete/*.csv", mode="delete"
    )

    deleted = {kind: counts["deleted"] for kind, counts in receipt["structure"].items()}
    assert deleted == {"attribute": 4, "category": 38}
