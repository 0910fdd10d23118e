"""Time a supplier file's way to its receipts, stage by stage and whole, beside `skuway import`."""

import argparse
import csv
import json
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

from benchmarks.catalog import ShopDatabase, make_catalog, shop_database
from benchmarks.importer import import_file
from benchmarks.measure import SKUWAY, Measured, median_seconds, print_table, run
from skuway.magento.database.shop import open_shop
from skuway.magento.structure.writing import create_categories

LOGIDAV = "exchange/meduse/connectors/logidav/new-product"
STAGES = {"Intake": "intake", "Export": "export", "Receiver": "receiver", "Feedback": "feedback"}
WHOLE, IMPORT = "Whole way, one heartbeat", "skuway import alone"

_ONE_STAGE = """
import sys
import skuway.job_modules
from skuway.runtime.storage.installation import Installation
from skuway.runtime.jobs.heartbeat import run_heartbeat
from skuway.runtime.jobs.scans import SCANS

with Installation.open() as installation:
    report = run_heartbeat(installation, [SCANS[sys.argv[1]]])
sys.exit(not report.ended or any(job.state != "finished" for job in report.ended + report.left))
"""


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


def install(shop: ShopDatabase, catalog: Path, folder: Path) -> None:
    """An installation that has run once, with the supplier's file in pending."""
    reset_shop(shop, catalog)
    (folder / "skuway.toml").write_text(f'[shop]\ndatabase = "{shop.url}"\n')
    run([SKUWAY, "heartbeat"], folder)
    write_logidav(catalog, folder / LOGIDAV / "pending/catalog.json")


def check_receipts(shop: ShopDatabase, folder: Path, count: int) -> None:
    receipts = []
    for path in (folder / LOGIDAV / "finished").iterdir():
        with path.open(encoding="utf-8", newline="") as file:
            receipts += [
                [row["sku"], row["magento_id"]] for row in csv.DictReader(file) if row["url"]
            ]

    in_shop = shop.rows("SELECT sku, entity_id FROM catalog_product_entity")
    if len(receipts) != count or sorted(receipts) != sorted(in_shop):
        sys.exit(f"{len(receipts)} receipts with a URL do not match the shop's {count} products.")


def measure(
    shop: ShopDatabase, catalog: Path, count: int, rounds: int, by_stage: bool
) -> dict[str, list[Measured]]:
    runs: dict[str, list[Measured]] = defaultdict(list)
    ways = [{WHOLE: [SKUWAY, "heartbeat"]}]
    if by_stage:
        stages = {name: [sys.executable, "-c", _ONE_STAGE, scan] for name, scan in STAGES.items()}
        ways.insert(0, stages)

    for _ in range(rounds):
        for commands in ways:
            with tempfile.TemporaryDirectory() as name:
                install(shop, catalog, folder := Path(name))
                for title, command in commands.items():
                    runs[title].append(run(command, folder))
                check_receipts(shop, folder, count)

        if by_stage:
            reset_shop(shop, catalog)
            command = f"{SKUWAY} import {{file}} --shop {{url}}"
            runs[IMPORT].append(import_file(shop, command, catalog))
    return runs


def report(runs: dict[str, list[Measured]], count: int) -> None:
    rows = [
        [
            title,
            seconds := median_seconds(measured),
            count / seconds,
            max(one.megabytes for one in measured),
            seconds / median_seconds(runs[IMPORT]) if IMPORT in runs else "",
        ]
        for title, measured in runs.items()
    ]
    header = ["Stage", "Seconds", "Products a second", "Peak MB", "Of the import's time"]
    print_table(f"{count:,} new products; each figure is a whole process", header, rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--runs", type=int, default=1)
    parser.add_argument("--whole-only", action="store_true", help="skip the stages and the import")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder, shop_database() as shop:
        for count in options.count:
            catalog = make_catalog(Path(folder), count)
            report(measure(shop, catalog, count, options.runs, not options.whole_only), count)


if __name__ == "__main__":
    main()
