"""Time 1, 2 and 4 workers that share PostgreSQL, each tenant with a shop and a supplier file."""

import argparse
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import psutil

from benchmarks.catalog import ShopDatabase, make_catalog, shop_database
from benchmarks.measure import SKUWAY, print_table, run
from benchmarks.whole_way import LOGIDAV, check_receipts, reset_shop, write_logidav
from tests.support.installations import postgresql_database, wait_until

TENANTS = 4


def write_settings(folder: Path, database: str, shops: dict[str, ShopDatabase]) -> None:
    lines = [f'database = "{database}"']
    for name, shop in shops.items():
        lines += [f"[tenants.{name}]", f'exchange = "{name}/exchange"']
        lines += [f'shop.database = "{shop.url}"', "logidav.interval_seconds = 0.5"]
    (folder / "skuway.toml").write_text("\n".join(lines))


def start_worker(stack: ExitStack, folder: Path, number: int) -> psutil.Process:
    log = folder / f"worker-{number}.log"
    with log.open("w") as errors:
        worker = stack.enter_context(
            subprocess.Popen([SKUWAY, "worker"], cwd=folder, stderr=errors)
        )
    stack.callback(worker.terminate)
    wait_until(lambda: log.stat().st_size)
    return psutil.Process(worker.pid)


def receipt_count(folder: Path) -> int:
    files = folder.glob(f"*/{LOGIDAV}/finished/*.csv")
    return sum(file.read_bytes().count(b"\n") - 1 for file in files)


def measure(
    workers: int, shops: dict[str, ShopDatabase], catalog: Path, count: int
) -> list[object]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        write_settings(folder, stack.enter_context(postgresql_database()), shops)
        for name, shop in shops.items():
            reset_shop(shop, catalog)
            write_logidav(catalog, folder / name / "catalog.json")
        run([SKUWAY, "heartbeat"], folder)
        processes = [start_worker(stack, folder, number) for number in range(workers)]

        before = [sum(process.cpu_times()[:2]) for process in processes]
        start, total = time.monotonic(), count * len(shops)
        psutil.cpu_percent()
        for name in shops:
            (folder / name / "catalog.json").rename(folder / name / LOGIDAV / "pending/a.json")
        wait_until(lambda: time.sleep(0.2) or receipt_count(folder) == total, seconds=900)
        seconds, busy = time.monotonic() - start, psutil.cpu_percent()

        used = [sum(one.cpu_times()[:2]) - at for one, at in zip(processes, before, strict=True)]
        for name, shop in shops.items():
            check_receipts(shop, folder / name, count)
    shares = ", ".join(f"{one:.1f}" for one in used)
    return [workers, seconds, total / seconds, shares, f"{busy:.0f}%"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=5000, help="products a tenant")
    count = parser.parse_args().count

    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        names = [f"tenant{number}" for number in range(TENANTS)]
        shops = {name: stack.enter_context(shop_database(f"skuway_bench_{name}")) for name in names}
        catalog = make_catalog(Path(folder), count)
        rows = [measure(workers, shops, catalog, count) for workers in (1, 2, 4)]

    header = ["Workers", "Seconds", "Products a second", "CPU seconds of each", "Machine busy"]
    print_table(f"{TENANTS} tenants, {count:,} new products each", header, rows)


if __name__ == "__main__":
    main()
