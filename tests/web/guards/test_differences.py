from tests.support.hub import only, sofa


def test_a_held_files_differences_are_shown_to_its_tenant_alone(make_site, make_client):
    site = make_site("[guards.logidav]\nmax_price_cut_percent = 50\n[tenants.other]")
    site.send(sofa("<A>"))
    (job,) = site.send(only("<A>", price=1, name="Renamed")).left
    client = make_client(site.tenant, "viewer")

    assert client.get(f"/api/jobs/{job.id}/differences").json() == [
        {"sku": "<A>", "field": "price", "before": "100", "after": "1", "guard": "guard_price_cut"}
    ]
    assert f"/jobs/{job.id}/differences" in client.get(f"/jobs/{job.id}").text
    assert "&lt;A&gt;" in client.get(f"/jobs/{job.id}/differences").text
    assert "Renamed" in client.get(f"/api/jobs/{job.id}/files/guard-differences.csv").text

    other = make_client(site.installation.tenant("other"), "viewer")
    assert other.get(f"/api/jobs/{job.id}/differences").status_code == 404
