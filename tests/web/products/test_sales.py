from decimal import Decimal

import pytest

from skuway.hub.editing.sales import Sale
from skuway.product.change import Axis, Members, ProductChange, Variant
from tests.support.catalog_products import product, put


@pytest.fixture
def sofas(store):
    parent = product("P", price=None)
    parent.type_id, parent.axes = "configurable", Members([Axis("color")])
    parent.variants = Members([Variant("P-R"), Variant("P-B")])
    put(
        store.tenant,
        product("A", price=100, cost=50, special_price=95, special_to_date="2020-01-01"),
        product("P-R", price=200, color="Red"),
        product("P-B", price=300, color="Blue"),
        parent,
    )
    store.beat()


def special_prices(shop):
    return {sku: price for sku, price in shop.field("special_price").items() if price}


@pytest.mark.parametrize(
    ("price", "percent", "ending", "expected"),
    [
        ("19.99", -15, None, "16.99"),
        ("100", -20, "0.99", "79.99"),
        ("100", "-19.4", "0.99", "80.99"),
        ("1000", -27, "9", "729"),
        ("1000", -27, "99", "699"),
        ("1000", -27, "9.90", "729.90"),
        ("10.40", -12, "0", "9"),
        ("99", -1, "9", "89"),
    ],
)
def test_a_special_price_is_the_nearest_with_the_ending_below_the_price(
    price, percent, ending, expected
):
    sale = Sale("price", Decimal(percent), ending and Decimal(ending), None, None)
    sofa = ProductChange("A", values={"admin": {"price": Decimal(price)}})

    assert sale.values_for(sofa, "admin")["special_price"] == Decimal(expected)


def test_a_bundle_gets_the_share_of_its_price_that_is_paid():
    sale = Sale("price", Decimal(-20), Decimal("0.99"), None, None)

    assert sale.values_for(ProductChange("A", type_id="bundle"), "admin")["special_price"] == 80


def test_a_sale_on_a_parent_reaches_each_variant_once_with_its_dates(sofas, api, shop):
    terms = {"value": "-10%", "ending": 0.99, "starts_on": "2030-01-01", "ends_on": "2030-01-31"}
    action = {"operation": "start_sale", "skus": ["P", "P-R"], **terms}

    preview = api("POST", "/bulk-actions/preview", json=action)
    job_id = api("POST", "/bulk-actions", json=action | {"expected_count": 2})["job_id"]

    assert (preview["count"], preview["variants"]) == (2, 2)
    assert sorted(one["sku"] for one in preview["sample"]) == ["P-B", "P-R"]
    assert api("GET", f"/jobs/{job_id}")["counts"] == {"updated": 2, "unchanged": 1}
    assert special_prices(shop) == {"A": 95, "P-R": Decimal("179.99"), "P-B": Decimal("269.99")}
    dates = [str(shop.product("P-B")[f"special_{end}_date"])[:10] for end in ("from", "to")]
    assert dates == ["2030-01-01", "2030-01-31"]

    api("POST", "/bulk-actions", json={"operation": "end_sale", "skus": ["P"]})
    assert special_prices(shop) == {"A": 95}
    assert "special_to_date" not in shop.product("P-B")


def test_a_sale_from_the_cost_drops_old_dates_and_refuses_a_product_without_one(sofas, api, shop):
    action = {"operation": "start_sale", "field": "cost", "value": 30, "skus": ["A", "P-R"]}
    job_id = api("POST", "/bulk-actions", json=action)["job_id"]

    assert special_prices(shop) == {"A": 65}
    assert "special_to_date" not in shop.product("A")
    problems = api("GET", f"/jobs/{job_id}/problems")
    assert [(one["sku"], one["code"]) for one in problems] == [("P-R", "no_cost")]


@pytest.mark.parametrize(
    "terms",
    [
        {"value": 20},
        {"value": -100},
        {"value": -5, "field": "weight"},
        {"value": -5, "ending": -1},
        {"value": -5, "starts_on": "2030-02-01", "ends_on": "2030-01-01"},
    ],
)
def test_terms_that_make_no_sale_are_refused_at_once(client, terms):
    reply = client.post("/api/bulk-actions", json={"operation": "start_sale", **terms})

    assert (reply.status_code, reply.json()["code"]) == (422, "bad_sale")
