from io import BytesIO
from urllib.parse import quote

import pytest
from PIL import Image as Picture

from skuway.magento.database.shop import open_shop
from skuway.magento.reader import read_products
from skuway.magento.structure.reading import read_structure
from skuway.product.change import Action, Image, Members, ProductChange
from tests.support.catalog_products import held, in_shop, product, put
from tests.support.image_server import image_bytes
from tests.support.installations import run_due_work


def published(tenant, sku):
    run_due_work(tenant)
    with open_shop(tenant.shop_url) as shop:
        return next(read_products(shop, read_structure(shop), [sku])).change


def upload(client, colour):
    reply = client.post(
        "/api/images", files={"file": (f"{colour}.png", image_bytes(colour, "PNG"))}
    )
    return reply.json()["source"]


def patch(client, sku="A", **body):
    reply = client.patch(f"/api/products/{sku}", json=body)
    assert reply.status_code == 200, reply.text
    return client.get(f"/api/products/{sku}").json()


def test_a_new_product_reaches_the_shop_disabled_and_its_sku_is_then_taken(client, tenant):
    body = {"sku": "A/1 ?#", "name": "Sofa", "attribute_set_id": 9}
    assert client.post("/api/products", json=body).json()["code"] == "required"

    body["price"] = 10
    assert client.post("/api/products", json=body).status_code == 201
    assert published(tenant, "A/1 ?#").values["admin"]["status"] == 2
    assert client.get(f"/api/products/{quote('a/1 ?#', safe='')}").json()["website_ids"] == [1]
    assert client.post("/api/products", json=body).json()["code"] == "sku_taken"


def test_lists_are_replaced_through_to_the_shop(client, tenant):
    put(tenant, product("A", categories=[3, 4]), product("B", "B"), product("C", "C"))
    patch(client, links={"related": ["B"], "upsell": ["B"]})
    run_due_work(tenant)

    shown = patch(client, category_ids=[4, 7], website_ids=[2], links={"related": ["C"]})

    there = published(tenant, "A")
    assert shown["links"] == {"related": ["C"], "upsell": ["B"]}
    assert [link.sku for link in there.links["related"].put] == ["C"]
    assert sorted(one.reference for one in there.categories.put) == [4, 7]
    assert there.websites.put == [2]


def test_a_configurable_product_gets_its_variants(client, tenant):
    put(tenant, product("RED", "Red", color="Red"), product("BLUE", "Blue", color="Blue"))
    parent = {"sku": "A", "name": "Sofa", "attribute_set_id": 9, "type_id": "configurable"}
    client.post("/api/products", json=parent)

    patch(client, axes=["color"], variants=["RED", "BLUE"])
    assert len(published(tenant, "A").variants.put) == 2

    patch(client, variants=["BLUE"])
    assert [one.product for one in published(tenant, "A").variants.put] == ["BLUE"]


def test_images_are_uploaded_ordered_given_roles_and_removed_in_the_shop(client, tenant):
    put(tenant, product("A"))
    red, blue = upload(client, "red"), upload(client, "blue")

    def in_gallery():
        images = sorted(published(tenant, "A").images.put, key=lambda one: one.position)
        return [(one.label, one.roles) for one in images]

    patch(client, images=[{"source": red, "label": "R", "roles": ["image"]}, {"source": blue}])
    run_due_work(tenant)
    shown = patch(
        client,
        images=[{"source": blue, "label": "B", "roles": ["image"]}, {"source": red, "label": "R"}],
    )
    assert [(label, roles or []) for label, roles in in_gallery()] == [("B", ["image"]), ("R", [])]

    small = Picture.open(BytesIO(client.get(shown["thumbnail"]).content)).convert("RGB")
    assert small.getpixel((0, 0))[2] > 200

    patch(client, images=[{"source": red, "label": "R"}])
    assert [label for label, _ in in_gallery()] == ["R"]


def test_what_is_no_image_is_refused(client, tenant):
    put(tenant, product("A"))

    uploaded = client.post("/api/images", files={"file": ("a.png", b"<svg/>")})
    named = client.patch("/api/products/A", json={"images": [{"source": "/a/b/other.png"}]})

    assert (uploaded.json()["code"], named.json()["code"]) == ("not_an_image", "unknown_image")


def test_an_image_in_the_shops_media_is_shown_but_nothing_beside_that_folder(client, tenant):
    media = tenant.installation.folder / tenant.shop_media
    (media / "catalog/product/a").mkdir(parents=True)
    for path in ("catalog/product/a/red.png", "catalog/other.png"):
        (media / path).write_bytes(image_bytes("red", "PNG"))
    put(tenant, product("A"), ProductChange("A", images=Members([Image("/a/red.png")])))

    assert client.get(client.get("/api/products/A").json()["thumbnail"]).status_code == 200
    assert client.get("/api/images?source=/../other.png").status_code == 404


def test_a_stale_change_is_answered_with_both_values(client, tenant):
    put(tenant, product("A", categories=[3]))
    patch(client, category_ids=[7])

    reply = client.patch("/api/products/A", json={"version": 1, "category_ids": [4]})

    (conflict,) = reply.json()["conflicts"]
    assert reply.status_code == 409
    assert (conflict["theirs"], conflict["yours"]) == ("Sale", "Furniture / Chairs")


def test_history_shows_differences_and_a_restore_is_a_new_version(client, tenant):
    put(tenant, product("A", "Sofa", color="Red"))
    patch(client, values={"color": "Blue", "designer": "Bo"})
    put(tenant, ProductChange("A", stock={"qty": 3}))

    restored = client.post("/api/product-history/A", json={"version": 1}).json()

    newest, *_ = client.get("/api/product-history/A").json()["versions"]
    assert (restored["version"], newest["kind"], newest["who"]) == (4, "restore", "editor")
    assert newest["differences"] == [
        {"field": "color", "before": "Blue", "after": "Red"},
        {"field": "designer", "before": "Bo"},
    ]


def test_a_deleted_product_comes_back_by_restoring_a_version(client, tenant):
    put(tenant, product("A", "Sofa", categories=[3]), ProductChange("A", Action.DELETE))

    assert client.get("/api/products/A").status_code == 404
    assert client.post("/api/product-history/A", json={"version": 2}).status_code == 422
    assert client.post("/api/product-history/A", json={"version": 1}).status_code == 200

    run_due_work(tenant)
    assert held(tenant, "A")["name"] == in_shop(tenant, "A", "name") == "Sofa"


def test_the_trace_leads_to_the_products_page_in_the_shop(client, tenant):
    put(tenant, product("A", "Sofa"))
    run_due_work(tenant)

    trace = client.get("/api/product-trace/A").json()

    assert [step["stage"] for step in trace["steps"]] == ["saved", "exported", "answered"]
    assert trace["url"].endswith("/sofa.html")


@pytest.mark.parametrize("path", ["products", "product-history", "product-trace"])
def test_another_tenants_product_is_unknown(make_installation, make_client, path):
    installation = make_installation("[tenants.other]")
    put(installation.tenant(), product("A"))

    assert make_client(installation.tenant()).get(f"/api/{path}/A").status_code == 200
    assert make_client(installation.tenant("other")).get(f"/api/{path}/A").status_code == 404


def test_a_saved_view_is_replaced_by_name_and_stays_in_its_tenant(make_installation, make_client):
    installation = make_installation("[tenants.other]")
    ours, theirs = (make_client(installation.tenant(name)) for name in ("default", "other"))

    ours.post("/api/views", json={"name": "Cheap", "query": "sort=price"})
    view = ours.post("/api/views", json={"name": " Cheap ", "query": "filter=price<=5"}).json()

    assert theirs.get("/api/views").json() == {"views": []}
    assert theirs.delete(f"/api/views/{view['id']}").status_code == 404
    assert ours.get("/api/views").json() == {"views": [view]}
    assert ours.delete(f"/api/views/{view['id']}").status_code == 204
