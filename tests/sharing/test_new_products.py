"""What holds for new products only."""

from tests.support.hub import only

FIXED = {
    "attribute_set_code": "Default",
    "product_type": "virtual",
    "product_online": "1",
    "visibility": "Catalog",
    "product_websites": "germany",
}


def test_a_sources_fixed_set_type_status_visibility_and_websites_are_for_new_products(
    skuway, shop, staff
):
    staff.create("OWN", status=2)
    skuway.deliver(only("KNOWN", name="Known", price=100, status=2, websiteIds=[1]))
    staff.create("UNSEEN", status=2)
    before = shop.catalog()
    fixed = [f"--fixed={field}={value}" for field, value in FIXED.items()]
    skuway.add_supplier("acme", "sku,name,price", *fixed)

    rows = "OWN,Own OWN,90\nKNOWN,Known,90\nUNSEEN,Own UNSEEN,90\nNEW,New,90\n"
    skuway.supply("acme", f"sku,name,price\n{rows}")
    skuway.settle()

    changes = shop.changes_since(before)
    new = changes.pop("NEW")
    assert changes == {sku: {"price": 90} for sku in before}
    fields = ("attribute_set_id", "type_id", "status", "visibility", "websites")
    assert [new[field] for field in fields] == [4, "virtual", 1, 2, [2]]


def test_a_logidav_files_set_does_not_move_a_product_that_staff_put_in_another(skuway, shop):
    skuway.deliver(only("A", name="A", price=100))
    shop.run("UPDATE catalog_product_entity SET attribute_set_id = 4")
    before = shop.catalog()

    skuway.deliver(only("A", name="A", price=90))

    assert shop.changes_since(before) == {"A": {"price": 90}}


def test_a_new_product_that_names_no_website_joins_the_only_one(deploy, shop):
    shop.run("DELETE FROM store WHERE website_id = 2")
    shop.run("DELETE FROM store_group WHERE website_id = 2")
    shop.run("DELETE FROM store_website WHERE website_id = 2")
    skuway = deploy()

    skuway.upload("sku,product_type,attribute_set_code,name,price\nUPLOAD,simple,Default,U,100\n")
    skuway.deliver(only("FILE", name="F", price=100))
    skuway.import_directly("sku,product_type,name,price\nIMPORT,simple,I,100\n")

    assert shop.field("websites") == {"UPLOAD": [1], "FILE": [1], "IMPORT": [1]}
    assert skuway.product("FILE")["website_ids"] == [1]

    shop.run("DELETE FROM catalog_product_website")
    skuway.deliver(only("FILE", name="F", price=90))
    assert shop.field("websites")["FILE"] is None


def test_a_new_product_that_names_no_website_joins_none_of_several(skuway, shop):
    skuway.deliver(only("A", name="A", price=100))

    assert shop.field("websites") == {"A": None}
