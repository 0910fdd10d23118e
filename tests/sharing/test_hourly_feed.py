"""A feed that repeats itself is still compared with the shop, and passes another's large load."""

import pytest

from skuway.hub.intake import taking
from skuway.hub.intake.delivery import Delivery
from skuway.hub.intake.folders import look_for_files
from skuway.magento.database.shop import open_shop
from tests.support.hub import only, sofa
from tests.support.storefront_rows import listed_in_stock, run_indexers, strand

SKUS = ["SAME", "SOLD", "REPRICED", "DELETED"]
FEED = "sku,qty,price\n" + "".join(f"{sku},5,90\n" for sku in SKUS)


def supply(skuway, feed=FEED):
    skuway.supply("acme", feed)
    skuway.settle()


@pytest.fixture
def supplied(skuway):
    skuway.deliver(*(sofa(sku, stock={"qty": 1, "is_in_stock": True}) for sku in SKUS))
    skuway.add_supplier("acme", "sku,qty,price")
    supply(skuway)


@pytest.mark.usefixtures("supplied")
@pytest.mark.parametrize("halves", ["together"])
class TestARepeatedFeed:
    def test_only_what_differs_from_the_shop_is_read_whole(self, skuway, shop, staff, monkeypatch):
        taken, take = set(), Delivery.take
        monkeypatch.setattr(Delivery, "take", lambda *args: taken.add(args[2].sku) or take(*args))
        staff.ship("SOLD", 2)
        staff.edit_by_sql("REPRICED", price=70)
        staff.delete("DELETED")

        supply(skuway)

        assert taken == {"SOLD", "REPRICED", "DELETED"}
        assert shop.field("qty") == {"SAME": 5, "SOLD": 5, "REPRICED": 5}
        [job, *_] = skuway.get("/api/jobs", search="Take in file-")
        assert job["counts"] == {"unchanged": 2, "updated": 1, "refused": 1}
        rows = skuway.get(f"/api/jobs/{job['id']}/receipt")["rows"]
        assert [(one["sku"], one["result"]) for one in rows[:2]] == [
            ("SAME", "unchanged"),
            ("SOLD", "updated"),
        ]

    def test_it_wins_over_a_file_that_arrived_before_it(self, skuway, shop):
        skuway.drop(only("SAME", price=80, stock={"qty": 9}))
        look_for_files.look(skuway.hub.tenant())

        supply(skuway)

        assert (shop.product("SAME")["price"], shop.product("SAME")["qty"]) == (90, 5)

    def test_the_changes_of_many_batches_reach_the_shop_in_one_file(self, skuway, monkeypatch):
        monkeypatch.setattr(taking, "BATCH", 1)
        earlier = len(loaded_files(skuway))

        supply(skuway, FEED.replace("SAME,5", "SAME,6").replace("DELETED,5", "DELETED,7"))

        assert loaded_files(skuway)[earlier:] == [{"updated": 2}]

    def test_of_two_lines_for_one_product_the_later_wins_though_it_is_a_repeat(self, skuway, shop):
        skuway.deliver(only("SAME", price=90))

        skuway.deliver(only("SAME", price=85), only("SOLD", price=90), only("SAME", price=90))

        assert shop.product("SAME")["price"] == 90

    def test_it_frees_a_stranded_product(self, skuway, shop_url):
        with open_shop(shop_url) as magento:
            run_indexers(magento)
            strand(magento, "SAME")

            supply(skuway)

            assert "SAME" in listed_in_stock(magento)


def loaded_files(skuway):
    jobs = skuway.shop_api.get("/api/jobs", params={"search": "Load "}).json()
    return [job["counts"] for job in sorted(jobs, key=lambda job: job["started_at"])]


def test_prices_and_stock_pass_a_large_load_unless_they_depend_on_it(deploy, shop):
    skuway = deploy("menzzo.products_per_file = 3")
    skuway.deliver(*(sofa(sku, stock={"qty": 1, "is_in_stock": True}) for sku in "AB"))
    skuway.add_supplier("acme", "sku,qty,price")
    link = {"link_type": "related", "linked_product_sku": "NEW-5"}
    skuway.drop(*(sofa(f"NEW-{number}") for number in range(6)), only("B", productLinks=[link]))
    skuway.run_hub_alone()
    skuway.supply("acme", "sku,qty,price\nA,7,95\nB,7,95\nNEW-0,7,95\n")
    skuway.run_hub_alone()

    skuway.settle()

    assert loaded_files(skuway)[1] == {"updated": 1}
    assert [shop.product(sku)["qty"] for sku in ("A", "B", "NEW-0")] == [7, 7, 7]
    assert set(skuway.publications().values()) == {"live"}
    assert [one["error"] for one in skuway.receipts() if one["error"]] == []
