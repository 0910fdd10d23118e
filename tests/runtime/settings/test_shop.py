import tomllib
from pathlib import Path

import pytest

from skuway.product.problem import Unreadable
from skuway.runtime.settings.loading import settings_from
from tests.support.installations import run_command


def read(toml):
    return settings_from(tomllib.loads(toml), Path("skuway.toml"))


def test_config_values_become_the_text_that_magento_stores():
    settings = read(
        """
        [shop.config]
        "catalog/price/scope" = 1
        "catalog/seo/save_rewrites_history" = false
        "stores/de/catalog/seo/product_url_suffix" = ""
        """
    )

    assert list(settings.shop.config.values()) == ["1", "0", ""]


@pytest.mark.parametrize(
    ("toml", "cause"),
    [
        ('shop.config."catalog/price/scope" = "website"', "takes 0 or 1"),
        ("shop.config.catalog.price.scope = 1", "catalog is not a path"),
        ('shop.config."stores/catalog/price/scope" = 1', "is not a path"),
        ('shop.config."cataloginventory/item_options/min_qty" = "1,5"', "takes a number"),
        ('shop.config."general/locale/timezone" = "Paris"', "takes a time zone"),
        ('shop.command = "php bin/magento"', "shop.command: Input should be a valid list"),
        ('shop.token = "a"\nshop.consumer_key = "b"', "OAuth needs token, token_secret"),
        ('database = "sqlite:///skuway.db?mode=ro"', "takes no options"),
    ],
)
def test_a_setting_that_would_be_misread_is_an_error(toml, cause):
    with pytest.raises(Unreadable, match=cause):
        read(toml)


def test_an_unknown_option_of_postgresql_is_an_error(make_installation, postgresql_url):
    installation = make_installation(database=f"{postgresql_url}?ssl-mode=require")

    result = run_command(installation, "job", "list")

    assert result.exit_code == 2
    assert 'invalid connection option "ssl-mode"' in result.output
