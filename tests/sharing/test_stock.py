"""Each delivery is a fresh count, and a quantity brings back only what ran out by itself."""

from tests.support.hub import only, sofa
from tests.support.plain_shop import stock_of


def stocked(sku, qty):
    return sofa(sku, stock={"qty": qty, "is_in_stock": True})


def test_the_same_count_again_restocks_what_has_been_sold(skuway, shop, staff):
    delivery = [sofa("ALL", stock={"qty": 5}), stocked("SOME", 5), stocked("FLAGGED", 5)]
    skuway.deliver(stocked("ALL", 1))
    skuway.deliver(*delivery, name="stock.json")
    before = shop.catalog()
    for sku, units in {"ALL": 5, "SOME": 2, "FLAGGED": 5}.items():
        staff.ship(sku, units)

    skuway.deliver(*delivery, name="stock.json")

    assert shop.changes_since(before) == {}
    assert shop.field("is_in_stock") == {"ALL": 1, "SOME": 1, "FLAGGED": 1}


def test_a_quantity_brings_back_what_ran_out_and_never_what_a_person_took_out(skuway, shop, staff):
    ways = ("FILE", "SHEET", "UPLOAD", "GRID")
    causes = ("SOLD", "ZERO", "TAKEN")
    skuway.deliver(*(stocked(f"{way}-{cause}", 5) for way in ways for cause in causes))
    skuway.deliver(*(only(f"{way}-ZERO", stock={"qty": 0}) for way in ways))
    for way in ways:
        staff.ship(f"{way}-SOLD", 5)
        staff.take_out_of_stock(f"{way}-TAKEN")
    assert set(shop.field("is_in_stock").values()) == {0}

    def table(way):
        return "sku,qty\n" + "".join(f"{way}-{cause},8\n" for cause in causes)

    skuway.add_supplier("acme", "sku,qty")
    skuway.supply("acme", table("SHEET"))
    skuway.drop(*(only(f"FILE-{cause}", stock={"qty": 8}) for cause in causes))
    skuway.upload(table("UPLOAD"))
    for cause in causes:
        skuway.save_cells(f"GRID-{cause}", qty=8)
    skuway.settle()

    for sku, product in shop.catalog().items():
        expected = stock_of(8, is_in_stock=0 if sku.endswith("TAKEN") else 1)
        assert {name: product[name] for name in expected} == expected, sku


def test_a_file_that_sets_only_availability_leaves_the_quantity_that_a_shipment_left(
    skuway, shop, staff
):
    skuway.deliver(stocked("A", 10))
    skuway.drop(only("A", stock={"is_in_stock": False}))
    skuway.run_hub_alone()
    staff.ship("A", 3)

    skuway.settle()

    product = shop.product("A")
    assert (product["qty"], product["is_in_stock"]) == (7, 0)
    assert product["sources"] == [("default", 7, 0)]


def test_sales_are_shown_by_the_hub_and_are_no_drift(skuway, staff):
    skuway.deliver(stocked("A", 10), stocked("B", 2))
    staff.ship("A", 3)
    staff.ship("B", 2)

    skuway.settle()

    rows = skuway.get("/api/products", columns="qty,is_in_stock")["products"]
    assert [row["values"] for row in rows] == [
        {"qty": 7, "is_in_stock": 1},
        {"qty": 0, "is_in_stock": 0},
    ]
    assert skuway.drift() == {}
