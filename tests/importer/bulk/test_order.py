"""Operations on one SKU apply in the order sent, whatever happens to a pipeline."""

from itertools import count

import pytest
from sqlalchemy import event

from skuway.importer.bulk import consumer
from skuway.importer.pipeline_control import control_pipeline
from tests.support.bulk_api import item, new_item

PATIENT = "pipelines.wait_seconds = 3600"


def held_pipeline(api):
    """Send a large request for A and B, and stop when its pipeline is made and has not run."""
    uuid = api.send(new_item("A", price=1), new_item("B", price=1))
    run_pipeline = consumer.run_pipeline

    def pause_first(job, importer):
        api.steer(1, "pause")
        run_pipeline(job, importer)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(consumer, "run_pipeline", pause_first)
        api.attempt(1)
    return uuid


def failed_pipeline(api):
    uuid = held_pipeline(api)
    api.steer(1, "resume")
    with api.shop_away():
        api.beat(may_fail=True)
    return uuid


def test_requests_apply_in_the_order_sent_across_both_ways(make_api):
    api = make_api(threshold=1)
    api.send(new_item("A", price=1), new_item("B", price=1))
    api.send(item("A", price=2))
    api.send(item("A", price=3), item("B", price=3))
    api.send(item("B", price=4))
    api.beat()

    assert (api.value("A", "price"), api.value("B", "price")) == (3, 4)


def test_a_paused_pipeline_holds_back_its_skus_and_no_others(make_api, each_database):
    api = make_api(threshold=1, database=each_database)
    paused = held_pipeline(api)
    sharing = api.send(new_item("a", price=2), new_item("C", price=2))
    behind_that = api.send(item("C", price=3))
    free = api.send(new_item("D"))
    api.beat()

    assert [api.statuses(one) for one in (paused, sharing, behind_that, free)] == [
        [4, 4],
        [4, 4],
        [4],
        [1],
    ]
    assert api.request(sharing)["reason"] == "Job 1 has an earlier change to the SKU a."

    api.steer(1, "resume")
    api.beat()
    assert [api.value(sku, "price") for sku in "ABC"] == [2, 1, 3]


def test_cancelling_a_pipeline_closes_its_items_and_frees_its_skus(make_api):
    api = make_api(threshold=1)
    cancelled = held_pipeline(api)
    later = api.send(new_item("A", price=2))
    api.beat()

    assert api.steer(1, "cancel")["state"] == "canceled"
    assert api.statuses(cancelled) == [2, 2]
    assert api.messages(cancelled)[0].startswith("Cancelled by editor.")

    api.beat()
    assert api.statuses(later) == [1]
    assert api.skus() == ["A"]


def test_a_pipeline_left_paused_expires_and_frees_its_skus(make_api):
    api = make_api("pipelines.expire_after_hours = 1e-12", threshold=1)
    expired = held_pipeline(api)
    later = api.send(new_item("A", price=2))
    api.beat(may_fail=True)

    assert api.pipeline(1)["state"] == "expired"
    assert (api.statuses(expired), api.statuses(later)) == ([2, 2], [1])


def test_work_does_not_expire_for_having_stood_in_the_queue(make_api):
    settings = "pipelines.expire_after_hours = 1e-12\nbulk.expire_after_hours = 1e-12"
    api = make_api(settings, threshold=1)

    assert api.write(new_item("A")) + api.write(new_item("B"), new_item("C")) == [1, 1, 1]


def test_a_pipeline_that_waits_out_an_outage_keeps_its_place(make_api):
    api = make_api(PATIENT, threshold=1)
    first = failed_pipeline(api)
    later = api.send(new_item("C"))
    api.beat()
    assert (api.statuses(first), api.statuses(later)) == ([4, 4], [4])

    api.steer(1, "retry")
    api.beat()
    assert (api.statuses(first), api.statuses(later)) == ([1, 1], [1])


@pytest.mark.parametrize("retry", ["/api/pipelines/1/retry", "/api/jobs/1/retry"])
def test_a_retry_never_writes_over_a_later_request(make_api, each_database, retry):
    api = make_api("pipelines.attempts = 1", threshold=1, database=each_database)
    failed = failed_pipeline(api)
    assert api.statuses(failed) == [2, 2]
    api.write(new_item("A", price=2))

    assert api.client.post(retry).is_success
    api.beat()

    assert api.statuses(failed) == [3, 1]
    assert "A later request changed this SKU" in api.messages(failed)[0]
    assert (api.value("A", "price"), api.value("B", "price")) == (2, 1)
    assert api.pipeline(1)["state"] == "success"


def test_a_retry_goes_before_a_later_request_that_has_not_run(make_api):
    api = make_api("pipelines.attempts = 1", threshold=1)
    failed = failed_pipeline(api)
    api.send(item("A", price=2))

    api.steer(1, "retry")
    assert api.statuses(failed) == [4, 4]
    api.beat()

    assert api.statuses(failed) == [1, 1]
    assert api.value("A", "price") == 2


def test_a_retry_never_races_an_item_that_magento_still_has(make_forwarding_api, magento):
    api = make_forwarding_api("pipelines.attempts = 1", threshold=1)
    failed = failed_pipeline(api)
    magento.consumer_runs = False
    api.send(new_item("A", price=2))
    api.attempt(2)

    api.steer(1, "retry")
    api.attempt(1)

    assert api.statuses(failed) == [3, 1]


def test_a_pause_stops_a_running_import_at_its_next_write(make_api):
    api = make_api(threshold=0)
    uuid = api.send(*(new_item(f"P{number}") for number in range(600)))
    batches = count(1)

    def pause_at_the_second_batch(connection, cursor, statement, parameters, *_):
        is_batch = statement.startswith("INSERT INTO loaded_rows") and "writing" in parameters
        if is_batch and next(batches) == 2:
            control_pipeline(api.tenant, 1, "pause", "ann")

    event.listen(api.tenant.database.engine, "after_cursor_execute", pause_at_the_second_batch)
    api.beat()
    assert api.statuses(uuid).count(1) == len(api.skus()) == 500

    api.steer(1, "resume")
    api.beat()
    assert api.pipeline(1)["counts"] == {"created": 600, "not_for_sale": 600}


def test_a_request_waits_for_a_shop_that_is_away(either_way):
    with either_way.shop_away():
        uuid = either_way.send(new_item("A"), path="/rest/fr/async/bulk/V1/products")
        either_way.beat()
        assert either_way.statuses(uuid) == [4]
        assert either_way.request(uuid)["state"] == "waiting"

    either_way.beat()
    assert either_way.statuses(uuid) == [1]


@pytest.mark.parametrize("threshold", [0, 500])
def test_a_request_does_not_wait_for_the_shop_for_ever(make_api, threshold):
    api = make_api("bulk.expire_after_hours = 1e-12", threshold=threshold)
    with api.shop_away():
        uuid = api.send(new_item("A"))
        api.beat(may_fail=True)

    assert api.statuses(uuid) == [2]
