"""Magento's clients, unchanged, against a running server and worker."""

from dataclasses import asdict
from decimal import Decimal

import pytest

from tests.support.app_clients import token_for
from tests.support.installations import wait_until


@pytest.fixture
def api(make_api, mariadb_url):
    return make_api(f'shop.database = "{mariadb_url}"')


@pytest.fixture
def url(api, serve):
    return serve(api.tenant.installation)


def products(count):
    """The eighth has an attribute set that the shop lacks."""
    return [
        {
            "sku": f"{count}-{number}",
            "name": f"Chair {count} {number}",
            "price": 10,
            "attribute_set_id": 999 if number == 7 else 9,
        }
        for number in range(count)
    ]


def failures(status):
    return [(one["id"], one["status"]) for one in status["operations_list"] if one["status"] != 1]


def test_pymagento_sends_500_and_501_products_and_hears_of_the_bad_one_in_each(api, url):
    from magento import Magento, make_field_value_query

    with Magento(token=token_for(api.tenant), base_url=url, scope="all") as client:
        uuids = [client.async_update_products(products(n))["bulk_uuid"] for n in (500, 501)]
        wait_until(lambda: client.get_bulk_operation_status_count(uuids[1], 4) == 0)

        assert [failures(client.get_bulk_status(uuid)) for uuid in uuids] == [[(7, 3)]] * 2
        assert len(client.get_bulk_detailed_status(uuids[1])["operations_list"]) == 501
        failed = client.get_bulk_operations(query=make_field_value_query("status", 3))
        assert [one["bulk_uuid"] for one in failed] == uuids

    assert [api.request(uuid)["way"] for uuid in uuids] == ["direct", "pipeline"]
    assert len(api.skus()) == 999


def test_a_client_that_signs_with_oauth_does_the_same(api, url):
    from requests_oauthlib import OAuth1Session

    from skuway.runtime.access.tokens import create_oauth_keys

    keys = asdict(create_oauth_keys(api.tenant, "erp")).values()
    with OAuth1Session(*keys, signature_method="HMAC-SHA256") as client:
        uuids = []
        for count in (500, 501):
            items = [{"product": product} for product in products(count)]
            reply = client.post(f"{url}/rest/async/bulk/V1/pacemaker/products", json=items)
            uuids.append(reply.json()["bulk_uuid"])

        bulk = f"{url}/rest/V1/bulk"
        wait_until(lambda: client.get(f"{bulk}/{uuids[1]}/operation-status/4").json() == 0)
        statuses = [client.get(f"{bulk}/{uuid}/status").json() for uuid in uuids]
        assert list(map(failures, statuses)) == [[(7, 3)]] * 2
        assert (
            client.get(bulk, params={"searchCriteria[pageSize]": 1}).json()["total_count"] == 1001
        )

    assert len(api.skus()) == 999


def test_the_entirius_sdk_posts_prices_under_a_store_code(make_api, serve):
    from magento2_sdk2.dto.product import ProductPrice
    from magento2_sdk2.services.client import Magento2Client
    from magento2_sdk2.services.product import Product

    from tests.support.bulk_api import new_item

    api = make_api()
    api.write(new_item("A", extension_attributes={"website_ids": [1, 2]}))
    url = serve(api.tenant.installation, worker=False)
    service = Product(Magento2Client(f"{url}/rest/", token_for(api.tenant)))

    is_accepted, reply = service.save_products_prices([ProductPrice("A", 12.5)], "de")
    api.beat()

    assert is_accepted
    assert api.statuses(reply["bulk_uuid"]) == [1]
    assert (api.value("A", "price"), api.value("A", "price", "de")) == (10, Decimal("12.5"))
