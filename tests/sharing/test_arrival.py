"""What arrived later is never overwritten by what is retried, stalled, approved or released."""

import os

from tests.support.hub import logidav_file, only, sofa


def counted(sku, price, qty, attributes=None):
    return only(sku, attributes, price=price, stock={"qty": qty})


def test_files_of_one_second_go_in_natural_order(skuway, shop):
    skuway.deliver(sofa("A"))
    paths = [
        skuway.drop(only("A", price=100 + number), name=f"delivery-{number}.json")
        for number in (10, 9, 8)
    ]
    moment = int(paths[0].stat().st_mtime)
    for path in paths:
        os.utime(path, (moment, moment))

    skuway.settle()

    assert shop.field("price") == {"A": 110}


def test_an_upload_that_stalls_does_not_overwrite_the_file_that_passed_it(skuway, shop):
    skuway.deliver(sofa("CHANGED"), sofa("REPEATED"), sofa("MONDAY"))
    monday = skuway.drop(
        counted("CHANGED", 90, 1, {"designer": "Aalto"}),
        counted("REPEATED", 90, 1),
        counted("MONDAY", 90, 1),
        name="monday.json",
    )
    content = monday.read_bytes()
    monday.write_bytes(content[:100])
    os.utime(monday, (monday.stat().st_mtime - 5,) * 2)
    skuway.deliver(counted("CHANGED", 80, 2), counted("REPEATED", 100, 2), name="tuesday.json")

    with monday.open("ab") as file:
        file.write(content[100:])
    skuway.settle()

    assert shop.field("price") == {"CHANGED": 80, "REPEATED": 100, "MONDAY": 90}
    assert shop.field("qty") == {"CHANGED": 2, "REPEATED": 2, "MONDAY": 1}
    assert shop.product("CHANGED")["designer"] == "Aalto"


def test_an_old_job_that_is_retried_fills_in_only_what_nothing_later_has_set(skuway, shop, staff):
    skus = ["FILE", "GRID", "ADMIN", "ALONE"]
    skuway.deliver(*map(sofa, skus))
    old = skuway.upload(logidav_file(*(only(sku, price=90) for sku in skus)), "old.json")
    skuway.post(f"/api/jobs/{old}/cancel")
    skuway.settle()
    skuway.save_cells("GRID", price=80)
    staff.edit("ADMIN", price=80)
    skuway.deliver(only("FILE", price=80))

    skuway.run("job", "retry", old)
    skuway.settle()

    assert shop.field("price") == {"FILE": 80, "GRID": 80, "ADMIN": 80, "ALONE": 90}


def test_a_held_file_that_is_approved_leaves_what_came_while_it_waited(skuway, shop, staff):
    skus = [f"S{number:02}" for number in range(20)]
    skuway.deliver(*map(sofa, skus))
    name = skuway.deliver(*(only(sku, status=2, price=90) for sku in skus))
    assert set(shop.field("status").values()) == {1}
    skuway.add_supplier("acme", "sku,price")
    skuway.supply("acme", "sku,price\nS00,80\n")
    skuway.save_cells("S01", price=80)
    staff.edit("S02", price=80)
    skuway.deliver(only("S03", price=80))

    skuway.run("job", "approve", skuway.job_of(name))
    skuway.settle()

    assert set(shop.field("status").values()) == {2}
    assert shop.field("price") == dict.fromkeys(skus, 90) | dict.fromkeys(skus[:4], 80)


def test_a_held_price_lets_the_rest_go_on_and_never_overwrites_a_later_one(skuway, shop):
    skus = ["APPROVED", "REJECTED", "CORRECTED", "EDITED"]
    skuway.deliver(*map(sofa, skus))
    skuway.deliver(*(counted(sku, 1, 3) for sku in skus))
    assert shop.field("price") == dict.fromkeys(skus, 100)
    assert shop.field("qty") == dict.fromkeys(skus, 3)
    ids = {one["sku"]: one["id"] for one in skuway.held_values()}
    skuway.save_cells("EDITED", price=95)
    skuway.deliver(only("CORRECTED", price=100))

    skuway.run("held", "reject", "--id", ids.pop("REJECTED"))
    skuway.run("held", "approve", "--id", ids.pop("APPROVED"))
    for overtaken in ids.values():
        skuway.run("held", "approve", "--id", overtaken, exits=(1,))
    skuway.settle()

    assert shop.field("price") == {"APPROVED": 1, "REJECTED": 100, "CORRECTED": 100, "EDITED": 95}
    assert skuway.held_values() == []


def test_a_value_that_a_mapping_releases_does_not_overwrite_a_later_one(skuway, shop, staff):
    red, blue, green = 4, 5, 6
    skus = ["FILE", "ADMIN", "ALONE"]
    skuway.deliver(*map(sofa, skus))
    skuway.deliver(
        *(only(sku, {"color": "Ruby"}) for sku in skus), sofa("NEW", {"color": "Ruby"}, price=90)
    )
    staff.edit("ADMIN", color=green)
    skuway.deliver(only("FILE", {"color": "Blue"}), sofa("NEW", {"color": "Ruby"}, price=80))

    skuway.run("mapping", "set", "option", "Ruby", "Red", "--attribute", "color")
    skuway.settle()

    assert shop.field("color") == {"FILE": blue, "ADMIN": green, "ALONE": red, "NEW": red}
    assert shop.product("NEW")["price"] == 80
