import json
import re

import pytest

from tests.support.bulk_api import new_item

TOPIC = "async.magento.catalog.api.productrepositoryinterface.save.post"
BAD = new_item("B", attribute_set_id=999)


@pytest.fixture
def uuid(api):
    uuid = api.send(new_item("A"), BAD)
    api.beat()
    return uuid


def test_the_status_has_magentos_keys(api):
    uuid = api.send(new_item("A"))

    body = api.client.get(f"/rest/all/V1/bulk/{uuid}/status").json()

    assert re.fullmatch(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d", body.pop("start_time"))
    assert body == {
        "operations_list": [{"id": 0, "status": 4, "result_message": None, "error_code": None}],
        "user_type": 1,
        "bulk_id": uuid,
        "description": f"Topic {TOPIC}",
        "user_id": 1,
        "operation_count": 1,
    }


def test_the_detailed_status_gives_a_saved_products_id_and_a_failed_item_as_sent(api, uuid):
    saved, failed = api.operations(uuid, "detailed-status")

    assert (saved["bulk_uuid"], saved["topic_name"], saved["serialized_data"]) == (
        uuid,
        TOPIC,
        None,
    )
    assert json.loads(saved["result_serialized_data"]) == {"id": 1, "sku": "A"}
    assert json.loads(json.loads(failed["serialized_data"])["meta_information"]) == BAD
    assert (failed["error_code"], failed["result_serialized_data"]) == (0, None)


def test_operations_are_counted_by_status(api, uuid):
    counts = [
        api.client.get(f"/rest/V1/bulk/{uuid}/operation-status/{n}").json() for n in (1, 3, 4)
    ]

    assert counts == [1, 1, 0]


def test_an_unknown_request_is_answered_as_magento_does(api):
    reply = api.client.get("/rest/V1/bulk/nope/status")

    assert reply.status_code == 404
    assert reply.json() == {
        "message": "Bulk uuid %bulkUuid not exist",
        "parameters": {"bulkUuid": "nope"},
    }
    assert api.client.get("/rest/V1/bulk/nope/operation-status/4").json() == 0


def search(api, *filters, **others):
    parameters = {f"searchCriteria[{key}]": value for key, value in others.items()}
    for number, one in enumerate(filters):
        for key, value in zip(("field", "value", "conditionType"), one, strict=False):
            parameters[f"searchCriteria[filterGroups][{number}][filters][0][{key}]"] = value
    return api.client.get("/rest/V1/bulk", params=parameters)


def test_the_search_filters_and_pages_operations_of_all_requests(make_api, each_database):
    api = make_api(database=each_database)
    first, second = api.send(new_item("A"), BAD), api.send(BAD)
    api.beat()

    def found(*filters, **others):
        body = search(api, *filters, **others).json()
        return body["total_count"], [(one["bulk_uuid"], one["id"]) for one in body["items"]]

    assert found(("status", "3")) == (2, [(first, 1), (second, 0)])
    assert found(("status", "1,2", "nin"), ("bulk_uuid", second)) == (1, [(second, 0)])
    assert found(("topic_name", "%.SAVE.%", "like"), pageSize=2, current_page=2) == (
        3,
        [(second, 0)],
    )

    started = search(api, pageSize=1).json()["items"][0]["extension_attributes"]["start_time"]
    assert (first, 0) in found(("start_time", started, "to"))[1]
    assert (first, 0) not in found(("start_time", started, "gt"))[1]


def test_the_search_sorts_and_repeats_its_criteria(api, uuid):
    query = "searchCriteria[sortOrders][0][field]=id&searchCriteria[page_size]=1"

    body = api.client.get(f"/rest/V1/bulk?{query}").json()

    assert [one["id"] for one in body["items"]] == [1]
    assert body["search_criteria"] == {
        "filter_groups": [],
        "sort_orders": [{"field": "id", "direction": None}],
        "page_size": 1,
    }


@pytest.mark.parametrize(
    "wanted", [("nope", "1"), ("status", "x"), ("status", "1", "finset"), ("start_time", "soon")]
)
def test_a_search_that_makes_no_sense_is_a_bad_request(api, wanted):
    assert search(api, wanted).status_code == 400


@pytest.mark.parametrize(
    "query",
    [
        "",
        "searchCriteria[pageSize]=-1",
        "searchCriteria[a]=1&searchCriteria[a][b]=2",
        "searchCriteria[0]=1",
    ],
)
def test_criteria_that_cannot_be_read_are_a_bad_request(api, query):
    assert api.client.get(f"/rest/V1/bulk?{query}").status_code == 400
