import re
import tomllib
from pathlib import Path

import pytest

from skuway.product.problem import Unreadable
from skuway.runtime.settings.catalogue import commented_file, settings_tables
from skuway.runtime.settings.loading import load_settings
from skuway.runtime.storage.installation import Installation


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "skuway.toml").write_text(text, encoding=encoding)
        return load_settings(tmp_path / "skuway.toml")

    return load


def test_without_a_file_everything_is_in_the_working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    with Installation.open() as installation:
        tenant = installation.tenant()

    assert installation.settings.database == f"sqlite:///{tmp_path}/skuway.db"
    assert tenant.settings.exchange == f"{tmp_path}/exchange"
    assert tenant.shop_url == f"sqlite:///{tmp_path}/sandbox/default/shop.db"


def test_relative_paths_start_at_the_file_and_urls_stay(load, tmp_path):
    settings = load('exchange = "ftp://host/in"\nshop.media = "pub/media"', "utf-8-sig")

    assert settings.exchange == "ftp://host/in"
    assert settings.shop.media == f"{tmp_path}/pub/media"


def test_a_variable_overrides_one_key_and_leaves_its_section(load, monkeypatch):
    monkeypatch.setenv("SKUWAY_BULK__THRESHOLD", "7")
    monkeypatch.setenv("SKUWAY_TENANTS__OUTLET__SHOP__DATABASE", "mysql://host/outlet")
    monkeypatch.setenv("SKUWAY_TENANTS__OUTLET__SHOP__TOKEN", "12345")

    settings = load("[bulk]\nenabled = false\nthreshold = 1\n[tenants.outlet.bulk]\nthreshold = 2")

    assert (settings.bulk.enabled, settings.bulk.threshold) == (False, 7)
    outlet = settings.tenants["outlet"]
    assert (outlet.shop.database, outlet.bulk.threshold) == ("mysql://host/outlet", 2)
    assert outlet.shop.token.get_secret_value() == "12345"


def test_a_tenant_inherits_nothing(load, tmp_path):
    outlet = load('shop.database = "mysql://host/main"\n[tenants.outlet]').tenants["outlet"]

    assert (outlet.shop.database, outlet.exchange) == (None, f"{tmp_path}/exchange-outlet")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[shop]\ndatabse = 'mysql://me:hunter2@host/a'", "shop.databse is not a setting"),
        ("database = 'mysql://me:hunter2@host/a'", "database: it must start with sqlite:///"),
        ("database = 'postgresql://me:hunter2/x@host/a'", "database: "),
        ("_env_file = 'x'", "_env_file is not a setting"),
        ("bulk.threshold = 'many'", "bulk.threshold: Input should be a valid integer"),
        ("exchange = ", "This is not TOML"),
        ("exchange = ''", "exchange: it is empty"),
        ("[tenants.default]", "the top level is the tenant default"),
        ("[tenants.'../up']", "should match pattern"),
        ("[tenants.b]\nexchange = 'exchange'", "default and b would take each other's files"),
        ("notify.logidav_url = 'https://host/hunter2'", "logidav_url needs logidav_secret"),
    ],
)
def test_a_mistake_is_named_without_its_secret(load, text, message):
    with pytest.raises(Unreadable, match=message) as raised:
        load(text)

    assert "skuway.toml" in str(raised.value)
    assert "hunter2" not in str(raised.value)


def test_a_named_file_must_exist(tmp_path):
    with pytest.raises(Unreadable, match="No such file"):
        load_settings(tmp_path / "typo.toml")


def test_the_commented_file_changes_nothing_and_each_of_its_lines_is_valid(load):
    assert load(commented_file()) == load("")

    uncommented = re.sub(r"(?m)^# ([\w.]+ = .*|\[[\w.]+\])$", r"\1", commented_file())
    assert load(uncommented).shop.url == "https://shop.example"
    assert "outlet" in tomllib.loads(uncommented)["tenants"]


def test_every_setting_is_explained_and_in_the_reference():
    reference = (Path(__file__).parents[3] / "docs/reference/settings.md").read_text("utf-8")

    for table in settings_tables():
        for setting in table.settings:
            assert setting.meaning, setting.key
            assert setting.default or setting.example, setting.key
            default = f"`{setting.default}`" if setting.default else "unset"
            key = f"{table.name}.{setting.key}".lstrip(".")
            assert f"| `{key}` | {default} |" in reference
