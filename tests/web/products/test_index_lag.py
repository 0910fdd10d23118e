import pytest

from skuway.hub.catalog.rows import get_product
from skuway.hub.follow.index_lag import mark_index_lag
from skuway.magento.database_destination import DatabaseDestination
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


def test_a_backlog_that_stands_still_is_not_read_again_until_it_moves(store, shop, monkeypatch):
    readings, read = [], DatabaseDestination.unindexed_ids
    monkeypatch.setattr(
        DatabaseDestination, "unindexed_ids", lambda self: readings.append(1) or read(self)
    )

    def settle():
        for _ in range(3):
            mark_index_lag.look(store.tenant)
        readings.clear()
        mark_index_lag.look(store.tenant)
        assert not readings
        return get_product(store.tenant, "A").is_indexed

    store.send(sofa("A"))
    assert settle() is False
    shop.run("UPDATE indexer_state SET status = 'valid'")
    shop.run("UPDATE mview_state SET version_id = 1000000000")
    assert settle() is True
    shop.run(
        "INSERT INTO catalog_product_price_cl (version_id, entity_id)"
        " SELECT 1000000001, entity_id FROM catalog_product_entity"
    )
    assert settle() is False
