import pytest

from tests.support.hub import sofa


@pytest.fixture
def linked(skuway):
    skuway.deliver(sofa("A"), sofa("B"))
    skuway.api.patch("/api/products/A", json={"values": {"qty": 4, "name": "Ours"}})
    skuway.api.patch("/api/products/B", json={"links": {"related": ["A"]}})
    skuway.settle()


def rename(skuway, sku, new_sku):
    return skuway.api.post(f"/api/product-renames/{sku}", json={"sku": new_sku})


@pytest.mark.parametrize("new_sku", ["N-1", "a"])
def test_a_renamed_product_keeps_its_id_stock_links_and_history(linked, skuway, shop, new_sku):
    before, product_id = shop.product("A"), shop.id_of("A")

    skuway.api.patch("/api/products/A", json={"values": {"designer": "Bo"}})
    assert rename(skuway, "A", new_sku).status_code == 202
    skuway.settle()

    assert (shop.id_of(new_sku), shop.product(new_sku)) == (product_id, before | {"designer": "Bo"})
    assert skuway.publications() == {new_sku: "live", "B": "live"}
    assert skuway.product("B")["links"] == {"related": [new_sku]}
    assert skuway.drift() == {}

    skuway.post(f"/api/product-history/{new_sku}", json={"version": 1})
    skuway.settle()
    assert shop.field("name") == {new_sku: "Sofa A", "B": "Sofa B"}


def test_a_rename_to_a_deleted_products_sku_takes_later_changes(linked, skuway, shop):
    for price in range(1, 8):
        skuway.api.patch("/api/products/B", json={"values": {"price": price}})
    skuway.post("/api/bulk-actions", json={"operation": "delete", "skus": ["B"]})
    skuway.settle()

    rename(skuway, "A", "B")
    skuway.settle()
    skuway.api.patch("/api/products/B", json={"values": {"price": 55}})
    skuway.settle()

    assert (shop.field("name"), shop.field("price")) == ({"B": "Ours"}, {"B": 55})


def test_a_sku_that_is_taken_meanwhile_leaves_both_products_as_they_are(
    linked, skuway, shop, staff
):
    assert rename(skuway, "A", "b").json()["code"] == "sku_taken"
    rename(skuway, "A", "C")
    staff.create("C")
    skuway.settle()

    assert shop.field("name") == {"A": "Ours", "B": "Sofa B", "C": "Own C"}
    assert skuway.publications() == {"A": "refused", "B": "live", "C": "live"}
    assert skuway.product("A")["new_sku"] is None
