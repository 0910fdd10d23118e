from contextlib import closing

import pytest

from tests.support.plain_shop import PlainShop


@pytest.fixture
def shop(mariadb_url):
    """The rows of a shop on MariaDB."""
    with closing(PlainShop(mariadb_url)) as opened:
        yield opened


@pytest.fixture
def shop_site(make_site, mariadb_url, tmp_path):
    """An installation that writes to `shop`."""
    (media := tmp_path / "media").mkdir()
    return make_site(f'shop.database = "{mariadb_url}"\nshop.media = "{media}"')
