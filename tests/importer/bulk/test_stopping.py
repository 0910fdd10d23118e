"""Cancelling, undoing and retrying requests and pipelines that are under way."""

import pytest
from sqlalchemy import event

from skuway.runtime.jobs import control
from skuway.runtime.jobs.records import get_job
from tests.support.bulk_api import item, new_item

PRODUCTS = 1100
HEADER = "sku,name,price,attribute_set_code,product_type,related_skus\n"


@pytest.fixture(params=["direct", "detour", "file"])
def queued(request, make_api):
    """Job 1 creates many products, of which the first links to the last."""
    api = make_api(threshold=0 if request.param == "detour" else PRODUCTS)
    skus = [f"S{number}" for number in range(PRODUCTS)]
    if request.param == "file":
        rows = [f"{sku},{sku},10,Default,simple,{skus[-1] * (sku == 'S0')}\n" for sku in skus]
        api.start({"sofas.csv": HEADER + "".join(rows)})
    else:
        api.send(*map(new_item, skus))
    return api


def at_second_batch(api, act):
    """Act once, just after the job has noted that it is about to commit its second batch."""
    noted = []

    def count(connection, cursor, statement, parameters, *_):
        if statement.startswith("INSERT INTO loaded_rows") and "writing" in parameters:
            noted.append(statement)
            if len(noted) == 2:
                act()

    event.listen(api.tenant.database.engine, "after_cursor_execute", count)


def cancel_halfway(api):
    at_second_batch(api, lambda: control.cancel(api.tenant, 1, "ann"))
    api.beat()
    assert get_job(api.tenant, 1).state == "cancelled"


def counts(api):
    """No product has stock, so each that is created is also counted as not for sale."""
    counted = dict(get_job(api.tenant, 1).counts)
    # The first product is left out for as long as its link waits.
    assert counted.pop("not_for_sale") in (counted["created"], counted["created"] - 1)
    return counted


def test_a_cancelled_job_counts_all_that_is_in_the_shop_and_a_retry_counts_the_rest(queued):
    cancel_halfway(queued)
    assert 0 < len(queued.skus()) < PRODUCTS
    assert counts(queued) == {"created": len(queued.skus())}

    control.retry(queued.tenant, 1)
    queued.beat()

    assert counts(queued) == {"created": PRODUCTS}


def test_what_was_written_but_never_counted_keeps_its_result(queued):
    failures = [ConnectionError("Our database is away.")]

    def fail_first_count(connection, cursor, statement, *_):
        if statement.startswith("UPDATE job SET") and "counts=" in statement and failures:
            raise failures.pop()

    event.listen(queued.tenant.database.engine, "before_cursor_execute", fail_first_count)
    queued.beat()
    assert queued.skus()
    if queued.client.get("/api/pipelines/1").is_success:
        queued.steer(1, "retry")
    queued.beat()

    assert counts(queued) == {"created": PRODUCTS}


def test_an_undone_job_says_so_and_offers_neither_retry_nor_undo(queued):
    cancel_halfway(queued)
    client = queued.client
    assert "/retry" in client.get("/jobs/1").text
    undo_id = client.post("/api/jobs/1/undo").json()["job_id"]
    queued.beat()

    assert client.get("/api/jobs/1").json()["undone_by"] == undo_id
    for page in ("/jobs/1", "/jobs/1/bulk"):
        text = client.get(page, follow_redirects=True).text
        assert ("This job was undone." in text, "/retry" in text) == (True, False)
    assert "/undo" not in client.get("/jobs/1/undo-button").text
    for action in ("retry", "undo"):
        assert "was undone by job" in client.post(f"/api/jobs/1/{action}").json()["message"]
    assert client.post("/api/pipelines/1/retry").status_code in (404, 422)


def test_a_retried_pipeline_leaves_the_fields_that_a_later_job_changed(api):
    api.write(new_item("A"))
    old = api.start({"prices.csv": "sku,price,name\nA,20,Renamed\n"})
    api.steer(old, "cancel")
    api.write(item("A", price=30))

    api.steer(old, "retry")
    api.beat()

    assert (api.value("A", "price"), api.value("A", "name")) == (30, "Renamed")
    assert "price: A job that arrived later" in api.pipeline(old)["steps"][3]["log"]


def test_a_pipeline_whose_every_row_is_refused_fails(api):
    api.start({"sofas.csv": f"{HEADER}A,Sofa,cheap,Default,simple,\n"})
    api.beat(may_fail=True)

    pipeline = api.pipeline(1)
    assert (pipeline["state"], pipeline["counts"]) == ("error", {"refused": 1})
    assert pipeline["reason"].startswith("Every row was refused. For example: sofas.csv, row 2")
