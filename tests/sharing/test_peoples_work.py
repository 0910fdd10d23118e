"""A repeated value is no news, and a new one does not overwrite what a person wrote."""

from tests.support.hub import only, sofa
from tests.support.image_server import image_bytes

STAFF_PHOTO = "/s/h/showroom.jpg"


def suggested(skuway):
    return sorted((one["sku"], one["field"], one["proposed"]) for one in skuway.suggestions())


def test_the_weekly_file_leaves_everything_that_people_changed(skuway, shop, staff, image_server):
    photo = image_server.serve("/front.jpg", image_bytes("red"))
    weekly = [sofa(sku, {"description": "Soft"}, images=[photo], status=1) for sku in "AB"]
    skuway.deliver(*weekly)
    staff.edit("A", name="Nora, in velvet", description=None, status=2, price=95)
    staff.add_photo("A", STAFF_PHOTO)
    staff.add_to_category("A", 7)
    skuway.patch("B", values={"name": "Ella", "price": 95}, category_ids=[6])

    skuway.deliver(*weekly, sofa("NEW"))

    a, b = shop.product("A"), shop.product("B")
    assert (a["name"], a.get("description"), a["status"]) == ("Nora, in velvet", None, 2)
    assert (a["price"], a["images"][1:], a["categories"]) == (95, [STAFF_PHOTO], [3, 7])
    assert (b["name"], b["price"], b["categories"]) == ("Ella", 95, [6])
    assert skuway.suggestions() == []


def test_a_new_value_waits_as_a_suggestion_where_a_person_changed_the_field(skuway, shop, staff):
    def delivery(name, **members):
        return [sofa(sku, {"designer": name}, name=name, **members) for sku in ("ADMIN", "HUB")]

    skuway.deliver(*delivery("One"))
    staff.edit("ADMIN", name="Ours")
    skuway.patch("HUB", values={"name": "Ours"})

    skuway.deliver(*delivery("Two"))

    assert shop.field("name") == {"ADMIN": "Ours", "HUB": "Ours"}
    assert shop.field("designer") == {"ADMIN": "Two", "HUB": "Two"}
    assert skuway.publications() == {"ADMIN": "live", "HUB": "live"}
    assert skuway.product("ADMIN")["values"]["name"] == "Ours"
    assert suggested(skuway) == [("ADMIN", "name", "Two"), ("HUB", "name", "Two")]
    assert {(one["current"], one["source"]) for one in skuway.suggestions()} == {
        ("Ours", "logidav")
    }

    skuway.deliver(*delivery("Three"))
    assert suggested(skuway) == [("ADMIN", "name", "Three"), ("HUB", "name", "Three")]


def test_an_accepted_suggestion_gives_the_field_back_and_a_dismissed_one_stays_away(
    skuway, shop, staff
):
    def deliver_names(name):
        skuway.deliver(*(sofa(sku, name=name) for sku in "ABCD"))

    deliver_names("One")
    for sku in "ABCD":
        staff.edit(sku, name="Ours")
    deliver_names("Two")

    ids = {one["sku"]: one["id"] for one in skuway.suggestions()}
    skuway.run("suggestion", "accept", "--id", ids["A"])
    skuway.run("suggestion", "accept", "B")
    skuway.run("suggestion", "dismiss", "--id", ids["C"])
    skuway.run("suggestion", "dismiss", "--all")
    deliver_names("Two")

    assert shop.field("name") == {"A": "Two", "B": "Two", "C": "Ours", "D": "Ours"}
    assert skuway.suggestions() == []

    deliver_names("Three")

    assert shop.field("name") == {"A": "Three", "B": "Three", "C": "Ours", "D": "Ours"}
    assert suggested(skuway) == [("C", "name", "Three"), ("D", "name", "Three")]


def test_a_new_price_cost_or_quantity_follows_the_source(skuway, shop, staff):
    skuway.deliver(sofa("A", {"cost": 50}, stock={"qty": 5, "is_in_stock": True}))
    staff.edit("A", price=95, cost=45)
    staff.ship("A", 1)

    skuway.deliver(sofa("A", {"cost": 55}, price=110, stock={"qty": 9}))

    product = shop.product("A")
    assert (product["price"], product["cost"], product["qty"]) == (110, 55, 9)
    assert skuway.suggestions() == []


def test_new_lists_and_translations_do_not_replace_those_of_people(
    skuway, shop, staff, image_server
):
    red, blue = (image_server.serve(f"/{one}.jpg", image_bytes(one)) for one in ("red", "blue"))
    skuway.deliver(sofa("A", images=[red]), only("A", name="Sofa Eins", store_id=3))
    staff.add_photo("A", STAFF_PHOTO)
    staff.add_to_category("A", 7)
    staff.edit("A", store_id=3, name="Unser Sofa")

    skuway.deliver(
        sofa("A", name="Sofa II", images=[blue], categories=[6]),
        only("A", name="Sofa Zwei", store_id=3),
    )

    product = shop.product("A")
    assert STAFF_PHOTO in product["images"]
    assert 7 in product["categories"]
    assert (product["name"], product["name@de"]) == ("Sofa II", "Unser Sofa")
    assert ("name", "de") in [(one["field"], one["store"]) for one in skuway.suggestions()]


def test_an_edit_made_while_the_new_value_is_on_its_way_stays(skuway, shop, staff):
    skuway.deliver(sofa("A"))
    skuway.drop(sofa("A", name="Theirs", price=90))
    skuway.run_hub_alone()
    staff.edit("A", name="Ours")

    skuway.settle()

    product = shop.product("A")
    assert (product["name"], product["price"]) == ("Ours", 90)
    assert skuway.product("A")["values"]["name"] == "Ours"
    assert suggested(skuway) == [("A", "name", "Theirs")]


def test_one_sources_repeat_does_not_undo_another_sources_change(skuway, shop):
    skuway.deliver(sofa("A", {"meta_title": "Sofa"}))
    skuway.add_supplier("acme", "sku,meta_title,price")
    skuway.supply("acme", "sku,meta_title,price\nA,Acme,90\n")

    skuway.deliver(sofa("A", {"meta_title": "Sofa", "designer": "Aalto"}))

    product = shop.product("A")
    assert (product["meta_title"], product["price"], product["designer"]) == ("Acme", 90, "Aalto")


def test_an_edit_stays_that_is_made_before_the_hub_has_heard_of_the_creation(skuway, shop, staff):
    skuway.drop(sofa("A", name="First"))
    skuway.run_hub_alone()
    skuway.drop(sofa("A", name="Second"))
    skuway.run_hub_alone()
    second = skuway.exports()[-1]
    held_back = second.rename(skuway.hub.folder / second.name)
    skuway.heartbeat(skuway.shop_side, SKUWAY_WORKER__SIDES='["shop"]')
    staff.edit("A", name="Ours")
    held_back.rename(second)

    skuway.settle()
    skuway.deliver(sofa("A", name="Third"))

    assert shop.field("name") == {"A": "Ours"}
    assert [(one["sku"], one["field"]) for one in skuway.suggestions()] == [("A", "name")]
