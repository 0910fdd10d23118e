"""The 812 sofas, week after week, in Magento's own database and over FTP."""

import json
from decimal import Decimal

import pytest

from tests.support.plain_shop import stock_of


@pytest.fixture
def shop_url(mariadb_url):
    return mariadb_url


@pytest.fixture
def skuway(deploy, ftp_exchange):
    return deploy(exchange=ftp_exchange)


@pytest.fixture
def sofas(shared):
    paths = sorted(shared.glob("logidav/sofas-*.json"))
    products = [one for path in paths for one in json.loads(path.read_bytes())["products"]]
    return {one["sku"]: one | {"stock": {"qty": 5, "is_in_stock": True}} for one in products}


def test_the_812_sofas_go_the_whole_way_in_a_shop_that_others_write_to(skuway, shop, staff, sofas):
    skus = list(sofas)
    renamed, disabled, sold, deleted, cheaper = (skus[start::40] for start in range(5))
    staff.create("OWN")
    skuway.deliver(*sofas.values())

    first_week = shop.catalog()
    assert len(sofas) == len(first_week) - 1 == 812
    assert {(row["sku"], row["result"]) for row in skuway.receipts()} == {
        (sku, "created") for sku in skus
    }

    for sku in renamed:
        staff.edit(sku, name=f"Our {sku}")
        staff.add_photo(sku, f"/o/u/our-{sku}.jpg")
    for sku in disabled:
        staff.edit(sku, status=2)
    for sku in sold:
        staff.ship(sku, 5)
    for sku in deleted:
        staff.delete(sku)
    before = shop.catalog()

    for sku in renamed:
        sofas[sku]["name"] += " II"
    for sku in [*cheaper, *renamed, *disabled]:
        sofas[sku]["price"] -= 100
    second_week = skuway.deliver(*sofas.values())

    changes = shop.changes_since(before)
    for sku in deleted:
        again = changes.pop(sku)
        assert [again[field] for field in ("name", "price", "qty", "status")] == [
            first_week[sku][field] for field in ("name", "price", "qty", "status")
        ]
    prices = {sku: {"price": Decimal(sofas[sku]["price"])} for sku in cheaper + renamed + disabled}
    assert changes == prices | {sku: stock_of(5, is_in_stock=1) for sku in sold}
    assert sorted((one["sku"], one["field"]) for one in skuway.suggestions()) == sorted(
        (sku, "name") for sku in renamed
    )
    assert set(skuway.publications().values()) == {"live"}
    assert skuway.drift().keys() - {"OWN"} == {*renamed, *disabled}

    for sku in sold:
        staff.ship(sku, 1)
    skuway.run("suggestion", "accept", *renamed)
    skuway.settle()
    assert shop.changes_since(before)[renamed[0]]["name"] == sofas[renamed[0]]["name"]

    # The accepted names came with the file, so they go back with it. The stock has moved since.
    skuway.undo(skuway.job_of(second_week))

    changes = shop.changes_since(before)
    assert {sku: changes[sku] for sku in changes if sku not in deleted} == {
        sku: stock_of(4, is_in_stock=1) for sku in sold
    }
