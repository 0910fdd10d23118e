from dataclasses import replace

import pytest

from skuway.hub.catalog.rows import get_product
from skuway.hub.follow.index_lag import mark_index_lag
from skuway.magento.database_destination import DatabaseDestination
from tests.support.hub import sofa


@pytest.fixture
def shop_url(mariadb_url):
    return mariadb_url


def advance_indexers(shop):
    """Their changelogs keep their rows, so only `mview_state` tells that they were read."""
    shop.run("UPDATE indexer_state SET status = 'valid'")
    for (changelog,) in shop.run("SHOW TABLES LIKE ?", r"%\_cl"):
        last = f"SELECT COALESCE(MAX(version_id), 0) FROM {changelog}"
        shop.run(f"UPDATE mview_state SET version_id = ({last}) WHERE view_id = ?", changelog[:-3])


def test_a_product_waits_for_the_indexers_until_they_have_read_their_changelogs(api, store, shop):
    def waiting():
        store.beat("index_lag")
        store.beat("follow")
        return [row["sku"] for row in api("GET", "/products?filter=is_indexed=no")["products"]]

    store.send(sofa("A"))
    assert waiting() == ["A"]
    assert api("GET", "/products/A")["is_indexed"] is False

    advance_indexers(shop)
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
    advance_indexers(shop)
    assert settle() is True
    shop.run(
        "INSERT INTO catalog_product_price_cl (entity_id)"
        " SELECT entity_id FROM catalog_product_entity"
    )
    assert settle() is False


def test_a_backlog_that_is_slow_to_read_is_read_less_often(store, shop, monkeypatch):
    clock, read = [0], DatabaseDestination.unindexed_ids

    def read_in_a_minute(destination):
        clock[0] += 60
        return read(destination)

    def is_indexed_at(minute):
        clock[0] = minute * 60
        mark_index_lag.look(tenant)
        return get_product(tenant, "A").is_indexed

    store.send(sofa("A"))
    tenant = replace(store.tenant)
    monkeypatch.setattr("skuway.hub.follow.index_lag.monotonic", lambda: clock[0])
    monkeypatch.setattr(DatabaseDestination, "unindexed_ids", read_in_a_minute)
    assert is_indexed_at(0) is False

    advance_indexers(shop)

    assert [is_indexed_at(19), is_indexed_at(21)] == [False, True]
