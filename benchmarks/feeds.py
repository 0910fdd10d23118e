"""Measure the intake of a supplier's XML: its memory, its growth, and what formulas add."""

import argparse
import json
import resource
import sys
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.measure import SKUWAY, print_table, run

COLUMNS = {
    "@sku": "sku",
    "title": "name",
    "description": "description",
    "cost": "cost",
    "price": "price",
    "size/weight": "weight",
    "stock": "qty",
    "param/Colour": "color",
}
FORMULAS = {
    "price": "ending([cost] * band([cost], 0, 3, 50, 2.2, 500, 1.8), .90)",
    "weight": 'convert([size/weight], "g", "kg")',
    "qty": "quantity([stock])",
    "name": 'proper([title]) & if([cost] > 500, " Premium", "")',
}
FILTER = '[param/Colour] <> "Pink"'

_COLOURS = ("Red", "Blue", "Green", "Black")
_PRODUCT = """<product sku="X-{n:06}"><title>Oak shelf {n}</title>
<description>{description}</description><cost>{cost}.{cents:02}</cost><price>{price}.90</price>
<size><weight>{grams}</weight></size><stock>{stock}</stock><param name="Colour">{colour}</param>
</product>
"""


def write_feed(path: Path, count: int) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.write('<?xml version="1.0" encoding="UTF-8"?>\n<catalog><products>\n')
        for n in range(count):
            cost = 5 + n % 900
            values = {"cost": cost, "price": 2 * cost, "grams": 100 + n % 800, "stock": n % 50}
            values["cents"] = n // 900 % 100
            description = f"Shelf {n} is made of solid oak, and oiled by hand. " * 10
            file.write(
                _PRODUCT.format(n=n, description=description, colour=_COLOURS[n % 4], **values)
            )
        file.write("</products></catalog>\n")


def take_in(feed: Path, count: int, *, with_formulas: bool) -> tuple[float, float, float]:
    """Return the seconds, processor seconds and megabytes of one upload into an empty hub."""
    options = [f"--column={header}={field}" for header, field in COLUMNS.items()]
    options += ["--fixed=attribute_set_code=Furniture", "--fixed=product_websites=base"]
    if with_formulas:
        options += [f"--formula={field}={text}" for field, text in FORMULAS.items()]
        options.append(f"--filter={FILTER}")

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        run([SKUWAY, "init"], folder)
        run([SKUWAY, "supplier", "save", "acme", "--records=product", *options], folder)
        before = _processor_seconds()
        upload = run([SKUWAY, "supplier", "upload", "acme", feed, "--json"], folder)
        used = _processor_seconds() - before
    if (counts := json.loads(upload.output)["counts"]) != {"created": count}:
        sys.exit(f"Expected {count} new products, and got {counts}.")
    return upload.seconds, used, upload.megabytes


def _processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--counts", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--runs", type=int, default=1)
    arguments = parser.parse_args()

    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for count in arguments.counts:
            write_feed(feed := Path(folder, "feed.xml"), count)
            pairs = [
                [take_in(feed, count, with_formulas=one) for one in (False, True)]
                for _ in range(arguments.runs)
            ]
            for label, runs in zip(
                ("Columns", "And 4 formulas, a filter"), zip(*pairs, strict=True), strict=True
            ):
                seconds, used, megabytes = map(median, zip(*runs, strict=True))
                rows.append((count, label, seconds, used, 1000 * used / count, megabytes))

    header = ["Products", "Mapping", "Seconds", "Processor seconds", "Per 1,000", "MB"]
    print_table("A supplier's XML into the hub", header, rows)


if __name__ == "__main__":
    main()
