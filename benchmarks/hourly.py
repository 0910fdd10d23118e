"""Time a `sku,qty,price` feed with 2% of its rows changed, through the hub and by import."""

import argparse
import csv
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path

import psutil

import skuway.job_modules  # noqa: F401
from benchmarks.catalog import ShopDatabase, make_catalog, shop_database
from benchmarks.measure import SKUWAY, Measured, ProcessWatch, run
from benchmarks.whole_way import IMPORT, report
from skuway.hub.catalog.records import State
from skuway.hub.catalog.rows import state_counts
from skuway.hub.follow.looking import FOLLOW_SCAN
from skuway.hub.intake.job import submit
from skuway.magento.reader.watching import SLOW_COMMIT
from skuway.runtime.jobs.records import get_job
from skuway.runtime.jobs.scans import wake_scan
from skuway.runtime.storage.installation import Installation, Tenant

SUPPLIER = "hourly"
COLUMNS = ("sku", "qty", "price")
HEARTBEAT, WORKER = "The hub, one heartbeat", "The hub, a running worker"

_SUMS = """
    SELECT SUM(qty), SUM(value) FROM cataloginventory_stock_item
    JOIN catalog_product_entity_decimal ON entity_id = product_id
    JOIN eav_attribute USING (attribute_id)
    JOIN catalog_product_entity USING (entity_id)
    WHERE attribute_code = 'price' AND store_id = 0 AND sku <= '{last}'
"""


class Feed:
    """Each edition has another hundredth of its prices raised, and one of its quantities."""

    def __init__(self, catalog: Path, folder: Path) -> None:
        with catalog.open(encoding="utf-8", newline="") as lines:
            rows = list(csv.DictReader(lines))
        self.path = folder / "feed.csv"
        self._skus = [row["sku"] for row in rows]
        self._quantities = [int(row["qty"]) for row in rows]
        self._prices = [Decimal(row["price"]) for row in rows]
        self._editions = 0

    def write_next(self) -> Path:
        for index in range(self._editions % 50, len(self._skus) - 50, 100):
            self._prices[index] += 1
            self._quantities[index + 50] += 1
        self._editions += 1
        with self.path.open("w", encoding="utf-8", newline="") as file:
            rows = zip(self._skus, self._quantities, self._prices, strict=True)
            csv.writer(file).writerows([COLUMNS, *rows])
        return self.path

    def send_next(self, tenant: Tenant) -> int:
        with self.write_next().open("rb") as file:
            return submit(tenant, SUPPLIER, tenant.files.put(file), self.path.name, "benchmark")

    def is_in(self, shop: ShopDatabase) -> bool:
        [sums] = shop.rows(_SUMS.format(last=self._skus[-1]))
        return list(map(Decimal, sums)) == [sum(self._quantities), sum(self._prices)]


def install(shop: ShopDatabase, catalog: Path, folder: Path) -> None:
    """A shop with the catalog, and a hub that follows it and has the supplier."""
    (folder / "skuway.toml").write_text(f'[shop]\ndatabase = "{shop.url}"\n')
    run([SKUWAY, "import", catalog], folder)
    run([SKUWAY, "pull"], folder)
    run([SKUWAY, "supplier", "save", SUPPLIER, *(f"--column={c}={c}" for c in COLUMNS)], folder)


@contextmanager
def running_worker(folder: Path) -> Iterator[psutil.Process]:
    with subprocess.Popen([SKUWAY, "worker"], cwd=folder, stderr=subprocess.DEVNULL) as worker:
        try:
            yield psutil.Process(worker.pid)
        finally:
            worker.terminate()


def is_all_live(tenant: Tenant, job_id: int) -> bool:
    if not get_job(tenant, job_id).ended_at:
        return False
    counts = state_counts(tenant)
    return counts[State.LIVE] == sum(counts.values())


def _through_worker(tenant: Tenant, feed: Feed, worker: psutil.Process) -> Measured:
    with ProcessWatch(worker.pid) as watch:
        job_id, start = feed.send_next(tenant), time.perf_counter()
        while not is_all_live(tenant, job_id):
            time.sleep(0.05)
        return watch.measured(time.perf_counter() - start)


def _rest(tenant: Tenant) -> None:
    """As within the hour: the last feed's products are no longer read again for slow commits."""
    time.sleep(SLOW_COMMIT.total_seconds() + 1)
    wake_scan(tenant, FOLLOW_SCAN)
    time.sleep(2)


def measure(
    shop: ShopDatabase, tenant: Tenant, feed: Feed, rounds: int
) -> dict[str, list[Measured]]:
    runs, folder = defaultdict(list), tenant.installation.folder

    def keep(way: str, measured: Measured) -> None:
        if not feed.is_in(shop):
            sys.exit(f"After {way}, the shop does not hold the feed.")
        runs[way].append(measured)

    for _ in range(rounds):
        keep(IMPORT, run([SKUWAY, "import", feed.write_next(), "--shop", shop.url]))
        # The hub's delivery before is the last hour's, which the shop holds.
        feed.send_next(tenant)
        run([SKUWAY, "heartbeat"], folder)

        feed.send_next(tenant)
        keep(HEARTBEAT, run([SKUWAY, "heartbeat"], folder))
        with running_worker(folder) as worker:
            _through_worker(tenant, feed, worker)
            _rest(tenant)
            keep(WORKER, _through_worker(tenant, feed, worker))
    return runs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=10_000)
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as name, shop_database() as shop:
        catalog = make_catalog(folder := Path(name), arguments.count)
        install(shop, catalog, folder)
        with Installation.open(folder / "skuway.toml") as installation:
            runs = measure(shop, installation.tenant(), Feed(catalog, folder), arguments.runs)

    title = f"An hourly feed of {arguments.count:,} products, median of {arguments.runs}"
    report(runs, title, arguments.count)


if __name__ == "__main__":
    main()
