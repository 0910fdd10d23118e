"""Undo and restore put back what the shop had, and leave what has moved since."""

from tests.support.hub import only, sofa
from tests.support.plain_shop import stock_of

FAMILY = """\
sku,product_type,attribute_set_code,product_websites,name,price,color,qty,is_in_stock,related_skus,configurable_variations
RED,simple,Furniture,base,Red,100,Red,5,1,,
BLUE,simple,Furniture,base,Blue,100,Blue,5,1,,
CUSHION,simple,Furniture,base,Cushion,10,,5,1,,
PARENT,configurable,Furniture,base,Parent,,,,,CUSHION,"sku=RED,color=Red|sku=BLUE,color=Blue"
"""


def changed_since(skuway, undo_id):
    """A hub that runs apart may not have heard of the change, and learns of it by the receipt."""
    listed = {one["sku"] for one in skuway.problems(undo_id) if one["code"] == "changed_since"}
    if skuway.is_apart:
        listed |= {one["sku"] for one in skuway.receipts() if "meanwhile" in one["error"]}
    return sorted(listed)


def test_undo_leaves_stock_that_has_moved_and_lists_it(skuway, shop, staff):
    skuway.deliver(*(sofa(sku, stock={"qty": 10, "is_in_stock": True}) for sku in ("SOLD", "IDLE")))
    before = shop.catalog()
    name = skuway.deliver(*(only(sku, price=90, stock={"qty": 12}) for sku in before))
    staff.ship("SOLD", 11)

    undo_id = skuway.undo(skuway.job_of(name))

    assert shop.changes_since(before) == {"SOLD": stock_of(1)}
    assert changed_since(skuway, undo_id) == ["SOLD"]


def test_undo_puts_back_the_shops_values_and_leaves_later_edits(skuway, shop, staff):
    skuway.deliver(sofa("DEFAULTS"), sofa("REPRICED"), sofa("EDITED"))
    staff.edit("REPRICED", price=95)
    before = shop.catalog()
    name = skuway.deliver(
        only("DEFAULTS", {"tax_class_id": 0, "designer": "Aalto"}, visibility=2),
        only("REPRICED", price=80),
        only("EDITED", name="Theirs", price=80),
    )
    assert shop.changes_since(before)["DEFAULTS"].keys() == {
        "designer",
        "tax_class_id",
        "visibility",
    }
    staff.edit("EDITED", name="Ours")

    undo_id = skuway.undo(skuway.job_of(name))

    assert shop.changes_since(before) == {"EDITED": {"name": "Ours"}}
    assert changed_since(skuway, undo_id) == ["EDITED"]


def test_restoring_the_first_version_keeps_what_the_shop_filled_in_and_its_stock(
    skuway, shop, staff
):
    skuway.deliver(sofa("A", stock={"qty": 10, "is_in_stock": True}))
    before = shop.catalog()
    skuway.patch("A", values={"visibility": 2, "tax_class_id": 0, "designer": "Aalto"})
    skuway.settle()
    staff.ship("A", 4)

    assert skuway.restore_version("A", 1).status_code == 200
    skuway.settle()

    assert shop.changes_since(before) == {"A": stock_of(6)}


def test_a_restore_from_a_page_opened_before_a_colleagues_save_is_a_conflict(skuway, shop):
    skuway.deliver(sofa("A"))
    seen = skuway.patch("A", values={"price": 90})["version"]
    skuway.patch("A", values={"name": "By a colleague"})

    reply = skuway.restore_version("A", 1, base_version=seen)
    skuway.settle()

    assert reply.status_code == 409
    assert [conflict["field"] for conflict in reply.json()["conflicts"]] == ["name"]
    assert (shop.product("A")["name"], shop.product("A")["price"]) == ("By a colleague", 90)

    reply = skuway.restore_version("A", 1, base_version=skuway.product("A")["version"])
    skuway.settle()

    assert reply.status_code == 200
    assert (shop.product("A")["name"], shop.product("A")["price"]) == ("Sofa A", 100)


def test_an_undone_file_that_is_sent_again_corrected_enables_its_products(skuway, shop):
    skuway.deliver(sofa("OLD"))
    name = skuway.deliver(sofa("WRONG", price=90), sofa("RIGHT"), only("OLD", price=90))
    skuway.undo(skuway.job_of(name))
    assert shop.field("status") == {"OLD": 1, "WRONG": 2, "RIGHT": 2}

    skuway.deliver(sofa("WRONG", price=95), sofa("RIGHT"), only("OLD", price=90))

    assert shop.field("status") == {"OLD": 1, "WRONG": 1, "RIGHT": 1}
    assert shop.field("price") == {"OLD": 90, "WRONG": 95, "RIGHT": 100}


class TestDeletedChildren:
    def assert_agreement(self, skuway, shop, variants, related):
        in_hub, in_shop = skuway.product("PARENT"), shop.product("PARENT")
        assert (in_shop["variants"], in_shop.get("related", [])) == (variants, related)
        assert (sorted(in_hub["variants"]), in_hub["links"].get("related", [])) == (
            variants,
            related,
        )
        assert in_hub["publication"] == "live"

    def test_hub_and_shop_agree_as_they_are_deleted_and_brought_back(self, skuway, shop):
        skuway.upload(FAMILY)
        skuway.settle()
        deletion = skuway.bulk_action("delete", ["BLUE", "CUSHION"])
        skuway.settle()
        self.assert_agreement(skuway, shop, ["RED"], [])

        skuway.patch("PARENT", values={"name": "Nora"})
        skuway.settle()
        assert shop.product("PARENT")["name"] == "Nora"
        self.assert_agreement(skuway, shop, ["RED"], [])

        skuway.undo(deletion)
        self.assert_agreement(skuway, shop, ["BLUE", "RED"], ["CUSHION"])
        assert skuway.drift() == {}

    def test_hub_and_shop_agree_after_staff_delete_them_and_they_are_restored(
        self, skuway, shop, staff
    ):
        skuway.upload(FAMILY)
        skuway.settle()
        versions = {sku: skuway.product(sku)["version"] for sku in ("BLUE", "CUSHION", "PARENT")}
        staff.delete("BLUE")
        staff.delete("CUSHION")

        skuway.patch("PARENT", values={"name": "Nora"})
        skuway.settle()
        assert shop.product("PARENT")["name"] == "Nora"
        self.assert_agreement(skuway, shop, ["RED"], [])

        for sku, version in versions.items():
            assert skuway.restore_version(sku, version).status_code == 200
        skuway.settle()
        self.assert_agreement(skuway, shop, ["BLUE", "RED"], ["CUSHION"])


def test_what_the_undo_of_a_direct_load_disabled_is_enabled_when_it_is_sent_again(skuway, shop):
    def table(*skus):
        rows = "".join(f"{sku},simple,Default,{sku},100\n" for sku in skus)
        return f"sku,product_type,attribute_set_code,name,price\n{rows}"

    skus = ["IMPORT", "UPLOAD", "FILE", "SAVED", "COUNTED"]
    job_id = skuway.import_directly(table(*skus), "--keep-undo")["job_id"]
    skuway.run("undo", job_id, on=skuway.shop_side)
    assert set(shop.field("status").values()) == {2}
    shop.run("UPDATE catalog_product_entity SET updated_at = '2037-01-01' WHERE sku = 'SAVED'")

    skuway.import_directly(table("IMPORT", "SAVED"))
    skuway.import_directly("sku,qty\nCOUNTED,3\n")
    skuway.settle()
    skuway.upload(table("UPLOAD"))
    skuway.deliver(sofa("FILE"))

    assert shop.field("status") == {"IMPORT": 1, "UPLOAD": 1, "FILE": 1, "SAVED": 2, "COUNTED": 2}
