"""The two ways into the shop: `skuway import`, and a supplier's files through the hub."""

import csv
import itertools
import json
from dataclasses import dataclass, field

from fastapi.testclient import TestClient

from skuway.magento.destination import LoadOptions, open_destination
from skuway.runtime.storage.installation import Installation
from skuway.web.app import create_app
from tests.support.app_clients import token_for
from tests.support.installations import run_command

FILTER = "skuway_check_finish"
FIXED_TAX = "skuway_check_tax"
COLUMNS = (
    *("sku", "store_view_code", "product_type", "attribute_set_code", "product_websites"),
    *("categories", "name", "url_key", "description", "visibility", "product_online"),
    *("price", "special_price", "tier_prices", "qty", "is_in_stock", "allow_backorders"),
    *("inventory_source_items", "configurable_variations", "associated_skus", "bundle_values"),
    *("custom_options", "downloadable_links", "links_purchased_separately", "base_image"),
    *("related_skus", FILTER, FIXED_TAX),
)


@dataclass
class Changes:
    """What the cases want written before the next index run."""

    structure: list = field(default_factory=list)
    """Rows of attribute and category files."""
    direct: list = field(default_factory=list)
    """Changes that no file can express."""
    rows: list = field(default_factory=list)
    deleted: list = field(default_factory=list)
    undoable_rows: list = field(default_factory=list)
    undoable_deleted: list = field(default_factory=list)
    undo: bool = False
    """Undo the jobs that wrote the undoable changes."""
    restored: list = field(default_factory=list)
    """The SKUs to put back to their first version."""


class Skuway:
    """An installation in a folder of its own."""

    def __init__(self, folder, shop_settings):
        folder.mkdir()
        self.folder = folder
        (folder / "skuway.toml").write_text(f"[shop]\n{shop_settings}\n", encoding="utf-8")
        self.installation = Installation.open(folder / "skuway.toml")
        self.tenant = self.installation.tenant()
        self._numbers = itertools.count(1)

    def close(self):
        self.installation.close()

    def run(self, *arguments, may_refuse=False):
        result = run_command(self.installation, *arguments, "--json")
        if result.exit_code > int(may_refuse):
            raise RuntimeError(f"skuway {arguments[0]} failed: {result.output[:3000]}")
        return json.loads(result.stdout)

    def file(self, rows, columns=None):
        path = self.folder / f"file-{next(self._numbers)}.csv"
        with path.open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, columns or list({key: 0 for row in rows for key in row}))
            writer.writeheader()
            writer.writerows(rows)
        return path

    def not_for_sale(self, sku):
        with open_destination(self.tenant.shop) as shop:
            [found] = shop.observer(shop.read_structure())([sku])
        return [str(reason) for reason in found.not_for_sale]


class Writer:
    name = ""

    def __init__(self, skuway):
        self.skuway = skuway
        self.refused = {}
        """The problem that refused each SKU."""
        self._undoable_jobs = []

    def write(self, changes):
        self._write_structure(changes.structure)
        self._write_direct(changes.direct)
        while changes.undo and self._undoable_jobs:
            self.skuway.run("undo", self._undoable_jobs.pop())
        if changes.rows:
            self._write_rows(changes.rows, undoable=False)
        if changes.deleted:
            self._delete(changes.deleted, undoable=False)
        if changes.undoable_rows:
            self._undoable_jobs.append(self._write_rows(changes.undoable_rows, undoable=True))
        if changes.undoable_deleted:
            self._undoable_jobs.append(self._delete(changes.undoable_deleted, undoable=True))

    def _write_structure(self, rows):
        kinds = [[row for row in rows if key in row] for key in ("attribute_code", "path")]
        if files := [self.skuway.file(kind) for kind in kinds if kind]:
            self.skuway.run("import", *files)

    def _write_direct(self, changes):
        if not changes:
            return
        with open_destination(self.skuway.tenant.shop) as shop:
            products = [change for change in changes if hasattr(change, "sku")]
            categories = [change for change in changes if change not in products]
            outcomes = list(shop.load(products, LoadOptions()))
            outcomes += shop.write_structure(categories, LoadOptions())[0] if categories else []
        self.refused |= {one.sku: str(one.problems) for one in outcomes if one.result == "refused"}


class Import(Writer):
    name = "import"

    def _write_rows(self, rows, undoable):
        return self._import(self.skuway.file(rows), undoable)

    def _delete(self, skus, undoable):
        file = self.skuway.file([{"sku": sku} for sku in skus])
        return self._import(file, undoable, "--mode", "delete")

    def _import(self, file, undoable, *options):
        options += ("--keep-undo",) if undoable else ()
        options += ("--refused", self.skuway.folder, "--allow-host", "127.0.0.1")
        receipt = self.skuway.run("import", file, *options, may_refuse=True)
        for outcome in receipt["outcomes"]:
            if outcome["result"] == "refused":
                self.refused[outcome["sku"]] = str(outcome["problems"])
        return receipt["job_id"]


class Hub(Writer):
    name = "hub"

    def __init__(self, skuway):
        super().__init__(skuway)
        self._has_supplier = False
        self._api = TestClient(create_app(skuway.installation))
        self._api.headers["Authorization"] = f"Bearer {token_for(skuway.tenant)}"

    def write(self, changes):
        super().write(changes)
        for sku in changes.restored:
            self._post(f"/api/product-history/{sku}", {"version": 1})
        self.skuway.run("heartbeat", may_refuse=True)

    def _write_structure(self, rows):
        super()._write_structure(rows)
        # The hub follows the shop's sales and structure, as a worker would have by now.
        self.skuway.run("heartbeat", may_refuse=True)

    def _write_rows(self, rows, undoable):
        if not self._has_supplier:
            columns = [f"--column={name}={name}" for name in COLUMNS]
            self.skuway.run("supplier", "save", "check", *columns)
            self._has_supplier = True

        file = self.skuway.file(rows, COLUMNS)
        job = self.skuway.run("supplier", "upload", "check", file, may_refuse=True)
        for problem in job["problems"]:
            if not problem.get("warning"):
                self.refused[problem.get("sku")] = str(problem)
        return job["id"]

    def _delete(self, skus, undoable):
        return self._post("/api/bulk-actions", {"operation": "delete", "skus": skus})["job_id"]

    def _post(self, route, body):
        return self._api.post(route, json=body).raise_for_status().json()
