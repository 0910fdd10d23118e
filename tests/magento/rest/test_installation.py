"""A whole installation whose shop has only a URL and a token."""

import json

import pytest

from skuway.magento.rest.rights import NEEDED
from skuway.product.problem import Unreadable
from tests.support.hub import sofa
from tests.support.installations import run_command
from tests.support.loading import one_of_each_type


def doctor(installation):
    report = json.loads(run_command(installation, "doctor", "--json").stdout)
    return {check["name"]: check for check in report["tenants"]["default"]}


def test_the_hub_publishes_to_the_shop_follows_it_and_makes_no_sandbox(
    make_site, rest_settings, rest_magento
):
    site = make_site(rest_settings)

    site.send(sofa("A"), sofa("B"))

    held = rest_magento.shop.products
    assert (
        {one["sku"]: one["magento_id"] for one in site.receipts()}
        == {one.sku: str(one.id) for one in held.values()}
        != {}
    )
    assert not (site.installation.folder / "sandbox").exists()

    held["a"].values["name", 0] = "Renamed by staff"
    del held["b"]
    site.beat("follow")
    assert site.product("A").document.values["admin"]["name"] == "Renamed by staff"
    drift = run_command(site.installation, "drift").output
    assert "Renamed by staff" in drift
    assert "B" in drift


def test_pull_and_export_read_the_shop(rest_shop, make_site, rest_settings, tmp_path):
    rest_shop.write(*one_of_each_type())
    site = make_site(rest_settings)

    assert run_command(site.installation, "pull").exit_code == 0
    assert [one.product for one in site.product("CHAIR").document.variants.put] == ["RED", "BLUE"]

    exported = run_command(site.installation, "export", tmp_path / "all.csv", "--from", "shop")
    assert exported.exit_code == 0, exported.output
    assert "8 unchanged" in run_command(site.installation, "import", tmp_path / "all.csv").output


def test_a_database_is_preferred_unless_the_settings_say_rest(
    make_installation, rest_settings, sandbox_url
):
    both = f'{rest_settings}shop.database = "{sandbox_url}"\n'

    assert make_installation(both).tenant().shop_url == sandbox_url
    assert (
        make_installation(f'{both}shop.write_through = "rest"').tenant().shop_url.startswith("http")
    )
    for toml in ('shop.url = "https://shop.example"', 'shop.write_through = "rest"'):
        with pytest.raises(Unreadable, match="needs"):
            make_installation(toml)


def test_doctor_names_each_missing_right_and_writes_nothing(rest_shop, rest_magento):
    assert [
        name
        for name, one in doctor(rest_shop.installation).items()
        if one["ok"] and not one["warning"]
    ] == ["Exchange", "Magento API"]

    for right in NEEDED:
        rest_magento.denied = {right.resource}
        check = doctor(rest_shop.installation)["Magento API"]
        assert not check["ok"]
        assert check["detail"].endswith(f": {right.resource}.")
        assert right.place in check["remedy"]

    rest_magento.denied = {"Magento_Tax::manage_tax"}
    assert doctor(rest_shop.installation)["Magento API"]["warning"]
    assert rest_magento.writes == []


def test_doctor_names_a_refused_bearer_token_and_a_shared_shop(
    make_installation, rest_magento, rest_settings
):
    refused = make_installation(f'shop.url = "{rest_magento.url}"\nshop.token = "other"')
    shared = make_installation(
        f'{rest_settings}tenants.outlet.shop = {{url = "{rest_magento.url}/", token = "t"}}'
    )

    assert "enable_integration_as_bearer" in doctor(refused)["Magento API"]["detail"]
    assert "The tenant outlet" in doctor(shared)["Magento API"]["detail"]
