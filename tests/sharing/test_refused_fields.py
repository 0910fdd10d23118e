"""One field does not hold back another's later change."""

import pytest

from tests.support.hub import only, sofa
from tests.support.plain_shop import stock_of

IN_STOCK = {"qty": 10, "is_in_stock": True}
SOLD_OUT = stock_of(0, is_in_stock=0)


class TestOnMariaDb:
    @pytest.fixture
    def shop_url(self, mariadb_url):
        return mariadb_url

    def test_a_quantity_arrives_after_a_description_that_the_column_cannot_hold(self, skuway, shop):
        skuway.deliver(sofa("A", {"description": "Soft"}, stock=IN_STOCK))
        before = shop.catalog()
        skuway.deliver(only("A", {"description": "Soft 🛋"}))

        skuway.deliver(only("A", stock={"qty": 0}))

        assert shop.changes_since(before) == {"A": SOLD_OUT}
        product = skuway.product("A")
        assert (product["publication"], product["values"]["description"]) == ("live", "Soft")


def test_a_change_that_only_the_shop_can_refuse_is_dropped_and_later_ones_arrive(
    skuway, shop, staff
):
    skuway.deliver(sofa("AFTER", stock=IN_STOCK), sofa("BEHIND", stock=IN_STOCK))
    skuway.drop(only("AFTER", {"url_key": "nora"}), only("BEHIND", {"url_key": "ella"}))
    skuway.run_hub_alone()
    # This quantity sets out before the refusal of the URL key is known.
    skuway.drop(only("BEHIND", stock={"qty": 0}))
    skuway.run_hub_alone()
    staff.create("NORA")
    staff.create("ELLA")
    before = shop.catalog()
    skuway.settle()
    assert skuway.product("AFTER")["publication"] == "refused"

    skuway.deliver(only("AFTER", stock={"qty": 0}))

    assert shop.changes_since(before) == {"AFTER": SOLD_OUT, "BEHIND": SOLD_OUT}
    assert skuway.product("AFTER")["values"]["url_key"] == "sofa-after"


def test_a_refused_value_goes_through_with_the_same_file_once_its_cause_is_gone(
    skuway, shop, staff
):
    skuway.deliver(sofa("A"))
    staff.create("NORA")
    delivery = [sofa("A", {"url_key": "nora"}, price=90)]
    skuway.deliver(*delivery)
    assert shop.product("A")["url_key"] == "sofa-a"

    staff.delete("NORA")
    skuway.settle()
    skuway.deliver(*delivery)

    assert (shop.product("A")["url_key"], shop.product("A")["price"]) == ("nora", 90)


def test_a_colour_that_waits_for_a_mapping_lets_the_other_fields_go_on(skuway, shop, staff):
    skuway.deliver(*(sofa(sku, stock=IN_STOCK) for sku in ("LATER", "SAME-LINE", "SOLD")))
    before = shop.catalog()
    ruby = {"color": "Ruby"}
    skuway.deliver(
        only("LATER", ruby, stock={"qty": 9}),
        only("SAME-LINE", ruby, stock={"qty": 0}),
        only("SOLD", ruby, stock={"qty": 5}),
    )
    skuway.deliver(only("LATER", stock={"qty": 0}))
    assert shop.changes_since(before) == {
        "LATER": SOLD_OUT,
        "SAME-LINE": SOLD_OUT,
        "SOLD": stock_of(5),
    }
    staff.ship("SOLD", 2)
    before = shop.catalog()

    skuway.run("mapping", "set", "option", "Ruby", "Red", "--attribute", "color")
    skuway.settle()

    assert shop.changes_since(before) == {sku: {"color": 4} for sku in before}


def test_a_bad_value_that_is_sent_again_holds_back_nothing(skuway, shop):
    def deliver(price, qty):
        rest = {"price": price, "stock": {"qty": qty}}
        return skuway.deliver(
            sofa("READER", weight="heavy", **rest),
            sofa("RULES", name="x" * 300, **rest),
            sofa("LIST", categories=[6, {"position": 1}], **rest),
        )

    skuway.deliver(*(sofa(sku, stock=IN_STOCK) for sku in ("READER", "RULES", "LIST")))
    before = shop.catalog()
    deliver(95, 4)
    assert shop.changes_since(before) == {}

    name = deliver(90, 0)

    assert shop.changes_since(before) == {sku: SOLD_OUT | {"price": 90} for sku in before}
    told = skuway.problems(skuway.job_of(name))
    assert {(one["sku"], one["warning"]) for one in told} == {(sku, True) for sku in before}


def test_a_value_arrives_that_set_out_before_the_one_before_it_was_refused(skuway, shop, staff):
    skuway.deliver(sofa("A"))
    for product in (only("A", {"url_key": "nora"}, name="First"), only("A", name="Second")):
        skuway.drop(product)
        skuway.run_hub_alone()
    staff.create("NORA")

    skuway.settle()

    assert shop.field("name")["A"] == "Second"
    assert (skuway.publications()["A"], skuway.suggestions()) == ("live", [])
    assert "A" not in skuway.drift()
