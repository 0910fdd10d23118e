import json
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.image_server import image_bytes
from tests.support.installations import run_command
from tests.support.loading import configure
from tests.support.locked_settings import lock_unseen
from tests.support.stand_in_magento import OAUTH_SETTINGS, TOKEN


@pytest.fixture
def doctor(make_installation, mariadb_url):
    """Run it on the furniture shop, and return each check's mark and words by its name."""

    def run(toml=""):
        installation = make_installation(f'shop.database = "{mariadb_url}"\n{toml}')
        result = run_command(installation, "doctor", "--json")
        report = json.loads(result.stdout)
        assert result.exit_code == (0 if report["ok"] else 1)
        return {
            check["name"]: f"{mark(check)} {check['detail']} {check['remedy']}"
            for check in report["tenants"]["default"]
        }

    return run


@pytest.fixture
def media(tmp_path):
    folder = tmp_path / "magento/pub/media"
    folder.mkdir(parents=True)
    return folder


def mark(check):
    return "warn" if check["warning"] else "ok" if check["ok"] else "FAIL"


def execute(shop, statement, *parameters):
    with shop.connect() as connection:
        connection.execute(statement, *parameters)


def test_a_missing_media_folder_fails_and_is_never_created(
    doctor, make_installation, mariadb_url, sftp_exchange, tmp_path
):
    (tmp_path / "a.jpg").write_bytes(image_bytes("red"))
    file = tmp_path / "chair.csv"
    file.write_text("sku,name,price,base_image\nA,Chair,10,a.jpg\n")
    address, _, options = sftp_exchange.url.partition("?")

    for location in (sftp_exchange.root / "typo", f"{address.rstrip('/')}/typo?{options}"):
        setting = f'shop.media = "{location}"'
        assert doctor(setting)["Shop media"].startswith("FAIL There is no folder")

        installation = make_installation(f'shop.database = "{mariadb_url}"\n{setting}')
        result = run_command(installation, "import", file)
        assert result.exit_code == 2
        assert "Check shop.media" in result.output
        assert not (sftp_exchange.root / "typo").exists()

    assert doctor(f'shop.media = "{sftp_exchange.url}"')["Shop media"].startswith("ok")


@pytest.mark.parametrize(
    ("path", "value", "cause"),
    [
        ("system/media_storage_configuration/media_storage", "1", "in its database"),
        ("web/unsecure/base_media_url", "https://a.s3.eu-west-3.amazonaws.com/", "remote storage"),
    ],
)
def test_media_that_the_shop_keeps_elsewhere_fails(doctor, mariadb, media, path, value, cause):
    configure(mariadb, path, value)

    found = doctor(f'shop.media = "{media}"')["Shop media"]

    assert found.startswith("FAIL")
    assert cause in found


@pytest.mark.parametrize(("driver", "start"), [("file", "ok"), ("aws-s3", "FAIL Magento keeps")])
def test_remote_storage_is_read_from_the_env_file_beside_the_media(doctor, media, driver, start):
    file = media.parent.parent / "app/etc/env.php"
    file.parent.mkdir(parents=True)
    file.write_text(f"<?php\nreturn ['remote_storage' => [\n  'driver' => '{driver}'\n]];")

    assert doctor(f'shop.media = "{media}"')["Shop media"].startswith(start)


def test_a_folder_without_the_shops_images_fails(doctor, mariadb, media):
    execute(
        mariadb,
        "INSERT INTO {catalog_product_entity_media_gallery} (attribute_id, value)"
        " SELECT attribute_id, '/s/o/sofa.jpg' FROM {eav_attribute}"
        " WHERE attribute_code = 'media_gallery'",
    )
    assert "none of the shop's newest images" in doctor(f'shop.media = "{media}"')["Shop media"]

    (media / "catalog/product/s/o").mkdir(parents=True)
    (media / "catalog/product/s/o/sofa.jpg").touch()
    assert doctor(f'shop.media = "{media}"')["Shop media"].startswith("ok")


def test_two_tenants_may_not_share_a_shop_by_any_address(doctor, mariadb_url, fresh_url):
    alias = mariadb_url.replace("127.0.0.1", "localhost") + "?table_prefix="

    shared = doctor(f'tenants.outlet.shop.database = "{alias}"')["Shop database"]
    apart = doctor(f'tenants.outlet.shop.database = "{fresh_url}"')["Shop database"]

    assert shared.startswith("FAIL The tenant outlet writes to the same shop")
    assert apart.startswith("ok")


def test_an_indexer_on_update_on_save_is_named_with_its_command(doctor, mariadb):
    assert doctor()["Indexers"].startswith("ok")
    execute(mariadb, "UPDATE {mview_state} SET mode = 'disabled' WHERE view_id = 'inventory'")

    found = doctor()["Indexers"]

    assert found.startswith("warn")
    assert found.endswith("bin/magento indexer:set-mode schedule inventory")


@pytest.mark.parametrize(
    ("minutes_ago", "status", "start"),
    [(1, "success", "ok"), (60, "success", "warn"), (1, "error", "warn")],
)
def test_a_cron_that_has_stopped_is_told_of(doctor, mariadb, minutes_ago, status, start):
    execute(mariadb, "DELETE FROM {cron_schedule}")
    execute(
        mariadb,
        "INSERT INTO {cron_schedule} (job_code, status, executed_at) VALUES (?, ?, ?)",
        "indexer_update_all_views",
        status,
        f"{datetime.now(UTC) - timedelta(minutes=minutes_ago):%Y-%m-%d %H:%M:%S}",
    )

    found = doctor()["Magento's cron"]

    assert found.startswith(start)
    assert ("cron:install" in found) == (start == "warn")


def test_hidden_settings_are_listed_until_they_are_given(doctor, mariadb_url):
    assert doctor()["Locked settings"].startswith("ok")
    lock_unseen(mariadb_url)

    found = doctor('shop.config = {"general/locale/timezone" = "Europe/Paris"}')["Locked settings"]

    assert found.startswith("warn")
    assert "cataloginventory/item_options/backorders" in found
    assert "timezone" not in found


def test_a_setting_that_only_the_command_shows_fails_until_it_is_given(doctor, magento_command):
    path = "catalog/seo/product_url_suffix"
    magento_command.shows({path: ".htm"}, "de")

    found = doctor(magento_command.setting)["Locked settings"]
    given = doctor(f'{magento_command.setting}shop.config = {{"stores/de/{path}" = ".htm"}}')

    assert found.startswith("FAIL")
    assert path in found
    assert given["Locked settings"].startswith("ok")


def test_a_broken_command_fails(doctor, magento_command):
    assert doctor(magento_command.setting)["Shop command"].startswith("ok")
    magento_command.break_down()

    assert "Connection refused" in doctor(magento_command.setting)["Shop command"]
    assert "cannot start" in doctor('shop.command = ["./no-such-program"]')["Shop command"]


def test_a_refused_bearer_token_is_named_and_oauth_passes(doctor, mariadb, magento):
    magento.takes_bearer_tokens = magento.consumer_runs = False
    url = f'shop.url = "{magento.url}"\n'
    bearer = f'{url}shop.token = "{TOKEN}"'

    found = doctor(bearer)["Magento API"]
    assert found.startswith("FAIL")
    assert "enable_integration_as_bearer is off" in found
    assert "shop.consumer_key" in found

    configure(mariadb, "oauth/consumer/enable_integration_as_bearer", "1")
    assert "may use Catalog" in doctor(bearer)["Magento API"]
    assert doctor(url + OAUTH_SETTINGS)["Magento API"].startswith("ok")
