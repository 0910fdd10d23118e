"""A worker that stops between any two effects leaves work that the next one finishes."""

from itertools import count

import pytest
from sqlalchemy import event

from skuway.runtime.jobs.job import Interrupted
from tests.support.bulk_api import PRODUCTS, item, new_item


def attempt_dying_at(api, job_id, number):
    """From its `number`th check of the fencing token on, the job can commit nothing."""
    checks, died = count(1), []

    def check(connection, statement, *_):
        columns = getattr(statement, "selected_columns", {})
        if columns.keys() == ["ending", "checkpoint", "counts"] and next(checks) >= number:
            died.append(number)
            raise Interrupted

    engine = api.tenant.database.engine
    event.listen(engine, "before_execute", check)
    api.attempt(job_id)
    event.remove(engine, "before_execute", check)
    return bool(died)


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
        stopped = attempt_dying_at(api, job_id, number)
        if 1 in api.statuses(uuid):
            assert sku in api.skus()

        job = api.attempt(job_id)

        assert (job.state, api.statuses(uuid)) == ("finished", [1, 3, 1]), number
        job.counts.pop("not_for_sale", None)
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
        stopped = attempt_dying_at(api, api.request(uuid)["job_id"], number)
        api.attempt(api.request(uuid)["job_id"])

        assert (api.statuses(uuid), api.skus()) == ([1], [])
        if not stopped:
            break
