import io
import json

import openpyxl
import pytest
from playwright.sync_api import expect

from skuway.hub.catalog.rows import get_product
from tests.support.browser import accessibility_faults
from tests.support.installations import run_due_work

CSV = "sku,name,price\nSOFA-1,Canapé,499\n"
LOGIDAV = {"attribute_set_id": 4, "products": [{"sku": "SOFA-1", "name": "Canapé", "price": 499}]}


def workbook():
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["sku", "name", "price"])
    book.active.append(["SOFA-1", "Canapé", 499])
    book.save(file)
    return file.getvalue()


def dry_run(client, tenant, name, content, **form):
    job_id = client.post("/api/dry-runs", files={"file": (name, content)}, data=form).json()[
        "job_id"
    ]
    run_due_work(tenant, may_fail=True)
    return client.get(f"/api/jobs/{job_id}").json()


def start(client, tenant, job):
    assert client.post(f"/api/dry-runs/{job['id']}/start").status_code == 202
    run_due_work(tenant)


@pytest.mark.parametrize(
    ("name", "content", "form"),
    [
        ("sofas.csv", CSV.encode(), {}),
        ("sofas.csv", CSV.encode("cp1252"), {"encoding": "cp1252"}),
        ("sofas.csv", CSV.encode("utf-16"), {"encoding": "utf-16"}),
        ("sofas.xlsx", workbook(), {}),
        ("sofas.JSON", json.dumps(LOGIDAV).encode(), {}),
        ("request.json", json.dumps([{"product": LOGIDAV["products"][0]}]).encode(), {}),
    ],
    ids=["csv", "cp1252", "utf-16", "xlsx", "logidav", "rest"],
)
def test_a_file_is_written_only_once_its_dry_run_is_started(client, tenant, name, content, form):
    job = dry_run(client, tenant, name, content, **form)

    assert job["counts"] == {"to_create": 1}
    assert get_product(tenant, "SOFA-1") is None

    start(client, tenant, job)

    product = get_product(tenant, "SOFA-1")
    assert (product.state, product.document.values["admin"]["name"]) == ("live", "Canapé")


def test_a_dry_run_gives_each_field_before_and_after_and_each_refusal(client, tenant):
    start(client, tenant, dry_run(client, tenant, "first.csv", CSV))

    job = dry_run(
        client, tenant, "second.csv", "sku,name,price\nSOFA-1,=A1,450\nSOFA-2,Bed,cheap\n"
    )

    assert job["counts"] == {"to_update": 1, "to_refuse": 1}
    assert job["problem_groups"][0]["example"]["origin"] == {"file": "second.csv", "row": 3}
    sheet = client.get(f"/api/jobs/{job['id']}/files/dry-run-differences.csv").text
    assert sheet.splitlines()[1:] == [
        "SOFA-1,updated,name,,Canapé,'=A1",
        "SOFA-1,updated,price,,499,450",
    ]


def test_a_file_that_cannot_be_read_says_why_and_cannot_be_started(client, tenant):
    job = dry_run(client, tenant, "sofas.csv", CSV.encode("cp1252"))

    assert job["state"] == "failed"
    assert "sofas.csv: The file is not utf-8 text." in job["reason"]
    assert client.post(f"/api/dry-runs/{job['id']}/start").status_code == 422


def test_a_files_folders_are_dropped_from_its_name(client, tenant):
    assert dry_run(client, tenant, "../../sofas.csv", CSV)["title"] == "sofas.csv"


def test_an_unknown_source_is_refused_at_once(client):
    reply = client.post("/api/dry-runs", files={"file": ("a.csv", CSV)}, data={"source": "nobody"})

    assert (reply.status_code, reply.json()["code"]) == (422, "unknown_source")


def test_an_editor_uploads_a_file_reads_its_dry_run_and_sees_it_go_live(open_page, tenant):
    page = open_page(tenant)
    page.goto("/upload")
    file = {"name": "sofas.csv", "mimeType": "text/csv", "buffer": CSV.encode()}
    page.get_by_label("Drop a file here").set_input_files(file)
    assert accessibility_faults(page) == []

    page.get_by_role("button", name="See what would change").click()
    expect(page.get_by_role("cell", name="Canapé")).to_be_visible()
    assert accessibility_faults(page) == []

    page.get_by_role("button", name="Start the import").click()
    expect(page.get_by_role("link", name="Not for sale 1")).to_be_visible()
    page.get_by_role("link", name="Overview").click()
    expect(page.get_by_role("link", name="Live in the shop 1")).to_be_visible()
