"""Store an installation with unfinished work, for every later version to open and finish.

`python -m tests.released.store_installation N` writes `installation-N.zip`. Add one whenever a
release changes what is stored, and never remake an old one.
"""

import json
import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from fastapi.testclient import TestClient

import skuway.job_modules  # noqa: F401
from skuway.runtime.jobs.scans import SCANS
from skuway.runtime.storage.installation import Installation
from skuway.web.app import create_app
from tests.support.app_clients import PASSWORD
from tests.support.bulk_api import BulkApi, new_item
from tests.support.hub import Site, logidav_file, only, sofa
from tests.support.installations import run_command

SETTINGS = """
bulk.threshold = 2
guards.logidav.zero_prices = true
retention = { job_days = 36500, history_days = 36500 }
pipelines.expire_after_hours = 876000
"""

READ = (
    "/api/products?columns=name,price,color",
    "/api/products/LIVE",
    "/api/product-history/LIVE",
    "/api/product-trace/LIVE",
    "/api/jobs",
    "/api/bulk-requests",
    "/api/pipelines",
    "/api/pipeline-uploads",
    "/api/mappings",
    "/api/mappings/waiting",
    "/api/suppliers",
    "/api/views",
    "/api/users",
)
"""What these answered is stored too, since a later version must still say all of it."""


def fill(installation):
    def run(*arguments, stdin=None):
        result = run_command(installation, *arguments, stdin=stdin)
        assert result.exit_code == 0, result.output
        return result.stdout.strip()

    def post(path, **body):
        return client.post(path, json=body).raise_for_status().json()

    site = Site(installation)
    run("user", "add", "admin", "--role", "admin", stdin=PASSWORD)
    scopes = [f"--scope={scope}" for scope in ("read", "write", "bulk", "admin")]
    token = run("token", "create", "stored", *scopes)
    client = TestClient(create_app(installation), headers={"Authorization": f"Bearer {token}"})
    bulk = BulkApi(site.tenant, client)

    known = [sofa(sku) for sku in ("LIVE", "EDITED", "REPRICED", "UNDONE", "SUPPLIED", "HELD")]
    site.send(*known, sofa("UNMAPPED", {"color": "Mauve"}), name="first.json")
    site.send(only("LIVE", {"color": "Red"}, price=110), name="second.json")
    run("mapping", "set", "option", "Rouge", "Red", "--attribute", "color")
    run("supplier", "save", "acme", "--column", "Réf=sku", "--column", "Prix=price")
    post("/api/views", name="Cheap", query="filter=price<=100")
    edits = "/api/bulk-update-products-excel"
    mistake = post(edits, products=[{"sku": "UNDONE", "values": {"price": 1}}])["job_id"]
    bulk.write(new_item("BULK-UNDONE"))
    site.beat()
    wrong_bulk = bulk.send(new_item("BULK-UNDONE", price=1))
    site.beat()

    # From here on, each piece of work is left at another place on its way.
    site.put("unanswered.json", logidav_file(sofa("UNANSWERED")))
    site.beat("intake", "export", "receiver")
    site.put("exported.json", logidav_file(sofa("EXPORTED")))
    site.beat("intake", "export")
    site.put("held.json", logidav_file(only("HELD", price=0)))
    site.beat("intake")
    site.put("queued.json", logidav_file(sofa("QUEUED", {"color": "Rouge"})))
    for scan in ("intake", "receiver", "feedback"):
        SCANS[scan].look(site.tenant)
    site.put("pending.json", logidav_file(sofa("PENDING")))

    post(edits, products=[{"sku": "EDITED", "values": {"price": 120}}])
    action = {"operation": "change_by_percent", "field": "price", "value": "50"}
    post("/api/bulk-actions", skus=["REPRICED"], **action)
    post(f"/api/jobs/{mistake}/undo")
    post(f"/api/jobs/{bulk.request(wrong_bulk)['job_id']}/undo")
    sheet = installation.folder / "acme.csv"
    sheet.write_text("Réf;Prix\nSUPPLIED;130,50\n", encoding="utf-8")
    with sheet.open("rb") as file:
        dry_run = client.post("/api/dry-runs", files={"file": file}, data={"source": "acme"})
    dry_run.raise_for_status()
    sheet.unlink()
    post("/api/drift/check")
    bulk.start({"prices.csv": "sku,attribute_set_code,name,price\nPIPED,Furniture,Piped,40\n"})
    requests = [
        bulk.send(new_item("BULK-SMALL", price=20)),
        bulk.send(*(new_item(f"BULK-LARGE-{number}", price=30) for number in range(3))),
    ]

    answers = {path: client.get(path).raise_for_status().json() for path in READ}
    return {"token": token, "bulk_requests": requests, "answers": answers}


def main(number):
    archive = Path(__file__).with_name(f"installation-{number}.zip")
    assert not archive.exists(), "A released installation stays as it is."
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "skuway.toml").write_text(SETTINGS)
        with Installation.open(folder / "skuway.toml") as installation:
            stored = fill(installation)
        (folder / "stored.json").write_text(json.dumps(stored))
        with closing(sqlite3.connect(folder / "skuway.db")) as database:
            database.execute("VACUUM")
        shutil.make_archive(archive.with_suffix(""), "zip", folder)


if __name__ == "__main__":
    main(sys.argv[1])
