"""Time `skuway import` against the floor and any peers, in interleaved runs on new shops."""

import argparse
import csv
import shlex
import sys
import tempfile
from collections import defaultdict
from decimal import Decimal
from pathlib import Path

from benchmarks.catalog import ShopDatabase, make_catalog, shop_database
from benchmarks.floor import row_counts, write_floor
from benchmarks.measure import (
    PROCESSOR_HEADER,
    SKUWAY,
    Measured,
    median_seconds,
    print_table,
    processor_cells,
    run,
)

STEPS = {"New": "new", "Unchanged": "new", "Prices only": "price-only"}
_PRICES = """
    SELECT COUNT(*), SUM(value) FROM catalog_product_entity_decimal
    JOIN eav_attribute USING (attribute_id) WHERE attribute_code = 'price' AND store_id = 0
"""

Runs = dict[tuple[str, str], list[Measured]]


def import_file(shop: ShopDatabase, command: str, file: Path) -> Measured:
    """Time one import, and believe it only if the file's prices are in the shop."""
    places = {"file": file, "url": shop.url, "database": shop.name}
    measured = run([word.format(**places) for word in shlex.split(command)], file.parent)

    with file.open(encoding="utf-8", newline="") as lines:
        prices = [Decimal(row["price"]) for row in csv.DictReader(lines)]
    [[count, total]] = shop.rows(_PRICES)
    if int(count) != len(prices) or Decimal(total) != sum(prices):
        sys.exit(f"After {command}, the shop does not hold the prices of {file.name}.")
    return measured


def write_halves(file: Path) -> None:
    """The catalog has no line break in a cell."""
    header, *rows = file.read_bytes().splitlines(keepends=True)
    for number, some in enumerate((rows[: len(rows) // 2], rows[len(rows) // 2 :]), 1):
        Path(f"{file}.{number}.csv").write_bytes(b"".join((header, *some)))


def measure(
    shop: ShopDatabase, folder: Path, count: int, rounds: int, importers: dict[str, str]
) -> Runs:
    runs: Runs = defaultdict(list)
    script = folder / "floor.sql"
    for _ in range(rounds):
        for name, command in importers.items():
            shop.reset()
            empty = row_counts(shop)
            for step, variant in STEPS.items():
                write_halves(file := make_catalog(folder, count, variant))
                runs[name, step].append(import_file(shop, command, file))
            if name == "Skuway":
                full = row_counts(shop)
                write_floor(shop, {table for table in full if full[table] > empty[table]}, script)

        shop.reset()
        runs["Floor", "New"].append(run([*shop.client(), shop.name, "-e", f"source {script}"]))
        if row_counts(shop) != full:
            sys.exit("The floor did not write the rows that Skuway wrote.")
    return runs


def report(runs: Runs, count: int) -> None:
    floor = median_seconds(runs["Floor", "New"])
    rows = []
    for (name, step), measured in runs.items():
        seconds = median_seconds(measured)
        low, *_, high = sorted(one.seconds for one in measured * 2)
        rows.append(
            [
                name,
                step,
                seconds,
                f"{low:.2f} to {high:.2f}",
                count / seconds,
                seconds / floor,
                seconds / median_seconds(runs["Skuway", step]),
                round(max(one.megabytes for one in measured)),
                *processor_cells(measured),
            ]
        )
    header = ["Importer", "File", "Seconds", "Range", "A second", "× floor", "× Skuway", "MB"]
    print_table(f"Importing {count:,} products", [*header, *PROCESSOR_HEADER], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=10_000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument(
        "--peer",
        action="append",
        default=[],
        metavar="NAME=COMMAND",
        help="another importer; {file}, {url} and {database} are filled in",
    )
    parser.add_argument(
        "--halves",
        action="store_true",
        help="also two imports at once, of half the file each: the best that workers could do",
    )
    arguments = parser.parse_args()

    importers = {"Skuway": f"{shlex.quote(SKUWAY)} import {{file}} --shop {{url}}"}
    if arguments.halves:
        both = (importers["Skuway"].replace("{file}", f"{{file}}.{n}.csv") for n in (1, 2))
        importers["Two halves"] = shlex.join(["sh", "-c", f"{' & '.join(both)}; wait"])
    importers |= dict(peer.split("=", 1) for peer in arguments.peer)
    with tempfile.TemporaryDirectory() as folder, shop_database() as shop:
        runs = measure(shop, Path(folder), arguments.count, arguments.runs, importers)
    report(runs, arguments.count)


if __name__ == "__main__":
    main()
