from tests.support.drift import in_the_shop
from tests.support.loading import change, product


def test_pull_look_and_take_theirs(site, make_client):
    client = make_client(site.tenant)

    def done(path, **body):
        reply = client.post(path, json=body or None)
        assert reply.status_code == 202
        site.beat()
        return client.get(f"/api/jobs/{reply.json()['job_id']}").json()["counts"]

    in_the_shop(site, product("A"))
    assert client.get("/api/drift").json()["checked_at"] is None
    done("/api/pull")
    assert site.product("A").state == "live"

    in_the_shop(site, change("A", price=12))
    assert done("/api/drift/check")["drifted"] == 1
    assert client.get("/api/drift").json()["products"] == [
        {"sku": "A", "kind": "differs", "fields": [{"field": "price", "ours": 10, "theirs": 12}]}
    ]

    assert done("/api/drift/take-theirs", skus=["a"]) == {"updated": 1}
    assert client.get("/api/drift").json()["products"] == []


def test_the_list_is_filtered_and_paged_by_product(drifted, make_client):
    client = make_client(drifted.tenant, "viewer")

    def skus(**query):
        return [one["sku"] for one in client.get("/api/drift", params=query).json()["products"]]

    assert skus(limit=2) == ["BLUE", "KIT"]
    assert skus(limit=2, after="KIT") == ["NEW", "RED"]
    assert skus(kind="missing_in_shop") == ["SERVICE"]
    assert skus(field="name@de") == ["RED"]
    assert "5 products have drifted" in client.get("/").text


def test_settling_everything_must_be_asked_for(client):
    for body in ({}, {"skus": []}, {"sku": ["A"]}):
        assert client.post("/api/drift/publish-ours", json=body).status_code == 422


def test_another_tenant_sees_no_drift(make_site, make_client):
    site = make_site("[tenants.other]")
    site.beat()
    in_the_shop(site, product("A"))
    ours, other = (make_client(site.installation.tenant(name)) for name in ("default", "other"))

    for client in (ours, other):
        client.post("/api/drift/check")
    site.beat()

    assert len(ours.get("/api/drift").json()["products"]) == 1
    assert other.get("/api/drift").json()["products"] == []
