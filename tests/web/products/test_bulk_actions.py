from datetime import timedelta
from decimal import Decimal

import pytest

from skuway.hub.catalog.rows import get_product
from skuway.hub.editing import bulk_actions
from skuway.product.change import ProductChange
from skuway.runtime.jobs.control import retry
from skuway.runtime.jobs.records import get_job
from skuway.runtime.tables import now
from skuway.web.translation import translate_sentence
from tests.support.catalog_products import held, in_shop, product, put
from tests.support.installations import run_due_work, wait_until


@pytest.fixture
def act(client, tenant):
    put(
        tenant,
        product("A", "Sofa one", Decimal("19.99"), color="Red", categories=[3]),
        product("B", "Sofa two", 5, categories=[3, 7]),
        product("C", "Table", 100, color="Red"),
    )

    def run(operation, **request):
        body = {"operation": operation, "search": "sofa", **request}
        queued = client.post("/api/bulk-actions", json=body)
        assert queued.status_code == 202, queued.text
        run_due_work(tenant)
        return get_job(tenant, queued.json()["job_id"])

    return run


def of_all(tenant, code, store="admin"):
    return [held(tenant, sku, store).get(code) for sku in "ABC"]


def test_a_preview_counts_and_shows_before_and_after_without_writing(act, client, tenant):
    body = {"operation": "set", "field": "color", "value": 5, "filters": ["price<=50"]}

    preview = client.post("/api/bulk-actions/preview", json=body).json()

    assert preview["count"] == 2
    assert [one["differences"] for one in preview["sample"]] == [
        [{"field": "color", "before": "Red", "after": "Blue"}],
        [{"field": "color", "after": "Blue"}],
    ]
    assert of_all(tenant, "color") == [4, None, 4]


def test_a_preview_in_a_store_view_starts_from_the_default_that_it_shows(act, client):
    body = {"operation": "change_by_amount", "field": "price", "value": 1, "store": "de"}

    *_, last = client.post("/api/bulk-actions/preview", json=body).json()["sample"]

    assert last["differences"] == [{"field": "price", "before": 100, "after": 101, "store": "de"}]


def test_values_are_set_cleared_and_switched_on_the_matching_products_only(act, tenant):
    act("set", field="designer", value="Bo")
    act("clear", field="color")
    act("disable")

    assert of_all(tenant, "designer") == ["Bo", "Bo", None]
    assert of_all(tenant, "color") == [None, None, 4]
    assert [in_shop(tenant, sku, "status") for sku in "ABC"] == [2, 2, 1]

    act("enable", skus=["b"])
    assert of_all(tenant, "status") == [2, 1, 1]


def test_a_percentage_is_rounded_to_the_cent_and_starts_from_the_store_views_price(act, tenant):
    act("change_by_percent", field="price", value=12.5, store="de")

    assert of_all(tenant, "price", "de") == [Decimal("22.49"), Decimal("5.63"), None]
    assert of_all(tenant, "price") == [Decimal("19.99"), 5, 100]


def test_a_price_that_would_be_negative_is_refused_alone(act, tenant):
    job = act("change_by_amount", field="price", value=-10)

    assert job.counts == {"updated": 1, "refused": 1}
    assert of_all(tenant, "price") == [Decimal("9.99"), 5, 100]


def test_categories_and_websites_are_added_and_removed_beside_the_others(act, client):
    act("add_category", value="Sale / Clearance")
    act("remove_category", value=3)
    act("add_website", value=2)
    act("remove_website", value=1, skus=["A"])

    rows = client.get("/api/products").json()["products"]
    assert [(row["category_ids"], row["website_ids"]) for row in rows] == [
        ([8], [2]),
        ([7, 8], [1, 2]),
        ([], [1]),
    ]


def test_a_deletion_reaches_the_shop(act, tenant):
    run_due_work(tenant)
    assert in_shop(tenant, "A", "name") == "Sofa one"

    assert act("delete").counts == {"deleted": 2}
    assert [in_shop(tenant, sku, "name") for sku in "ABC"] == [None, None, "Table"]


def test_a_product_whose_family_lacks_the_attribute_is_left_as_it_is(act, tenant):
    put(tenant, ProductChange("B", attribute_set="Default"))

    assert act("set", field="designer", value="Bo").counts == {"updated": 1, "unchanged": 1}


def test_nothing_starts_when_the_count_is_no_longer_the_previews(act, client):
    reply = client.post("/api/bulk-actions", json={"operation": "delete", "expected_count": 2})

    assert (reply.status_code, reply.json()["code"]) == (409, "count_changed")


def test_a_product_that_arrives_after_the_start_is_left_alone(act, client, tenant):
    client.post("/api/bulk-actions", json={"operation": "delete", "search": "sofa"})
    put(tenant, product("D", "Sofa three"))
    run_due_work(tenant)

    assert [get_product(tenant, sku).deleted for sku in "ABCD"] == [True, True, False, False]


def test_a_job_that_broke_off_changes_no_price_twice(each_tenant, make_client, monkeypatch):
    put(each_tenant, *(product(sku, sku) for sku in "ABC"))
    body = {"operation": "change_by_percent", "field": "price", "value": 10}
    job_id = make_client(each_tenant).post("/api/bulk-actions", json=body).json()["job_id"]

    def break_in_the_second_batch(job, results):
        if len(results) == 1:
            raise RuntimeError("The worker broke off.")

    monkeypatch.setattr(bulk_actions, "BATCH", 2)
    with monkeypatch.context() as patch:
        patch.setattr(bulk_actions, "record_results", break_in_the_second_batch)
        run_due_work(each_tenant, may_fail=True)
    assert sorted(of_all(each_tenant, "price")) == [100, 110, 110]

    retry(each_tenant, job_id)
    run_due_work(each_tenant)
    assert of_all(each_tenant, "price") == [110, 110, 110]


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ({"operation": "set", "field": "color", "value": "Purple"}, "unknown_option"),
        ({"operation": "set", "field": "color"}, "missing_value"),
        ({"operation": "set", "field": "completeness", "value": 1}, "unknown_attribute"),
        ({"operation": "clear", "field": "name"}, "required"),
        ({"operation": "clear", "field": "visibility"}, "required"),
        ({"operation": "change_by_amount", "field": "weight", "value": 1}, "not_a_price"),
        ({"operation": "add_category", "value": 999}, "unknown_option"),
        ({"operation": "delete", "filter": ["price>=5"]}, "invalid_request"),
    ],
)
def test_an_action_that_no_product_could_take_is_refused_at_once(client, body, code):
    reply = client.post("/api/bulk-actions", json=body)

    assert (reply.status_code, reply.json()["code"]) == (422, code)


def test_a_scheduled_action_waits_lets_others_pass_and_can_be_cancelled(act, client, tenant):
    def schedule(operation, run_at):
        body = {"operation": operation, "skus": ["A", "B"], "run_at": run_at.isoformat()}
        return client.post("/api/bulk-actions", json=body).json()

    def scheduled():
        return [
            (one["title"], one["count"]) for one in client.get("/api/bulk-actions/scheduled").json()
        ]

    assert schedule("delete", now() - timedelta(minutes=1))["code"] == "time_passed"
    deletion = schedule("delete", now() + timedelta(days=1))["job_id"]
    act("set", field="designer", value="Bo")
    assert (scheduled(), of_all(tenant, "designer")) == (
        [("Delete products", 2)],
        ["Bo", "Bo", None],
    )

    client.post(f"/api/jobs/{deletion}/cancel")
    schedule("disable", due := now() + timedelta(seconds=2))
    wait_until(lambda: now() > due)
    run_due_work(tenant)
    assert (scheduled(), [in_shop(tenant, sku, "status") for sku in "ABC"]) == ([], [2, 2, 1])


def test_a_jobs_title_names_the_field_in_the_readers_language(act):
    title = act("set", field="qty", value=1).title

    assert (title, "Quantité" in translate_sentence(title, "fr")) == ("Set Quantity", True)
