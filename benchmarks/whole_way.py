"""Time a supplier file's way to its receipts, beside `skuway import`."""

import argparse
import csv
import json
import shlex
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

import skuway.job_modules  # noqa: F401
from benchmarks.catalog import ShopDatabase, make_catalog, shop_database
from benchmarks.importer import import_file
from benchmarks.measure import (
    PROCESSOR_HEADER,
    SKUWAY,
    Measured,
    median_seconds,
    print_table,
    processor_cells,
    run,
)
from skuway.hub.intake.job import submit
from skuway.hub.intake.sources import MAGENTO_FORM
from skuway.magento.database.shop import open_shop
from skuway.magento.structure.writing import create_categories
from skuway.runtime.storage.installation import Installation

LOGIDAV = "exchange/meduse/connectors/logidav/new-product"
IMPORT = "skuway import alone"
WAYS = {
    "Logidav, one heartbeat": (False, 1),
    "A CSV, one heartbeat": (True, 1),
    "Logidav, two heartbeats at once": (False, 2),
}
"""Whether the file is a CSV, and the number of processes."""


def write_logidav(catalog: Path, target: Path) -> None:
    """The same products as the CSV, from the bulk request beside it, which has one a line."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with (
        catalog.with_suffix(".json").open(encoding="utf-8") as lines,
        target.open("w", encoding="utf-8") as file,
    ):
        file.write('{"attribute_set_id": 4, "new_product_id": "BENCHMARK", "products": [')
        items = (json.loads(line.rstrip(",\n")) for line in lines if line.startswith("{"))
        for number, item in enumerate(items):
            file.write((",\n" if number else "\n") + json.dumps(_logidav_product(item["product"])))
        file.write("\n]}\n")


def _logidav_product(product: dict[str, Any]) -> dict[str, Any]:
    extension = product["extension_attributes"]
    return {key: product[key] for key in ("sku", "name", "price", "weight", "visibility")} | {
        "categories": extension["category_links"],
        "websiteIds": extension["website_ids"],
        "store_id": 0,
        "stock": extension["stock_item"],
        "customAttributes": product["custom_attributes"],
        "productLinks": [],
        "images": [],
    }


def reset_shop(shop: ShopDatabase, catalog: Path) -> None:
    """A new shop with the catalog's categories, since Logidav names them by id."""
    shop.reset()
    paths = {2: ("Default Category",)}
    with open_shop(shop.url) as opened:
        for body in json.loads(catalog.with_name("categories.json").read_bytes()):
            path = (*paths[body["category"]["parent_id"]], body["category"]["name"])
            paths[create_categories(opened, [path])[0]] = path


def install(shop: ShopDatabase, catalog: Path, folder: Path, *, is_csv: bool = False) -> None:
    """An installation that has run once, with the file uploaded or in Logidav's pending."""
    reset_shop(shop, catalog)
    (folder / "skuway.toml").write_text(f'[shop]\ndatabase = "{shop.url}"\n')
    run([SKUWAY, "heartbeat"], folder)
    if not is_csv:
        write_logidav(catalog, folder / LOGIDAV / "pending/catalog.json")
        return

    with Installation.open(folder / "skuway.toml") as installation, catalog.open("rb") as file:
        tenant = installation.tenant()
        submit(tenant, MAGENTO_FORM, tenant.files.put(file), catalog.name, "benchmark")


def check_receipts(shop: ShopDatabase, folder: Path, count: int, updates: int = 0) -> None:
    receipts = []
    for path in (folder / LOGIDAV / "finished").iterdir():
        with path.open(encoding="utf-8", newline="") as file:
            receipts += [
                [row["sku"], row["magento_id"]] for row in csv.DictReader(file) if row["url"]
            ]

    in_shop = shop.rows("SELECT sku, entity_id FROM catalog_product_entity")
    if len(receipts) != count + updates or set(map(tuple, receipts)) != set(map(tuple, in_shop)):
        sys.exit(f"{len(receipts)} receipts with a URL do not match the shop's {count} products.")


def measure(
    shop: ShopDatabase, catalog: Path, count: int, rounds: int
) -> dict[str, list[Measured]]:
    runs: dict[str, list[Measured]] = defaultdict(list)
    for _ in range(rounds):
        for title, (is_csv, processes) in WAYS.items():
            with tempfile.TemporaryDirectory() as name:
                install(shop, catalog, folder := Path(name), is_csv=is_csv)
                heartbeats = f"{shlex.quote(SKUWAY)} heartbeat & " * processes
                runs[title].append(run(["sh", "-c", f"{heartbeats}wait"], folder))
                check_receipts(shop, folder, count)

        reset_shop(shop, catalog)
        runs[IMPORT].append(import_file(shop, f"{SKUWAY} import {{file}} --shop {{url}}", catalog))
    return runs


def report(runs: dict[str, list[Measured]], title: str, count: int) -> None:
    rows = [
        [
            way,
            seconds := median_seconds(measured),
            count / seconds,
            max(one.megabytes for one in measured),
            seconds / median_seconds(runs[IMPORT]),
            *processor_cells(measured),
        ]
        for way, measured in runs.items()
    ]
    header = ["Way", "Seconds", "Products a second", "Peak MB", "Of the import's time"]
    print_table(title, [*header, *PROCESSOR_HEADER], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, nargs="+", default=[10_000])
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder, shop_database() as shop:
        for count in options.count:
            catalog = make_catalog(Path(folder), count)
            title = f"{count:,} new products; each figure is a whole process"
            report(measure(shop, catalog, count, options.runs), title, count)


if __name__ == "__main__":
    main()
