import csv
import io
import json

import pytest
from playwright.sync_api import expect

from skuway.formats.table import open_table
from tests.support.browser import accessibility_faults
from tests.support.hub import sofa
from tests.support.importing import csv_text, read_rows
from tests.support.installations import run_command, run_due_work


def test_a_viewer_downloads_the_filtered_products_of_either_side(site, make_client):
    site.send(sofa("A", price=10), sofa("B", price=200))
    client = make_client(site.tenant, "viewer")

    for side in ("hub", "shop"):
        query = {"from": side, "format": "jsonl", "filter": "price>=100"}
        reply = client.get("/api/export", params=query)
        assert (json.loads(reply.text)["sku"], json.loads(reply.text)["family"]) == (
            "B",
            "Furniture",
        )
        assert reply.headers["content-disposition"].endswith(f"{side}-products.jsonl")
    assert client.get("/api/export?from=shop&filter=publication=live").status_code == 422


def test_the_hubs_export_uploaded_again_changes_nothing(site, make_client):
    site.send(sofa("A", {"color": "Red", "description": "=1+1"}))
    client = make_client(site.tenant, "editor")
    file = ("all.xlsx", client.get("/api/export?format=xlsx").content)

    job_id = client.post("/api/dry-runs", files={"file": file}).json()["job_id"]
    run_due_work(site.tenant)
    job_id = client.post(f"/api/dry-runs/{job_id}/start").json()["job_id"]
    run_due_work(site.tenant)

    assert client.get(f"/api/jobs/{job_id}").json()["counts"] == {"unchanged": 1}


def test_the_page_counts_the_grids_selection_and_downloads_it(open_page, site):
    site.send(sofa("A", price=10), sofa("B", price=200))
    page = open_page(site.tenant, "viewer", worker=False)
    page.goto("/export?filter=price>=100&sort=name")
    expect(page.get_by_role("heading", name="1 product to export")).to_be_visible()
    assert accessibility_faults(page) == []

    with page.expect_download() as download:
        page.get_by_role("link", name="Download as Excel (XLSX)").click()
    assert [row.cells[0] for row in open_table(download.value.path()).rows()] == ["B"]

    page.get_by_label("Add a filter").fill("colour=Red")
    page.keyboard.press("Enter")
    expect(page.get_by_text('There is no field "colour"')).to_be_visible()


def upload(site, client, rows):
    file = ("edited.csv", csv_text(*rows).encode())
    job_id = client.post("/api/dry-runs", files={"file": file}).json()["job_id"]
    run_due_work(site.tenant)
    client.post(f"/api/dry-runs/{job_id}/start")
    run_due_work(site.tenant)


def exported_rows(client, **query):
    reply = client.get("/api/export", params=query)
    return list(csv.DictReader(io.StringIO(reply.content.decode("utf-8-sig"))))


def test_an_edited_export_changes_only_the_edited_cells(site, make_client):
    site.send(sofa("A", {"designer": "Bo"}, categories=[3, 7]))
    client = make_client(site.tenant)
    (row,) = exported_rows(client)
    site.edit("A", price=120)

    upload(site, client, [row | {"name": "Alba", "designer": "", "qty": "4"}])

    assert [site.value(code) for code in ("name", "price", "designer")] == ["Alba", 120, None]
    assert site.in_shop().change.stock["qty"] == 4


@pytest.mark.parametrize("side", ["hub", "shop"])
def test_chosen_columns_have_room_for_a_translation_that_comes_back(site, make_client, side):
    site.send(sofa("A"), sofa("B"))
    client = make_client(site.tenant)
    query = {"from": side, "columns": "name@de,description,publication", "except": "B"}

    default, german = exported_rows(client, **query)

    assert list(default)[4:] == ["name", "description", "skuway_export"]
    assert (default["name"], german["store_view_code"], german["name"]) == ("Sofa A", "de", "")
    upload(site, client, [default, german | {"name": "Couch"}])
    assert [site.value("name", store=store) for store in ("admin", "de")] == ["Sofa A", "Couch"]
    assert client.get("/api/export?columns=colour").json()["code"] == "unknown_field"


def test_the_command_exports_what_is_still_to_translate(site, tmp_path):
    site.send(sofa("A"), sofa("B"))
    site.edit("A", store="de", name="Couch")
    file = tmp_path / "german.csv"

    run_command(site.installation, "export", file, "--column", "name@de", "--filter", "name@de=")

    rows = [(row["sku"], row["store_view_code"], row["name"]) for row in read_rows(file)]
    assert rows == [("B", "", "Sofa B"), ("B", "de", "")]
