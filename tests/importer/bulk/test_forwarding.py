import json

import pytest

from tests.support.bulk_api import PRODUCTS, item, new_item
from tests.support.stand_in_magento import TOKEN

AT_ONCE = "bulk.expire_after_hours = 1e-12"


@pytest.fixture
def api(make_forwarding_api):
    return make_forwarding_api(threshold=4)


def skus_received(magento):
    return [[one["product"]["sku"] for one in items] for _, _, items in magento.received]


def test_a_small_request_goes_to_magento_and_its_results_are_mirrored(api, magento):
    items = [new_item("A"), new_item("B", attribute_set_id=999)]
    uuid = api.send(*items, path="/rest/fr/async/bulk/V1/pacemaker/products")
    api.beat()

    assert magento.received == [("POST", "/rest/fr/async/bulk/V1/products", items)]
    saved, refused = api.operations(uuid, "detailed-status")
    assert (saved["status"], refused["status"]) == (1, 3)
    assert json.loads(saved["result_serialized_data"]) == {"id": 1, "sku": "A"}
    assert refused["result_message"] == "Invalid product data."


def test_a_large_request_is_not_forwarded(api, magento):
    assert api.write(*(new_item(sku) for sku in "ABCDE")) == [1] * 5
    assert magento.received == []


def test_a_deletion_is_forwarded_with_its_method(api, magento):
    api.write(new_item("A"))

    assert api.write({"sku": "A"}, method="DELETE", path=f"{PRODUCTS}/bySku") == [1]
    assert magento.received[-1] == ("DELETE", f"{PRODUCTS}/bySku", [{"sku": "A"}])


def test_an_item_stays_open_until_magento_has_written_it_and_later_requests_wait(api, magento):
    magento.consumer_runs = False
    forwarded = api.send(new_item("A", price=1), new_item("B"))
    large = api.send(*(new_item(sku, price=2) for sku in "ACDEF"))

    assert "async.operations.all" in api.attempt(1).reason
    magento.consume(1)
    api.attempt(1)
    assert api.statuses(forwarded) == [1, 4]
    assert api.attempt(2).state == "queued"

    magento.consumer_runs = True
    api.beat()
    assert (api.statuses(forwarded), api.statuses(large)) == ([1, 1], [1] * 5)
    assert api.value("A", "price") == 2


def test_magento_never_holds_two_items_for_one_sku_at_once(api, magento):
    api.write(new_item("A"), new_item("B"), item("a", price=2), new_item("C"))

    assert skus_received(magento) == [["A", "B"], ["a", "C"]]


def test_the_item_for_which_magento_refuses_a_request_fails_alone(api):
    uuid = api.send(new_item("A"), new_item("B"), new_item("C", price="abc"), new_item("D"))
    api.beat()

    assert api.statuses(uuid) == [1, 1, 3, 1]
    assert api.messages(uuid)[2] == 'Error occurred during "price" processing.'


def test_nothing_that_would_crash_magentos_consumer_is_forwarded(api, magento):
    beside = {"sku": "A", **new_item(None)}

    assert api.write(beside, item(None), method="PUT", path=f"{PRODUCTS}/bySku") == [1, 3]
    assert skus_received(magento) == [["A"]]


def test_items_are_sent_again_when_magentos_answer_is_lost(api, magento):
    magento.answers_to_lose = 1
    uuid = api.send(new_item("A"), new_item("B", attribute_set_id=999))

    assert api.attempt(1).state == "waiting"
    api.beat()

    assert api.statuses(uuid) == [1, 3]
    assert "sent twice" in api.messages(uuid)[1]
    assert api.skus() == ["A"]


def test_a_token_that_magento_refuses_is_the_reason_for_waiting_and_is_not_shown(api, magento):
    magento.token = "another"
    uuid = api.send(new_item("A", attribute_set_id=999))

    reason = api.attempt(1).reason
    assert reason == "Magento's API answered 401: The consumer isn't authorized to access products."

    magento.token = TOKEN
    api.beat()
    assert api.messages(uuid) == ["Invalid product data."]


def test_items_that_magento_never_writes_do_not_stay_open(make_forwarding_api, magento):
    api = make_forwarding_api(AT_ONCE)
    magento.consumer_runs = False
    uuid = api.send(new_item("A"))
    api.beat(may_fail=True)

    assert api.statuses(uuid) == [2]
    assert api.messages(uuid)[0].startswith("The request expired. Magento's consumer")


def test_a_retry_mirrors_what_magento_has_written_meanwhile(make_forwarding_api, magento):
    api = make_forwarding_api(AT_ONCE)
    magento.consumer_runs = False
    uuid = api.send(new_item("A"))
    api.beat(may_fail=True)

    magento.consume()
    assert api.client.post("/api/jobs/1/retry").is_success
    api.beat()

    assert api.statuses(uuid) == [1]
    assert len(magento.received) == 1
