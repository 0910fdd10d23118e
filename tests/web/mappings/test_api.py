from tests.support.hub import sofa

MAUVE = {"kind": "option", "attribute": "color", "value": "Mauve"}


def test_a_waiting_value_is_listed_mapped_and_removed(site, make_client):
    site.send(sofa("A", {"color": "Mauve"}))
    client = make_client(site.tenant, "editor")
    assert [one["products"] for one in client.get("/api/mappings/waiting").json()] == [1]
    assert "1 product waits" in client.get("/").text

    assert client.put("/api/mappings", json=MAUVE | {"target": "Pink"}).status_code == 422
    assert client.put("/api/mappings", json=MAUVE | {"target": "Red"}).json() == {"products": 1}
    assert [one["label"] for one in client.get("/api/mappings").json()] == ["Red"]

    exported = client.get("/api/mappings/export").content
    assert client.delete("/api/mappings", params=MAUVE).status_code == 204
    assert client.get("/api/mappings").json() == []

    imported = client.post("/api/mappings/import", files={"file": ("mappings.csv", exported)})
    assert imported.json() == {"mapped": 1, "problems": []}


def test_another_tenant_sees_no_waiting_value(make_site, make_client):
    site = make_site("[tenants.other]")
    site.send(sofa("A", {"color": "Mauve"}))

    other = make_client(site.installation.tenant("other"), "editor")

    assert other.get("/api/mappings/waiting").json() == []
    assert other.put("/api/mappings", json=MAUVE | {"target": "Red"}).json() == {"products": 0}
