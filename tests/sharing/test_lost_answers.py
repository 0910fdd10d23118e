"""A count is written at most once, also when nobody knows whether it was written."""

import re
from contextlib import closing
from urllib.parse import urlsplit

import pytest

from tests.faults.relay import Relay
from tests.support.hub import only, sofa

WRITES_STOCK = re.compile(rb"(INSERT INTO|UPDATE) `?cataloginventory_stock_item")


@pytest.fixture
def shop_url(mariadb_url):
    return mariadb_url


@pytest.fixture
def relay(shop_url):
    with closing(Relay(urlsplit(shop_url).port or 3306)) as opened:
        yield opened


@pytest.fixture
def skuway(deploy, shop_url, relay):
    server = urlsplit(shop_url)
    login = server.netloc.rpartition("@")[0]
    return deploy(shop_url=server._replace(netloc=f"{login}@127.0.0.1:{relay.port}").geturl())


def test_what_is_sold_after_a_commit_whose_answer_was_lost_stays_sold(skuway, shop, staff, relay):
    first = {"SOLD-OUT": 2, "WAS-EMPTY": 0, "PARTLY": 2, "UNSOLD": 2}
    skuway.deliver(*(sofa(sku, stock={"qty": first[sku], "is_in_stock": True}) for sku in first))
    lost = []

    def sell_and_lose_the_answer(statements):
        if lost or not WRITES_STOCK.search(statements):
            return False
        for sku, units in {"SOLD-OUT": 5, "WAS-EMPTY": 5, "PARTLY": 1}.items():
            staff.ship(sku, units)
        lost.append(True)
        return True

    relay.on_commit = sell_and_lose_the_answer
    skuway.deliver(*(only(sku, price=90, stock={"qty": 5}) for sku in first))
    skuway.settle()

    assert lost
    assert shop.field("qty") == {"SOLD-OUT": 0, "WAS-EMPTY": 0, "PARTLY": 4, "UNSOLD": 5}
    assert shop.field("is_in_stock") == {"SOLD-OUT": 0, "WAS-EMPTY": 0, "PARTLY": 1, "UNSOLD": 1}
    assert shop.field("price") == dict.fromkeys(first, 90)
    assert skuway.publications() == dict.fromkeys(first, "live")
    assert skuway.drift() == {}


def test_a_count_whose_commit_never_reached_the_shop_is_written_by_the_retry(skuway, shop, relay):
    skuway.deliver(sofa("A", stock={"qty": 2, "is_in_stock": True}))
    lost = []

    def lose_the_first_commit_of_the_count(statements):
        if lost or not WRITES_STOCK.search(statements):
            return False
        lost.append(True)
        return True

    relay.before_commit = lose_the_first_commit_of_the_count
    skuway.deliver(only("A", stock={"qty": 5}))
    skuway.settle()

    assert lost
    assert shop.field("qty") == {"A": 5}
