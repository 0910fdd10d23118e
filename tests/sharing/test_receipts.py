"""What the merchant and Logidav are told of each row of a file, with the exchange on FTP."""

import pytest

from tests.support.hub import only, read_csv, sofa


@pytest.fixture
def skuway(deploy, ftp_exchange):
    return deploy("guards.logidav.max_disabled_percent = 60", exchange=ftp_exchange)


def stocked(sku, attributes=None, **members):
    return sofa(sku, attributes, stock={"qty": 3}, **members)


def statuses(skuway, path):
    rows = skuway.get(f"/api/jobs/{skuway.job_of(path.name)}/receipt")["rows"]
    return {row["sku"]: row["status"] for row in rows}


def take_finished(skuway):
    rows = []
    for path in skuway.logidav.glob("finished/*"):
        rows += read_csv(path)
        path.unlink()
    return sorted(rows, key=lambda row: row["sku"])


def test_a_receipt_follows_each_row_to_the_shop(skuway):
    skuway.deliver(stocked("SAME"), stocked("CHEAP"), stocked("OWNER", {"url_key": "taken"}))
    take_finished(skuway)
    path = skuway.drop(
        stocked("NEW"),
        stocked("SAME"),
        sofa("EMPTY"),
        only("CHEAP", price=1),
        stocked("BAD", price="cheap"),
        stocked("RIVAL", {"url_key": "taken"}),
    )

    skuway.run_hub_alone()
    assert statuses(skuway, path)["NEW"] == "on_its_way"
    skuway.settle()

    assert statuses(skuway, path) == {
        "NEW": "live",
        "SAME": "live",
        "EMPTY": "not_for_sale",
        "CHEAP": "held",
        "BAD": "refused",
        "RIVAL": "refused",
    }
    assert [(row["sku"], row["result"]) for row in take_finished(skuway)] == [
        ("BAD", "refused"),
        ("CHEAP", "held"),
        ("EMPTY", "created"),
        ("NEW", "created"),
        ("RIVAL", "refused"),
        ("SAME", "unchanged"),
    ]


def test_logidav_gets_a_row_for_each_sku_of_a_rejected_file(skuway, shop):
    skuway.deliver(stocked("A"), stocked("B"))
    ids = [row["magento_id"] for row in take_finished(skuway)]
    before = shop.catalog()
    path = skuway.drop(only("A", status=2), only("B", status=2), stocked("NEW"))
    skuway.settle()

    skuway.post(f"/api/jobs/{skuway.job_of(path.name)}/reject")
    skuway.settle()

    rows = take_finished(skuway)
    assert [(row["sku"], row["magento_id"]) for row in rows] == [
        ("A", ids[0]),
        ("B", ids[1]),
        ("NEW", ""),
    ]
    assert all(row["result"] == "refused" and "Rejected by" in row["error"] for row in rows)
    assert set(statuses(skuway, path).values()) == {"refused"}
    assert shop.changes_since(before) == {}
