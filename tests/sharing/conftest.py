"""Each test runs twice: with the halves together, and apart."""

from contextlib import closing

import pytest

from tests.sharing.deployment import Deployment
from tests.support.plain_shop import PlainShop
from tests.support.shop_staff import Staff


@pytest.fixture(params=["together", "apart"])
def halves(request):
    return request.param


@pytest.fixture
def shop_url(sandbox_url):
    """A module that needs MariaDB overrides this."""
    return sandbox_url


@pytest.fixture
def shop(shop_url):
    with closing(PlainShop(shop_url)) as opened:
        yield opened


@pytest.fixture
def staff(shop):
    return Staff(shop)


@pytest.fixture
def deploy(halves, make_installation, make_client, folder_exchange, shop_url, tmp_path):
    def deploy(toml="", *, exchange=folder_exchange, shop_url=shop_url):
        common = f'exchange = "{exchange.url}"\nimages.allowed_hosts = ["127.0.0.1"]\n{toml}\n'
        with_shop = f'{common}shop.database = "{shop_url}"\nshop.media = "{tmp_path}/media"\n'
        (tmp_path / "media").mkdir(exist_ok=True)
        if halves == "together":
            installation = make_installation(with_shop)
            return Deployment(installation, installation, exchange.root, make_client)

        hub = make_installation(f'{common}worker.sides = ["hub"]')
        shop_side = make_installation(f'{with_shop}worker.sides = ["shop"]')
        deployment = Deployment(hub, shop_side, exchange.root, make_client)
        deployment.heartbeat(shop_side)
        return deployment

    return deploy


@pytest.fixture
def skuway(deploy):
    return deploy()
