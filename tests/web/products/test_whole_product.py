"""What the product page does through the API, judged by the shop's rows."""

from decimal import Decimal

import pytest

from tests.support.catalog_products import product, put
from tests.support.hub import sofa
from tests.support.image_server import image_bytes

SAVE = "/bulk-update-products-excel"
PARENT = {"sku": "P", "name": "Bo", "type_id": "configurable", "attribute_set_id": 9}


def codes(problems):
    return [problem["code"] for problem in problems]


def test_a_new_product_shows_what_the_shop_filled_in_and_a_url_key_as_its_slug(api, shop):
    api("POST", "/products", json={"sku": "..", "name": "Alba sofa", "price": "12,50 €"})
    values = api("GET", "/products/..%20")["values"]
    assert [values[code] for code in ("visibility", "tax_class_id", "url_key")] == [
        4,
        2,
        "alba-sofa",
    ]

    api.client.patch("/api/products/..%20", json={"values": {"url_key": "Canapé Été"}})
    assert api("GET", "/products/..%20")["values"]["url_key"] == "canape-ete"
    assert shop.product("..")["price"] == Decimal("12.5")


def test_a_product_that_the_shop_has_lost_is_not_live(api, store, staff):
    store.send(sofa("A"))
    staff.delete("A")

    assert api.client.get("/api/products/A?refresh=true").status_code == 404
    assert api("GET", "/products")["products"] == []
    assert api("GET", "/product-history/A")["versions"][0]["kind"] == "shop"


def test_a_restore_that_meets_a_colleagues_change_can_keep_it(api, store, shop):
    put(store.tenant, product("A", "Sofa", 100))
    seen = api("PATCH", "/products/A", json={"values": {"price": 90, "designer": "Bo"}})["version"]
    api("PATCH", "/products/A", json={"values": {"name": "Theirs"}, "category_ids": [3]})

    refused = api.client.post("/api/product-history/A", json={"version": 1, "base_version": seen})
    conflicts = refused.json()["conflicts"]
    assert (refused.status_code, len(conflicts)) == (409, 2)

    keep = [{"field": one["field"], "store": one["store"]} for one in conflicts]
    body = {"version": 1, "base_version": conflicts[0]["version"], "keep": keep}
    api("POST", "/product-history/A", json=body)
    held = shop.product("A")
    assert (held["name"], held["categories"], held["price"]) == ("Theirs", [3], 100)


def test_two_prices_for_one_website_are_refused_and_both_are_named(api, store, shop):
    store.send(sofa("A"))
    rows = [
        {"sku": "A", "store": "fr", "values": {"price": 10}},
        {"sku": "A", "values": {"price@en": 20}},
    ]
    job_id = api("POST", SAVE, json={"products": rows})["job_id"]

    assert codes(api("GET", f"{SAVE}/{job_id}")["problems"]) == ["two_values"]
    assert "price@fr" not in shop.product("A")


def test_lists_are_replaced_and_can_be_sent_back_as_they_were_read(api, store, shop):
    store.send(sofa("A"))
    choices = [{"title": "Oak", "price": 10, "titles": {"fr": "Chêne"}}, {"title": "Ash"}]
    lists = {
        "tier_prices": [{"quantity": 5, "price": 90}, {"quantity": 9, "percent": 20, "group": 2}],
        "fixed_taxes": [{"attribute": "eco", "rates": [{"country": "FR", "amount": 1.5}]}],
        "custom_options": [{"title": "Legs", "type": "drop_down", "choices": choices}],
    }
    api("PATCH", "/products/A", json=lists)
    ids = shop.run("SELECT option_type_id FROM catalog_product_option_type_value ORDER BY 1")

    assert shop.product("A")["tier_prices"] == [(0, 0, 2, 9, 0, 20), (0, 1, 0, 5, 90, None)]
    assert shop.run("SELECT country, value + 0 FROM weee_tax") == [("FR", 1.5)]
    read = {name: api("GET", "/products/A")[name] for name in lists}
    assert api("PATCH", "/products/A", json=read)["result"] == "unchanged"

    del read["custom_options"][0]["choices"][1], read["tier_prices"][0]
    api("PATCH", "/products/A", json=read | {"fixed_taxes": []})
    assert shop.run("SELECT option_type_id FROM catalog_product_option_type_value") == ids[:1]
    assert (len(shop.product("A")["tier_prices"]), shop.run("SELECT 1 FROM weee_tax")) == (1, [])


def test_a_copy_has_all_but_the_stock_the_url_and_the_status(api, store, shop):
    store.send(sofa("A", {"color": "Red"}))
    option = {"title": "Note", "type": "field"}
    api("PATCH", "/products/A", json={"values": {"qty": 4}, "custom_options": [option]})
    original = shop.product("A")

    api("POST", "/products", json={"sku": "B", "name": "Sofa B", "copy_of": "a"})

    copy = shop.product("B")
    differing = {name for name in original | copy if original.get(name) != copy.get(name)}
    assert differing == {"name", "status", "url_key", "urls", "qty", "is_in_stock", "sources"}
    assert (copy["status"], copy["qty"], shop.product("A")) == (2, 0, original)


def test_variants_are_made_once_and_a_twin_or_a_blank_gets_a_warning(api, shop):
    api("POST", "/products", json=PARENT | {"values": {"status": 1}})
    body = {"options": {"color": ["Red", "Blue"]}, "values": {"price": 50, "qty": 3}}

    assert api("POST", "/product-variants/P", json=body) == {"skus": ["P-Red", "P-Blue"]}
    body["options"]["color"].append("Green")
    assert api("POST", "/product-variants/P", json=body) == {"skus": ["P-Green"]}

    assert shop.product("P")["variants"] == ["P-Blue", "P-Green", "P-Red"]
    red = shop.product("P-Red")
    assert [red[name] for name in ("name", "color", "visibility", "qty")] == ["Bo - Red", 4, 1, 3]
    assert api("GET", "/products/P?refresh=true")["not_for_sale"] == []

    for color, code in (("Blue", "variants_alike"), (None, "variant_without_option")):
        written = api("PATCH", "/products/P-Red", json={"values": {"color": color}})
        assert codes(written["problems"]) == [code]


@pytest.mark.parametrize(
    ("parent", "body", "code"),
    [
        ({"attribute_set_id": 4}, {}, "bad_axis"),
        ({}, {"options": {"name": ["Bo"]}}, "bad_axis"),
        ({}, {"options": {"color": []}}, "bad_variants"),
        ({}, {"options": {"color": ["Red", "Black"]}}, "sku_taken"),
        ({}, {"values": {}}, "missing_value"),
    ],
)
def test_no_variant_is_made_unless_all_can_be(client, tenant, parent, body, code):
    put(tenant, product("p-black"))
    client.post("/api/products", json=PARENT | parent)
    usual = {"options": {"color": ["Red", "Blue"]}, "values": {"price": 1}}

    reply = client.post("/api/product-variants/P", json=usual | body)

    assert (reply.status_code, reply.json()["code"]) == (422, code)
    assert client.get("/api/product-count").json() == {"count": 2}


def test_an_image_that_the_shop_has_is_not_added_a_second_time(api, store, staff, tmp_path):
    file = tmp_path / "media/catalog/product/r/e/red.png"
    file.parent.mkdir(parents=True)
    file.write_bytes(image_bytes("red", "PNG"))
    store.send(sofa("A"))
    staff.add_photo("A", "/r/e/red.png")

    upload = api("POST", "/images", files={"file": ("again.png", file.read_bytes())})
    images = [{"source": "/r/e/red.png"}, {"source": upload["source"]}]
    api.client.patch("/api/products/A", json={"images": images})

    assert [one["source"] for one in api("GET", "/products/A")["images"]] == ["/r/e/red.png"]


def test_suggestions_are_filtered_and_decided_for_a_selection(api, store, shop, staff):
    store.send(*(sofa(sku) for sku in "ABCD"))
    for sku in "ABC":
        staff.edit(sku, name="Ours")
    store.send(*(sofa(sku, name="Theirs") for sku in "ABCD"), name="later.json")

    rows = api("GET", "/products?filter=has_suggestions=yes")["products"]
    assert [(row["sku"], row["has_suggestions"]) for row in rows] == [(one, True) for one in "ABC"]
    accept = {"operation": "accept_suggestions", "except_skus": ["C"]}
    first, _ = api("POST", "/bulk-actions/preview", json=accept)["sample"]
    assert first["differences"] == [{"field": "name", "before": "Ours", "after": "Theirs"}]

    job_id = api("POST", "/bulk-actions", json=accept)["job_id"]
    assert api("GET", f"/jobs/{job_id}")["counts"] == {"updated": 2, "unchanged": 1}
    api("POST", "/bulk-actions", json={"operation": "dismiss_suggestions"})
    assert shop.field("name") == {"A": "Theirs", "B": "Theirs", "C": "Ours", "D": "Theirs"}
    assert api("GET", "/suggestions") == []
