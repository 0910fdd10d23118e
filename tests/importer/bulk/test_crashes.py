"""A worker that stops between any two effects leaves work that the next one finishes."""

from contextlib import contextmanager
from itertools import count

import pytest

from skuway.runtime.jobs.job import Interrupted, Job
from tests.support.bulk_api import PRODUCTS, item, new_item


@contextmanager
def stopping_at(number):
    """Stop the worker when it asks for the `number`th time whether it may commit or act."""
    calls, stopped = count(1), []
    owned_row = Job._owned_row

    def failing(job, connection, **options):
        if next(calls) >= number:
            stopped.append(number)
            raise Interrupted
        return owned_row(job, connection, **options)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Job, "_owned_row", failing)
        yield stopped


@pytest.fixture(params=["direct", "pipeline", "forwarded"])
def api(request, make_api, make_forwarding_api):
    if request.param == "forwarded":
        return make_forwarding_api()
    return make_api(threshold=500 if request.param == "direct" else 0)


def test_every_item_ends_true_and_is_counted_once_wherever_the_worker_stops(api):
    for number in count(1):
        sku = f"P{number}"
        uuid = api.send(
            new_item(sku, price=1), new_item("BAD", attribute_set_id=999), item(sku, price=2)
        )
        job_id = api.request(uuid)["job_id"]
        with stopping_at(number) as stopped:
            api.attempt(job_id)
        if 1 in api.statuses(uuid):
            assert sku in api.skus()

        job = api.attempt(job_id)

        assert (job.state, api.statuses(uuid)) == ("finished", [1, 3, 1]), number
        assert (sum(job.counts.values()), job.counts["refused"], job.done) == (3, 1, 3)
        assert api.value(sku, "price") == 2
        if not stopped:
            break

    assert number > 5
    assert len(api.client.get("/api/pipelines?limit=1000").json()) in (0, number)


def test_a_deletion_that_is_repeated_after_a_stop_is_complete(make_api):
    api = make_api()
    for number in count(1):
        api.write(new_item("A"))
        uuid = api.send({"sku": "A"}, method="DELETE", path=f"{PRODUCTS}/bySku")
        with stopping_at(number) as stopped:
            api.attempt(api.request(uuid)["job_id"])
        api.attempt(api.request(uuid)["job_id"])

        assert (api.statuses(uuid), api.skus()) == ([1], [])
        if not stopped:
            break
