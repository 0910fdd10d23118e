"""Only what was named is written."""

import shutil

from tests.support.hub import only, sofa
from tests.support.plain_shop import stock_of

IN_STOCK = {"qty": 10, "is_in_stock": True}


def test_each_way_in_changes_only_its_field_of_a_product_that_others_edited(skuway, shop, staff):
    skus = ["FILE", "GRID", "PAGE", "ACTION", "UPLOAD", "SHEET"]
    skuway.deliver(*(sofa(sku, stock=IN_STOCK) for sku in [*skus, "OTHER"]))
    skuway.add_supplier("acme", "sku,qty")
    upload = skuway.dry_run("sku,designer\nUPLOAD,Aalto\n")
    for sku in skus:
        staff.edit(sku, status=2, name="Recalled", price=70, special_price=60)
        staff.edit(sku, store_id=3, name="Rückruf")
        staff.add_to_category(sku, 7)
        staff.link(sku, "OTHER")
        staff.ship(sku, 1)
    before = shop.catalog()

    skuway.drop(only("FILE", stock={"qty": 3}))
    skuway.save_cells("GRID", designer="Aalto")
    skuway.patch("PAGE", values={"designer": "Aalto"})
    skuway.bulk_action("set", ["ACTION"], field="designer", value="Aalto")
    skuway.post(f"/api/dry-runs/{upload}/start")
    skuway.supply("acme", "sku,qty\nSHEET,3\n")
    skuway.settle()

    assert shop.changes_since(before) == {
        sku: stock_of(3) if sku in ("FILE", "SHEET") else {"designer": "Aalto"} for sku in skus
    }
    assert set(skuway.publications().values()) == {"live"}


def test_a_quantity_leaves_the_price_that_the_bulk_api_or_an_import_set(skuway, shop):
    skuway.deliver(sofa("BULK", stock=IN_STOCK), sofa("IMPORT", stock=IN_STOCK))
    skuway.send_bulk({"sku": "BULK", "price": 80})
    skuway.heartbeat(skuway.shop_side)
    skuway.import_directly("sku,price\nIMPORT,80\n")
    before = shop.catalog()
    assert shop.field("price") == {"BULK": 80, "IMPORT": 80}

    skuway.deliver(only("BULK", stock={"qty": 3}), only("IMPORT", stock={"qty": 3}))

    assert shop.changes_since(before) == {"BULK": stock_of(3), "IMPORT": stock_of(3)}


def test_what_others_do_while_a_change_is_on_its_way_stays(skuway, shop, staff):
    skuway.deliver(sofa("A", stock=IN_STOCK), sofa("GONE", stock=IN_STOCK))
    skuway.drop(only("A", price=90), only("GONE", price=90))
    skuway.run_hub_alone()
    assert skuway.exports()

    staff.edit("A", name="Nora", status=2)
    staff.ship("A", 4)
    staff.delete("GONE")
    before = shop.catalog()
    skuway.settle()

    assert shop.changes_since(before) == {"A": {"price": 90}}
    assert skuway.publications().get("GONE") != "live"


def test_one_member_joins_or_leaves_a_list_and_the_others_stay(skuway, shop, staff):
    skuway.deliver(sofa("JOINS"), sofa("LEAVES"))
    staff.add_to_category("JOINS", 7)
    staff.add_to_category("LEAVES", 7)

    skuway.bulk_action("add_category", ["JOINS"], value=6)
    skuway.bulk_action("remove_category", ["LEAVES"], value=3)
    skuway.settle()

    assert shop.field("categories") == {"JOINS": [3, 6, 7], "LEAVES": [7]}


def test_an_export_that_is_overtaken_or_repeated_loses_nothing_and_undoes_nothing(
    skuway, shop, staff, tmp_path
):
    skuway.deliver(sofa("A", stock=IN_STOCK))
    before = shop.catalog()
    skuway.drop(only("A", {"designer": "Aalto"}, price=90, stock={"qty": 5}))
    skuway.run_hub_alone()
    [first] = skuway.exports()
    late = first.rename(tmp_path / first.name)

    skuway.deliver(only("A", price=80))
    assert shop.changes_since(before) == {"A": {"designer": "Aalto", "price": 80, **stock_of(5)}}

    staff.edit("A", designer="Wegner", price=75)
    staff.ship("A", 2)
    before = shop.catalog()
    for path in [late, *skuway.exports("complete")]:
        shutil.copy(path, skuway.menzzo / "pending")
    skuway.settle()

    assert shop.changes_since(before) == {}


def test_a_field_that_reached_the_shop_unconfirmed_is_not_written_a_second_time(
    skuway, shop, staff
):
    skuway.deliver(sofa("A", stock=IN_STOCK))
    skuway.drop(only("A", price=90, stock={"qty": 5}))
    skuway.run_hub_alone()
    skuway.heartbeat(skuway.shop_side, SKUWAY_WORKER__SIDES='["shop"]')
    [feedback] = skuway.menzzo.glob("complete/updated_*")
    feedback.unlink()
    staff.edit("A", price=85)
    staff.ship("A", 2)
    before = shop.catalog()

    skuway.deliver(only("A", {"designer": "Aalto"}))

    assert shop.changes_since(before) == {"A": {"designer": "Aalto"}}
    assert skuway.product("A")["values"]["price"] == 85
