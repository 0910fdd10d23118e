"""Skuway as its users meet it: commands, the API and the exchange's folders."""

import csv
import io
import itertools
import json
from functools import cached_property

from typer.testing import CliRunner

from skuway.cli.app import app
from tests.support.hub import LOGIDAV, MENZZO, SHOP_RECEIPTS, logidav_file, read_csv

_MOST_HEARTBEATS = 12


class Deployment:
    """One installation with both halves, or two that share nothing but the exchange."""

    def __init__(self, hub, shop_side, exchange_root, make_client):
        self.hub, self.shop_side = hub, shop_side
        self.is_apart = hub is not shop_side
        self.logidav, self.menzzo = exchange_root / LOGIDAV, exchange_root / MENZZO
        self._root = exchange_root
        self._make_client = make_client
        self._numbers = itertools.count(1)

    @cached_property
    def api(self):
        return self._make_client(self.hub.tenant())

    @cached_property
    def shop_api(self):
        return self._make_client(self.shop_side.tenant())

    def run(self, *arguments, on=None, exits=(0,), **environment):
        """Run a command, on the hub unless told otherwise, and return what it printed."""
        config = (on or self.hub).folder / "skuway.toml"
        result = CliRunner().invoke(
            app,
            list(map(str, arguments)),
            env={"SKUWAY_CONFIG": str(config), **environment},
            catch_exceptions=False,
        )
        assert result.exit_code in exits, result.output
        return result.stdout

    def run_json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options))

    def heartbeat(self, on=None, **environment):
        report = self.run_json("heartbeat", on=on, **environment)
        failures = [job["reason"] for job in report["ended"] if job["state"] == "failed"]
        failures = [one for one in failures if not one.startswith("Every row was refused")]
        failures += report["failed_scans"]
        assert not failures, failures
        return report

    def run_hub_alone(self):
        """Take files in and export them. Nothing is loaded."""
        self.heartbeat(SKUWAY_WORKER__SIDES='["hub"]')

    def settle(self):
        """Do all work. Apart, the hub goes first, before it has heard the shop's latest news."""
        self.heartbeat()
        if self.is_apart:
            for half in itertools.islice(
                itertools.cycle([self.shop_side, self.hub]), _MOST_HEARTBEATS
            ):
                files = self._exchange_files()
                self.heartbeat(half)
                if files == self._exchange_files() or self._is_exchange_empty(half):
                    return
            raise AssertionError("The two halves never come to rest.")

    def drop(self, *products, name=None):
        """Put a Logidav file in `pending`, and return its path."""
        path = self.logidav / "pending" / (name or f"delivery-{next(self._numbers)}.json")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(logidav_file(*products))
        return path

    def deliver(self, *products, name=None):
        """Send a Logidav file all the way, and return its name."""
        path = self.drop(*products, name=name)
        self.settle()
        return path.name

    def write(self, text, suffix=".csv"):
        path = self.hub.folder / f"file-{next(self._numbers)}{suffix}"
        path.write_text(text, encoding="utf-8")
        return path

    def add_supplier(self, name, columns, *options):
        """A supplier whose spreadsheets have these of Magento's columns."""
        mapped = [f"--column={column}={column}" for column in columns.split(",")]
        self.run("supplier", "save", name, *mapped, *options)

    def supply(self, name, text):
        self.run("supplier", "upload", name, self.write(text), exits=(0, 1))

    def dry_run(self, content, name="products.csv"):
        """Upload a file, and return the id of its finished dry run."""
        job_id = self.post("/api/dry-runs", files={"file": (name, content)})["job_id"]
        self.heartbeat()
        return job_id

    def upload(self, content, name="products.csv"):
        """Upload a file and start it. Return the id of its job, which has not run yet."""
        return self.post(f"/api/dry-runs/{self.dry_run(content, name)}/start")["job_id"]

    def import_directly(self, text, *options):
        path = self.write(text)
        options = ("--refused", path.with_suffix(""), *options)
        return self.run_json("import", path, *options, on=self.shop_side, exits=(0, 1))

    def save_cells(self, sku, **values):
        """Queue a save of the grid, and return its job's id."""
        body = {"products": [{"sku": sku, "values": values}]}
        return self.post("/api/bulk-update-products-excel", json=body)["job_id"]

    def patch(self, sku, **body):
        """Save the product's page."""
        return _answer(self.api.patch(f"/api/products/{sku}", json=body))

    def bulk_action(self, operation, skus, **body):
        body = {"operation": operation, "skus": skus, **body}
        return self.post("/api/bulk-actions", json=body)["job_id"]

    def send_bulk(self, *products):
        """Call Magento's Bulk API, which the shop side answers."""
        body = [{"product": product} for product in products]
        _answer(self.shop_api.post("/rest/all/async/bulk/V1/products", json=body))

    def undo(self, job_id):
        """Take a job back all the way, and return the id of the undo."""
        undo_id = self.post(f"/api/jobs/{job_id}/undo")["job_id"]
        self.settle()
        return undo_id

    def restore_version(self, sku, version, **body):
        return self.api.post(f"/api/product-history/{sku}", json={"version": version, **body})

    def get(self, path, **query):
        return _answer(self.api.get(path, params=query))

    def post(self, path, **options):
        return _answer(self.api.post(path, **options))

    def product(self, sku, **query):
        return self.get(f"/api/products/{sku}", **query)

    def publications(self):
        products = self.get("/api/products", limit=1000)["products"]
        return {product["sku"]: product["publication"] for product in products}

    def history(self, sku):
        return self.get(f"/api/product-history/{sku}")["versions"]

    def job_of(self, file_name):
        [job, *_] = self.get("/api/jobs", search=file_name)
        return job["id"]

    def problems(self, job_id):
        return self.get(f"/api/jobs/{job_id}/problems", limit=1000)

    def job_file(self, job_id, name):
        reply = self.api.get(f"/api/jobs/{job_id}/files/{name}")
        return list(csv.DictReader(io.StringIO(reply.content.decode("utf-8-sig"))))

    def suggestions(self):
        return self.run_json("suggestion", "list")["values"]

    def held_values(self):
        return self.run_json("held", "list")["values"]

    def drift(self):
        """By SKU, the fields that differ, or the kind of drift where the product is missing."""
        return {
            product["sku"]: sorted(one["field"] for one in product["fields"]) or product["kind"]
            for product in self.run_json("drift")["products"]
        }

    def receipts(self):
        paths = sorted(self.logidav.glob(SHOP_RECEIPTS), key=lambda path: path.stat().st_mtime_ns)
        return [row for path in paths for row in read_csv(path)]

    def exports(self, stage="pending"):
        return sorted(self.menzzo.glob(f"{stage}/*.jsonl"))

    def _exchange_files(self):
        return {path: path.stat().st_mtime_ns for path in self._root.rglob("*") if path.is_file()}

    def _is_exchange_empty(self, last_half):
        """The hub has had the last word, and left the shop side nothing to load."""
        return last_half is self.hub and not self.exports()


def _answer(reply):
    assert reply.is_success, (reply.status_code, reply.text)
    return reply.json()
