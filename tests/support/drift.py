"""A hub that has pulled its shop, and the shop changed behind its back."""

import pytest


def in_the_shop(site, *changes):
    from skuway.magento.database.shop import open_shop
    from tests.support.loading import create

    with open_shop(site.tenant.shop_url) as shop:
        create(shop, *changes, media=site.tenant.shop_media)


@pytest.fixture
def pulled(site):
    """A product of each type, in the sandbox and in the hub."""
    from skuway.hub.follow.jobs import run_now, start_pull
    from tests.support.loading import one_of_each_type

    in_the_shop(site, *one_of_each_type())
    run_now(site.tenant, start_pull(site.tenant, "anna"))
    return site


@pytest.fixture
def drifted(pulled):
    """RED, BLUE and KIT differ, SERVICE is gone from the shop, and NEW is only there."""
    from skuway.hub.follow.jobs import run_now, start_check
    from skuway.product.change import Action, Link
    from tests.support.loading import change, exactly, product, put

    in_the_shop(
        pulled,
        change(
            "RED", price=1, special_price=0.5, description=None, values={"de": {"name": "<b>Rot"}}
        ),
        change("BLUE", links={"related": put(Link("PLAIN"))}, images=exactly()),
        change("KIT", bundle=exactly()),
        change("SERVICE", action=Action.DELETE),
        product("NEW"),
    )
    check = run_now(pulled.tenant, start_check(pulled.tenant, "anna"))
    assert check.counts["drifted"] == 5
    return pulled
