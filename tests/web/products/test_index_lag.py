import pytest

from tests.support.hub import sofa


@pytest.fixture
def shop_url(mariadb_url):
    return mariadb_url


def test_a_product_waits_for_the_indexers_until_they_have_read_their_changelogs(api, store, shop):
    def waiting():
        store.beat("index_lag")
        store.beat("follow")
        return [row["sku"] for row in api("GET", "/products?filter=is_indexed=no")["products"]]

    store.send(sofa("A"))
    assert waiting() == ["A"]
    assert api("GET", "/products/A")["is_indexed"] is False

    shop.run("UPDATE indexer_state SET status = 'valid'")
    shop.run("UPDATE mview_state SET version_id = 1000000000")
    assert waiting() == []
