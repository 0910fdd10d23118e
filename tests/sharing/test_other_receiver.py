"""A receiver that is not Skuway reads the old keys, and answers in six columns."""

import json

import pytest

from tests.sharing.deployment import Deployment
from tests.support.hub import only, sofa

OLD_KEYS = ("sku", "status", "family", "categories", "channels", "associations", "attributes")


@pytest.fixture
def skuway(make_installation, make_client, ftp_exchange, shop_url):
    hub = make_installation(
        f'exchange = "{ftp_exchange.url}"\nworker.sides = ["hub"]\nshop.database = "{shop_url}"'
    )
    return Deployment(hub, hub, ftp_exchange.root, make_client)


def receive(skuway, shop, staff):
    """Write the one line that waits as the old receiver would, answer it, and return it."""
    [path] = skuway.exports()
    line = json.loads(path.read_bytes())
    values = {code: line["attributes"][code] for code in ("name", "price", "designer")}
    (staff.edit if shop.product("A") else staff.create)("A", status=line["status"], **values)
    if not shop.product("A").get("categories"):
        staff.add_to_category("A", line["categories"][0]["reference"])

    complete = skuway.menzzo / "complete"
    complete.mkdir(exist_ok=True)
    path.rename(complete / path.name)
    (complete / f"updated_{path.stem}.csv").write_text(
        "sku,magento_id,feedId,availability,shipping_amount,type_id\n"
        f"A,{shop.id_of('A')},,in stock,,simple\n"
    )
    skuway.settle()
    return line


def test_it_gets_whole_lines_which_hold_what_staff_changed(skuway, shop, staff):
    skuway.deliver(sofa("A", {"designer": "Aalto"}))
    first = receive(skuway, shop, staff)
    assert skuway.publications() == {"A": "live"}
    staff.edit("A", name="Ours", status=2)

    skuway.deliver(only("A", price=90))
    second = receive(skuway, shop, staff)

    assert set(OLD_KEYS) | {"images"} <= first.keys() & second.keys()
    assert (second["status"], second["family"], second["channels"]) == (2, 9, [1])
    assert [category["reference"] for category in second["categories"]] == [3]
    product = shop.product("A")
    assert (product["name"], product["price"], product["designer"]) == ("Ours", 90, "Aalto")
    assert skuway.publications() == {"A": "live"}
    assert [receipt["magento_id"] for receipt in skuway.receipts()] == [str(shop.id_of("A"))] * 2
