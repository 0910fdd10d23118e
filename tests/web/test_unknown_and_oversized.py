import json
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest

from skuway.product import limits
from skuway.web.server import serving
from tests.support.hub import sofa


def test_an_export_holds_only_the_skus_that_are_named(make_site, make_client):
    site = make_site()
    site.send(sofa("A"), sofa("B"), sofa("C"))
    client = make_client(site.tenant)

    for side in ("hub", "shop"):
        lines = client.get(f"/api/export?sku=A&sku=c&format=jsonl&from={side}").text.splitlines()
        assert [json.loads(line)["sku"] for line in lines] == ["A", "C"]


@pytest.mark.parametrize("path", ["/api/export", "/api/products", "/api/jobs", "/api/me"])
def test_an_unknown_parameter_is_an_error(client, path):
    reply = client.get(f"{path}?serach=A")

    assert (reply.status_code, reply.json()["code"]) == (422, "unknown_parameter")
    assert '"serach"' in reply.json()["message"]


@pytest.mark.parametrize(("is_known", "status"), [(True, 413), (False, 401)])
def test_a_client_that_sends_all_before_it_reads_gets_the_refusal(
    installation, client, is_known, status
):
    headers = {"Content-Type": "application/json"}
    if is_known:
        headers["Authorization"] = client.headers["Authorization"]
    body = b" " * (limits.API_BODY_BYTES + limits.MEGABYTE)

    with serving(installation) as address, pytest.raises(HTTPError) as refusal:
        urlopen(Request(f"{address}/api/tokens", body, headers))

    with refusal.value as reply:
        assert (reply.status, "message" in json.load(reply)) == (status, True)
