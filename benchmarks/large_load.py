"""One worker loads a large file. How long does a price feed wait, and what does rest then cost?"""

import argparse
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from benchmarks.catalog import ShopDatabase, make_catalog, shop_database
from benchmarks.hourly import COLUMNS, SUPPLIER, Feed, running_worker
from benchmarks.measure import SKUWAY, ProcessWatch, print_table, processor_seconds, run
from benchmarks.whole_way import check_receipts, install
from skuway.hub.catalog.records import State
from skuway.hub.catalog.rows import state_counts
from skuway.hub.follow.index_lag import mark_index_lag
from skuway.hub.follow.looking import follow_shop
from skuway.runtime.jobs.records import list_jobs
from skuway.runtime.jobs.tables import State as JobState
from skuway.runtime.storage.installation import Installation, Tenant

FEED_ROWS = 2000
TAKEN_IN_FIRST = 50_000
IDLE_SECONDS = 60
LOOKS = 5
SETTLING_LOOKS = 3


def _wait_for_backlog(shop: ShopDatabase, tenant: Tenant, count: int) -> int:
    """Return how many of the file's products the shop lacks, once the load is well under way."""
    while sum((counts := state_counts(tenant)).values()) < min(count // 2, TAKEN_IN_FIRST):
        time.sleep(1)
    if counts[State.LIVE] < FEED_ROWS:
        sys.exit("The feed's products are not live yet. Give a larger count.")
    return count - shop.count("catalog_product_entity")


def _send_feed(shop: ShopDatabase, tenant: Tenant, feed: Feed) -> float:
    feed.send_next(tenant)
    start = time.perf_counter()
    while not feed.is_in(shop):
        time.sleep(0.25)
    return time.perf_counter() - start


def _wait_for_rest(tenant: Tenant, count: int) -> None:
    open_states = (JobState.QUEUED, JobState.RUNNING)
    while state_counts(tenant)[State.LIVE] < count or list_jobs(tenant, states=open_states):
        time.sleep(1)


def _following_share(tenant: Tenant) -> float:
    """The processor time of one look at the shop, as a share of the time between two."""
    for _ in range(SETTLING_LOOKS):
        mark_index_lag.look(tenant)
    before = time.process_time()
    for _ in range(LOOKS):
        # A copy of the tenant has not swept yet, so each look does, as it would when due.
        follow_shop.look(replace(tenant))
        mark_index_lag.look(tenant)
    return (time.process_time() - before) / LOOKS / tenant.settings.drift.follow_seconds


def _feed_row(shop: ShopDatabase, tenant: Tenant, feed: Feed, count: int) -> tuple[str, str]:
    backlog = _wait_for_backlog(shop, tenant, count)
    return (
        f"A price and stock feed of {FEED_ROWS:,} rows, to the shop",
        f"{_send_feed(shop, tenant, feed):.1f} s, with {backlog:,} products still to come",
    )


def measure(shop: ShopDatabase, tenant: Tenant, feed: Feed, count: int) -> list[tuple[str, str]]:
    with running_worker(tenant.installation.folder) as worker, ProcessWatch(worker.pid) as memory:
        start = time.perf_counter()
        feed_row = _feed_row(shop, tenant, feed, count)
        _wait_for_rest(tenant, count)
        seconds = time.perf_counter() - start

        # The looks that the load has left are over by then.
        time.sleep(2 * tenant.settings.drift.follow_seconds)
        before = processor_seconds(worker)
        time.sleep(IDLE_SECONDS)
        idle = (processor_seconds(worker) - before) / IDLE_SECONDS

    return [
        ("From the file to its last receipt", f"{seconds:.0f} s, {count / seconds:.0f} a second"),
        ("Peak memory", f"{memory.megabytes:.0f} MB"),
        feed_row,
        ("Following the idle shop", f"{_following_share(tenant):.1%} of a core"),
        ("The whole idle worker", f"{idle:.1%} of a core"),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=100_000)
    parser.add_argument("--feed-only", action="store_true", help="stop once the feed has arrived")
    arguments = parser.parse_args()
    count = arguments.count

    with tempfile.TemporaryDirectory() as name, shop_database() as shop:
        folder = Path(name)
        install(shop, make_catalog(folder, count), folder)
        run([SKUWAY, "supplier", "save", SUPPLIER, *(f"--column={c}={c}" for c in COLUMNS)], folder)
        feed = Feed(make_catalog(folder, FEED_ROWS), folder)
        with Installation.open(folder / "skuway.toml") as installation:
            if arguments.feed_only:
                with running_worker(folder):
                    rows = [_feed_row(shop, installation.tenant(), feed, count)]
            else:
                rows = measure(shop, installation.tenant(), feed, count)
                check_receipts(shop, folder, count, updates=FEED_ROWS // 50)
    print_table(f"{count:,} new products from Logidav, one worker", ["What", "Measured"], rows)


if __name__ == "__main__":
    main()
