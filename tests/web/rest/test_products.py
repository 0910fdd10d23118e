import json

import pytest

from skuway.product import limits
from tests.support.app_clients import PASSWORD, ensure_user
from tests.support.bulk_api import PRODUCTS, BulkApi, item, new_item

JSON = {"Content-Type": "application/json"}
REQUIRED = '"%fieldName" is required. Enter and try again.'
UNSUPPORTED = '"%fieldName" is not supported. Correct the field name and try again.'


def test_the_reply_has_magentos_shape(api):
    reply = api.client.post(PRODUCTS, json=[new_item("A"), new_item("B")])

    assert reply.status_code == 202
    body = reply.json()
    assert list(body) == ["bulk_uuid", "request_items", "errors"]
    assert body["errors"] is False
    hashes = {one.pop("data_hash") for one in body["request_items"]}
    assert body["request_items"] == [{"id": id_, "status": "accepted"} for id_ in (0, 1)]
    assert [len(one) for one in hashes] == [64, 64]


def test_every_route_saves_products(api):
    routes = ["POST products", "PUT products", "PUT products/bySku"]
    routes += ["POST pacemaker/products", "PUT pacemaker/products"]
    for number, (method, route) in enumerate(map(str.split, routes)):
        for scope in ("", "all/", "fr/"):
            path = f"/rest/{scope}async/bulk/V1/{route}"
            api.send(new_item(f"{number}{scope}"), method=method, path=path)
    api.beat()

    assert len(api.skus()) == 15


def test_keys_may_be_in_camel_case(api):
    product = {"sku": "A", "name": "A", "price": "5", "attributeSetId": 9, "typeId": "virtual"}
    product["customAttributes"] = [{"attributeCode": "designer", "value": "Ada"}]

    assert api.write({"product": product, "saveOptions": True}) == [1]
    assert api.value("A", "designer") == "Ada"


def test_an_empty_list_is_accepted_as_magento_does(either_way):
    assert either_way.write() == []


@pytest.mark.parametrize(
    ("body", "message", "field"),
    [
        ('[{"product": {"sku": "A"}}, {', "Decoding error.", None),
        (b'[{"product": {"sku": "\xe9"}}]', "Decoding error.", None),
        ('[{"product": {"sku": "A"}}, {}]', REQUIRED, "product"),
        ('[{"product": {"sku": "A", "foo_bar": 1}}]', UNSUPPORTED, "FooBar"),
    ],
)
def test_a_body_out_of_shape_is_refused_whole_in_magentos_words(api, body, message, field):
    reply = api.client.post(PRODUCTS, content=body, headers=JSON)

    assert (reply.status_code, reply.json()["message"]) == (400, message)
    assert reply.json()["parameters"].get("fieldName") == field
    assert api.client.get("/api/bulk-requests").json() == []


def test_a_refusal_names_the_item_at_fault(api):
    reply = api.client.post(PRODUCTS, json=[item("A"), item("B", colour="red")])

    assert reply.json()["parameters"]["cause"].startswith("The request, item 2, colour: ")


@pytest.mark.parametrize(
    "body",
    [
        "{}",
        "3",
        "[3]",
        "[[]]",
        '[{"product": 3}]',
        "[" * 100,
        '[{"product": {"sku": 1e999999999999999999999}}]',
    ],
)
def test_json_of_another_kind_is_a_bad_request(api, body):
    reply = api.client.post(PRODUCTS, content=body, headers=JSON)

    assert reply.status_code == 400
    assert reply.json()["message"]


def test_a_deletion_needs_a_sku_in_each_item(api):
    reply = api.client.request("DELETE", f"{PRODUCTS}/bySku", json=[{"sku": "A"}, {}])

    assert (reply.status_code, reply.json()["parameters"]["fieldName"]) == (400, "sku")


@pytest.mark.parametrize(
    ("content_type", "status"),
    [
        ("text/plain", 400),
        ("application/json; charset=latin1", 400),
        ("", 400),
        ("Application/JSON; charset=UTF-8", 202),
    ],
)
def test_only_json_in_utf8_is_taken(api, content_type, status):
    reply = api.client.post(PRODUCTS, content="[]", headers={"Content-Type": content_type})

    assert reply.status_code == status


def test_requests_past_a_limit_are_refused(api, monkeypatch):
    monkeypatch.setattr(limits, "REQUEST_ITEMS", 2)
    monkeypatch.setattr(limits, "REQUEST_BYTES", 500)
    too_many = api.client.post(PRODUCTS, json=[item("A")] * 3)
    too_long = api.client.post(
        PRODUCTS, content=iter([json.dumps([item("A" * 600)]).encode()]), headers=JSON
    )

    assert (too_many.status_code, too_long.status_code) == (413, 413)
    assert "more than 2 items" in too_many.json()["message"]
    assert "500 bytes" in too_long.json()["message"]


@pytest.mark.parametrize("path", ["/rest/nope/async/bulk/V1/products", "/rest/all/V1/products"])
def test_an_unknown_store_or_route_is_not_found(api, path):
    reply = api.client.post(path, json=[])

    assert (reply.status_code, reply.json()) == (
        404,
        {"message": "Request does not match any route."},
    )


def test_a_shop_with_one_store_view_keeps_no_values_for_it(make_api, fresh_url):
    api = make_api(f'shop.database = "{fresh_url}"')
    api.write(new_item("A", attribute_set_id=4))

    api.write(item("A", name="Second"), path="/rest/async/bulk/V1/products")

    assert (api.value("A", "name"), api.value("A", "name", "default")) == ("Second", None)


@pytest.mark.parametrize("role", [None, "viewer"])
def test_without_the_right_the_answer_is_magentos_401(api, make_client, role):
    reply = make_client(api.tenant, role).post(PRODUCTS, json=[new_item("A")])

    assert reply.status_code == 401
    assert reply.json()["message"] == "The consumer isn't authorized to access %resources."


def test_an_admin_token_sends_as_its_user_until_six_wrong_passwords_lock_them_out(api, make_client):
    client = make_client(api.tenant, None)
    login = {"username": ensure_user(api.tenant, "editor"), "password": PASSWORD}
    route = "/rest/all/V1/integration/admin/token"

    client.headers["Authorization"] = f"Bearer {client.post(route, json=login).json()}"
    uuid = BulkApi(api.tenant, client).send(new_item("A"))
    assert client.get(f"/rest/V1/bulk/{uuid}/status").json()["user_type"] == 2

    for _ in range(6):
        assert client.post(route, json={**login, "password": "wrong"}).status_code == 401
    assert client.post(route, json=login).status_code == 401
    assert client.post(route, json={"username": "x"}).json()["parameters"] == {
        "fieldName": "password"
    }


def test_a_token_sees_only_its_tenant(make_api, make_client):
    ours = make_api("[tenants.other]", threshold=0)
    other = ours.tenant.installation.tenant("other")
    theirs = BulkApi(other, make_client(other))
    uuid = ours.send(new_item("A"))
    ours.beat()

    paths = [f"/rest/V1/bulk/{uuid}/{route}" for route in ("status", "detailed-status")]
    paths += [f"/rest/V1/pacemaker/{route}/1" for route in ("pipeline", "step/details")]
    paths += [f"/api/bulk-requests/{uuid}", f"/api/bulk-requests/{uuid}/items", "/api/pipelines/1"]
    paths += ["/api/pipeline-uploads/1/file", f"/bulk-requests/{uuid}", "/pipelines/1"]
    assert {ours.client.get(path).status_code for path in paths} == {200}
    assert {theirs.client.get(path).status_code for path in paths} == {404}

    lists = ["/rest/V1/pacemaker/pipelines", "/api/bulk-requests", "/api/pipelines"]
    assert [theirs.client.get(path).json() for path in [*lists, "/api/pipeline-uploads"]] == [
        []
    ] * 4
    assert theirs.client.get(f"/rest/V1/bulk/{uuid}/operation-status/1").json() == 0
    assert theirs.client.get("/rest/V1/bulk?searchCriteria=").json()["items"] == []
    assert theirs.client.post("/rest/V1/pacemaker/pipeline/cancel?ids=1").status_code == 404
    assert theirs.client.delete("/api/pipeline-uploads/1").status_code == 404
    assert theirs.skus() == []
