"""Installations that released versions stored, with work left at each place on its way."""

import json
import shutil
from contextlib import ExitStack
from decimal import Decimal
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

from skuway.runtime.jobs.records import list_scans
from skuway.runtime.jobs.scans import SCANS
from skuway.runtime.storage.installation import Installation
from skuway.web.app import create_app
from tests.support.app_clients import PASSWORD
from tests.support.bulk_api import BulkApi
from tests.support.hub import Site
from tests.support.installations import postgresql_database, run_command

ARCHIVES = sorted(Path(__file__).parent.glob("installation-*.zip"))

# Texts for people that today's version words differently. The stored facts are the same.
REWORDED = {'"field": "status", "after": "Yes"': '"field": "status", "after": "Enabled"'}

PRICES_AT_THE_END = {
    "LIVE": 110,
    "UNANSWERED": 100,
    "EXPORTED": 100,
    "HELD": 0,
    "QUEUED": 100,
    "PENDING": 100,
    "UNMAPPED": 100,
    "EDITED": 120,
    "REPRICED": 150,
    "UNDONE": 100,
    "SUPPLIED": Decimal("130.50"),
    "PIPED": 40,
    "BULK-UNDONE": 10,
    "BULK-SMALL": 20,
    **{f"BULK-LARGE-{number}": 30 for number in range(3)},
}


@pytest.fixture(params=ARCHIVES, ids=lambda archive: archive.stem)
def folder(request, tmp_path):
    shutil.unpack_archive(request.param, tmp_path)
    return tmp_path


@pytest.fixture
def stored(folder):
    text = (folder / "stored.json").read_text()
    for then, today in REWORDED.items():
        text = text.replace(then, today)
    return json.loads(text)


@pytest.fixture(params=["as stored", "moved to PostgreSQL"])
def installation(request, folder):
    settings = folder / "skuway.toml"
    with ExitStack() as stack:
        installation = stack.enter_context(Installation.open(settings))
        if request.param != "as stored":
            url = stack.enter_context(postgresql_database())
            assert run_command(installation, "move-database", url).exit_code == 0
            settings.write_text(f'database = "{url}"\n{settings.read_text()}')
            installation = stack.enter_context(Installation.open(settings))
        yield installation


@pytest.fixture
def client(installation, stored):
    headers = {"Authorization": f"Bearer {stored['token']}"}
    return TestClient(create_app(installation), headers=headers, follow_redirects=False)


def as_far_as(known, answer):
    """The answer without the members that later versions have added."""
    if isinstance(known, dict) and isinstance(answer, dict):
        return {key: as_far_as(known[key], answer[key]) for key in answer if key in known}
    if isinstance(known, list) and isinstance(answer, list) and len(known) == len(answer):
        return [as_far_as(*pair) for pair in zip(known, answer, strict=True)]
    return answer


def test_it_opens_with_all_that_it_held(client, stored):
    answers = {path: client.get(path).json() for path in stored["answers"]}

    assert as_far_as(stored["answers"], answers) == stored["answers"]
    login = client.post("/login", data={"username": "admin", "password": PASSWORD})
    assert login.status_code == 303


def test_it_lists_no_scan_that_will_never_run_again(installation):
    assert {scan.name for scan in list_scans(installation.tenant())} <= SCANS.keys()


def test_its_unfinished_work_reaches_the_shop(installation, client, stored):
    site = Site(installation)
    site.beat()

    jobs = client.get("/api/jobs").json()
    [held] = [job["id"] for job in jobs if job["state"] == "held"]
    [dry_run] = [job["id"] for job in jobs if job["kind"] == "dry_run"]
    client.post(f"/api/jobs/{held}/approve").raise_for_status()
    client.post(f"/api/dry-runs/{dry_run}/start").raise_for_status()
    run_command(installation, "mapping", "set", "option", "Mauve", "Blue", "--attribute", "color")
    site.beat()

    bulk = BulkApi(site.tenant, client)
    assert {sku: site.value("price", sku) for sku in bulk.skus()} == PRICES_AT_THE_END
    assert [bulk.statuses(uuid) for uuid in stored["bulk_requests"]] == [[1], [1, 1, 1]]
    assert {job["state"] for job in client.get("/api/jobs").json()} == {"finished"}
    products = client.get("/api/products").json()["products"]
    assert {product["publication"] for product in products} == {"live"}
    assert site.stranded() == []
