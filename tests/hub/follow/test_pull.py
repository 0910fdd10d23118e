import json

import pytest

from skuway.hub.catalog.structure import current_structure
from skuway.hub.follow.catching_up import ShopView
from skuway.magento.database.shop import open_shop
from tests.support.drift import in_the_shop
from tests.support.hub import sofa
from tests.support.installations import run_command
from tests.support.loading import one_of_each_type, product


def pull(site):
    result = run_command(site.installation, "pull", "--json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


@pytest.fixture
def adopted(make_site, each_database):
    site = make_site(database=each_database)
    in_the_shop(site, *one_of_each_type())
    return site


def test_every_type_comes_in_live_and_nothing_goes_back(adopted, checksums):
    before = checksums(adopted.tenant.shop_url)

    job = pull(adopted)
    adopted.beat()

    assert job["counts"] == {"created": 8}
    kit, in_shop = adopted.product("KIT"), adopted.in_shop("KIT")
    assert (kit.state, kit.magento_id) == ("live", in_shop.id)
    assert kit.url == "https://sandbox.invalid/name-kit.html"
    assert kit.document == in_shop.change
    assert checksums(adopted.tenant.shop_url) == before
    assert adopted.files(adopted.menzzo / "complete") == []
    assert pull(adopted)["counts"] == {"unchanged": 8}


def test_an_edit_to_a_pulled_product_changes_that_field_alone(site):
    in_the_shop(site, *one_of_each_type())
    pull(site)
    site.sql("UPDATE {cataloginventory_stock_item} SET qty = 1")
    skus = [change.sku for change in one_of_each_type()]
    expected = {sku: site.in_shop(sku) for sku in skus}

    for sku in skus:
        site.edit(sku, meta_title="Edited")
        expected[sku].change.values["admin"]["meta_title"] = "Edited"
    site.beat()

    assert {sku: site.in_shop(sku) for sku in skus} == expected
    assert [site.product(sku).problems for sku in skus] == [[]] * 8


def test_a_change_that_is_not_live_yet_is_kept(site):
    site.send(sofa("A"))
    site.edit("A", price=7)

    pull(site)

    assert site.product("A").document.values["admin"]["price"] == 7


def test_a_pull_that_was_stopped_goes_on_where_it_was(site, monkeypatch):
    in_the_shop(site, *(product(f"P{number}") for number in range(5)))
    monkeypatch.setattr("skuway.hub.follow.looking.BATCH", 2)
    look_at, batches = ShopView.look_at, []

    def fail_once(view, skus, *arguments):
        batches.append(skus)
        if len(batches) == 2:
            raise ConnectionError("The line is cut.")
        return look_at(view, skus, *arguments)

    monkeypatch.setattr(ShopView, "look_at", fail_once)
    stopped = run_command(site.installation, "pull")
    run_command(site.installation, "job", "retry", 1)
    [job] = site.beat("export").ended

    assert (stopped.exit_code, "The line is cut." in stopped.output) == (2, True)
    assert (job.counts, job.done) == ({"created": 5}, 5)
    assert [len(skus) for skus in batches] == [2, 2, 2, 1]


def test_an_option_that_the_shop_has_lost_is_no_drift_and_blocks_no_edit(site):
    in_the_shop(site, product("A", color="Red"))
    site.sql("DELETE FROM {eav_attribute_option} WHERE option_id = 4")
    pull(site)

    site.edit("A", price=11)
    site.beat()

    assert site.value("price") == 11
    assert json.loads(run_command(site.installation, "drift", "--json").stdout)["products"] == []


def test_of_two_products_with_one_sku_the_older_is_taken_and_the_other_named(site):
    in_the_shop(site, product("A"))
    site.sql("INSERT INTO {catalog_product_entity} (sku, attribute_set_id) VALUES ('a', 4)")

    job = pull(site)

    assert [problem["code"] for problem in job["problems"]] == ["repeated_sku"]
    assert site.product("A").document.values["admin"]["name"] == "Name A"


def test_a_later_change_to_the_structure_needs_no_restart(site, load_structure):
    pull(site)
    with open_shop(site.tenant.shop_url) as shop:
        load_structure(shop, "attribute_code,attribute_set_name\nfabric,Furniture")

    site.beat()

    assert "fabric" in current_structure(site.tenant).attributes


def test_a_hub_that_runs_apart_says_what_it_needs(make_installation):
    result = run_command(make_installation('[worker]\nsides = ["hub"]'), "pull")

    assert result.exit_code == 2
    assert "shop.database" in result.output
