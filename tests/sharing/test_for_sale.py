"""`trace` says why a shopper cannot buy a product, and `drift` frees a stranded one."""

import pytest

from skuway.magento.database.shop import open_shop
from tests.support.hub import only, sofa
from tests.support.storefront_rows import listed_in_stock, run_indexers, strand

IN_STOCK = {"qty": 5, "is_in_stock": True}


@pytest.fixture
def shop_url(mariadb_url):
    return mariadb_url


@pytest.fixture
def magento(shop_url):
    with open_shop(shop_url) as opened:
        yield opened


def test_trace_tells_why_not_and_drift_frees_what_is_stranded(skuway, shop, magento):
    def traced(sku):
        return skuway.run_json("trace", sku)

    skuway.deliver(
        sofa("GOOD", stock=IN_STOCK),
        sofa("STUCK", stock=IN_STOCK),
        only("NEVER", name="Never", price=9, status=2),
    )
    assert traced("GOOD")["is_indexed"] is skuway.product("GOOD")["is_indexed"] is False
    assert "indexers have not yet" in skuway.run("trace", "GOOD")
    run_indexers(magento)
    strand(magento, "STUCK")
    before = shop.catalog()
    skuway.settle()

    assert (traced("GOOD")["not_for_sale"], traced("GOOD")["is_indexed"]) == ([], True)
    assert skuway.product("GOOD")["is_indexed"] is True
    assert {"disabled", "no_website"} <= set(traced("NEVER")["not_for_sale"])
    assert "Not for sale: in stock, but stuck" in skuway.run("trace", "STUCK")
    assert skuway.drift() == {"STUCK": "stranded"}

    skuway.run("drift", "--publish-ours", "--kind", "stranded")
    skuway.settle()

    assert listed_in_stock(magento) == {"GOOD", "STUCK"}
    assert (skuway.drift(), traced("STUCK")["not_for_sale"]) == ({}, [])
    assert shop.changes_since(before) == {}
