from decimal import Decimal

import pytest

from skuway.product.change import Action, ProductChange
from tests.support.catalog_products import held, in_shop, product, put
from tests.support.installations import run_due_work

ROUTE = "/api/bulk-update-products-excel"


@pytest.fixture
def save(client, tenant):
    put(tenant, product("A", "Sofa"), product("B", "Table"))

    def save_rows(*rows):
        queued = client.post(ROUTE, json={"products": rows})
        assert queued.status_code == 202, queued.text
        run_due_work(tenant)
        return client.get(f"{ROUTE}/{queued.json()['job_id']}").json()

    return save_rows


def test_a_save_is_a_tracked_job_that_ends_with_the_status_in_the_shop(each_tenant, make_client):
    put(each_tenant, product("A"))
    client = make_client(each_tenant)

    queued = client.post(ROUTE, json={"products": [{"sku": "a", "is_enabled": False}]})
    result = f"{ROUTE}/{queued.json()['job_id']}"

    assert (queued.status_code, list(queued.json())) == (202, ["job_id"])
    assert client.get(result).json()["state"] == "queued"
    assert held(each_tenant, "A")["status"] == 1

    run_due_work(each_tenant)

    assert client.get(result).json()["counts"] == {"updated": 1}
    assert in_shop(each_tenant, "A", "status") == 2
    assert client.get("/api/products").json()["products"][0]["publication"] == "live"


def test_values_are_saved_exactly_and_only_in_their_store_view(save, tenant):
    save(
        {"sku": "A", "version": 1, "values": {"price": 19.99, "assembly_required": True}},
        {"sku": "A", "version": 1, "store": "de", "values": {"name": "Couch", "color": "Red"}},
    )

    assert held(tenant, "A", "de") == {"name": "Couch"}
    assert held(tenant, "A") == {
        "tax_class_id": 2,
        "url_key": "sofa",
        "visibility": 4,
        "name": "Sofa",
        "price": Decimal("19.99"),
        "status": 1,
        "assembly_required": 1,
        "color": 4,
    }


def test_null_gives_a_store_view_the_default_value_again(save, tenant, client):
    save({"sku": "A", "store": "de", "values": {"name": "Couch", "designer": "Bo"}})
    save({"sku": "A", "store": "de", "values": {"name": None, "designer": None}})

    shown = client.get("/api/products/A?store=de").json()
    assert (shown["values"]["name"], "name" in shown["inherited"]) == ("Sofa", True)
    assert "designer" not in held(tenant, "A")
    assert in_shop(tenant, "A", "name", "de") is None


@pytest.mark.parametrize(
    ("row", "code"),
    [
        ({"values": {"name": "Renamed", "price": "cheap"}}, "not_a_number"),
        ({"values": {"name": "Renamed", "price": None}}, "required"),
        ({"values": {"name": "Renamed", "sku": "Z"}}, "unknown_attribute"),
        ({"values": {"name": "Renamed"}, "store": "es"}, "unknown_store"),
    ],
)
def test_a_bad_row_is_refused_whole_and_alone(save, tenant, row, code):
    result = save({"sku": "A", **row}, {"sku": "B", "is_enabled": False})

    assert [(one["sku"], one["code"]) for one in result["problems"]] == [("A", code)]
    assert (held(tenant, "A")["name"], held(tenant, "B")["status"]) == ("Sofa", 2)


def test_an_edit_never_creates_or_revives_a_product(save, tenant, client):
    put(tenant, ProductChange("B", Action.DELETE))

    result = save({"sku": "B", "is_enabled": True}, {"sku": "NEW", "values": {"name": "New"}})

    assert [one["code"] for one in result["problems"]] == ["unknown_product"] * 2
    assert client.get("/api/product-count").json() == {"count": 1}


def test_a_field_changed_meanwhile_gives_both_values_and_writes_nothing(save, tenant):
    put(tenant, ProductChange("A", values={"admin": {"color": "Red"}}), who="anna")
    edit = {"sku": "A", "values": {"color": "Blue", "name": "Renamed"}}

    (conflict,) = save({**edit, "version": 1})["conflicts"]

    assert (conflict["theirs"], conflict["yours"], conflict["who"]) == ("Red", "Blue", "anna")
    assert (held(tenant, "A")["color"], held(tenant, "A")["name"]) == (4, "Sofa")

    assert save({**edit, "version": conflict["version"]})["conflicts"] == []
    assert (held(tenant, "A")["color"], held(tenant, "A")["name"]) == (5, "Renamed")


def test_two_people_who_change_different_fields_both_keep_their_change(save, tenant):
    save({"sku": "A", "version": 1, "values": {"price": 5}})
    save({"sku": "A", "version": 1, "values": {"name": "Renamed"}})

    assert (held(tenant, "A")["price"], held(tenant, "A")["name"]) == (5, "Renamed")


@pytest.mark.parametrize(
    "rows",
    [[], [{"is_enabled": True}], [{"sku": "A", "enabled": True}], [{"sku": "A\0"}]],
)
def test_a_malformed_request_queues_nothing(client, rows):
    assert client.post(ROUTE, json={"products": rows}).status_code == 422
    assert client.get(f"{ROUTE}/1").status_code == 404
