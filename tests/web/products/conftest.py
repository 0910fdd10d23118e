from contextlib import closing

import pytest

from tests.support.hub import Site
from tests.support.importing import ECO_TAX
from tests.support.plain_shop import PlainShop
from tests.support.shop_staff import Staff
from tests.support.shops import open_shop


@pytest.fixture
def shop_url(sandbox_url):
    """A module that needs MariaDB overrides this."""
    return sandbox_url


@pytest.fixture
def shop(shop_url, load_structure):
    """The shop's rows. It has a second inventory source, `paris`, and a fixed tax, `eco`."""
    with open_shop(shop_url) as opened:
        load_structure(opened, ECO_TAX)
    with closing(PlainShop(shop_url)) as plain:
        plain.insert(
            "inventory_source", source_code="paris", name="Paris", country_id="FR", postcode="1"
        )
        yield plain


@pytest.fixture
def staff(shop):
    return Staff(shop)


@pytest.fixture
def store(shop, make_installation, tmp_path):
    """An installation in front of `shop`."""
    (tmp_path / "media").mkdir()
    return Site(make_installation(f'shop.database = "{shop.url}"\nshop.media = "{tmp_path}/media"'))


@pytest.fixture
def api(store, make_client):
    """Make a call that must succeed, let it reach the shop, and return the reply."""
    client = make_client(store.tenant)

    def call(method, path, **request):
        reply = client.request(method, f"/api{path}", **request)
        assert reply.is_success, reply.text
        if method != "GET":
            store.beat()
        return reply.json()

    call.client = client
    return call
