"""Time one bulk request from its first byte to its last status, beside `skuway import`.

python -m benchmarks.bulk --count 10000
python -m benchmarks.bulk --count 100000 --runs 1
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import httpx

from benchmarks.catalog import ShopDatabase, make_catalog, shop_database
from benchmarks.importer import import_file
from benchmarks.measure import (
    SKUWAY,
    Measured,
    ProcessWatch,
    run,
)
from benchmarks.whole_way import IMPORT, report, reset_shop
from tests.support.exchange_servers import free_port

ROUTE = "/rest/all/async/bulk/V1/pacemaker/products"
WAYS = {"Through its CSV files": "", "Without them": "[bulk]\nenabled = false\n"}
"""The second is the best that loading the files while they are written could reach."""
POLL_SECONDS = 0.25
PATIENCE_SECONDS = 600


@dataclass(frozen=True)
class Sent:
    whole: Measured
    seconds_to_202: float
    slowest_poll_seconds: float


@contextmanager
def serving(shop: ShopDatabase, settings: str) -> Iterator[tuple[httpx.Client, int]]:
    """Yield a client of a new `skuway serve`, and the server's process id."""
    with tempfile.TemporaryDirectory() as name:
        folder, port = Path(name), free_port()
        (folder / "skuway.toml").write_text(f'[shop]\ndatabase = "{shop.url}"\n{settings}')
        token = run([SKUWAY, "token", "create", "benchmark"], folder).output.strip()
        client = httpx.Client(
            base_url=f"http://127.0.0.1:{port}",
            headers={"Authorization": f"Bearer {token}", "Content-Type": "application/json"},
            event_hooks={"response": [httpx.Response.raise_for_status]},
            timeout=PATIENCE_SECONDS,
        )
        command = [SKUWAY, "serve", "--port", str(port)]
        with subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL) as server, client:
            try:
                await_worker(client, server)
                yield client, server.pid
            finally:
                server.terminate()


def await_worker(client: httpx.Client, server: subprocess.Popen[bytes]) -> None:
    """An empty request ends once the server listens and its worker has started."""
    while server.poll() is None:
        time.sleep(POLL_SECONDS)
        with suppress(httpx.ConnectError):
            requests = client.get("/api/bulk-requests").json()
            if not requests:
                client.post(ROUTE, content="[]")
            elif requests[0]["ended_at"]:
                return
    sys.exit("skuway serve has ended.")


def send(shop: ShopDatabase, body: Path, count: int, settings: str) -> Sent:
    with (
        serving(shop, settings) as (client, pid),
        ProcessWatch(pid) as watch,
        body.open("rb") as file,
    ):
        start = time.perf_counter()
        bulk = f"/rest/V1/bulk/{client.post(ROUTE, content=file).json()['bulk_uuid']}"
        accepted = time.perf_counter()

        polls, still_open = [], count
        while still_open:
            time.sleep(POLL_SECONDS)
            asked = time.perf_counter()
            still_open = client.get(f"{bulk}/operation-status/4").json()
            polls.append(time.perf_counter() - asked)
        whole = watch.measured(time.perf_counter() - start)

        statuses = [one["status"] for one in client.get(f"{bulk}/status").json()["operations_list"]]

    if statuses != [1] * count or shop.count("catalog_product_entity") != count:
        sys.exit(f"{statuses.count(1)} of {count} items are complete.")
    return Sent(whole, accepted - start, max(polls))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=10_000)
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    count = arguments.count

    sent: list[Sent] = []
    runs: dict[str, list[Measured]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder, shop_database() as shop:
        catalog = make_catalog(Path(folder), count)
        for _ in range(arguments.runs):
            reset_shop(shop, catalog)
            command = f"{SKUWAY} import {{file}} --shop {{url}}"
            runs[IMPORT].append(import_file(shop, command, catalog))
            for way, settings in WAYS.items():
                reset_shop(shop, catalog)
                sent.append(send(shop, catalog.with_suffix(".json"), count, settings))
                runs[way].append(sent[-1].whole)

    report(runs, f"One bulk request of {count:,} new products, to its last status", count)
    print(f"\nThe 202 came after {median(one.seconds_to_202 for one in sent):.2f} s.")
    print(f"The slowest status poll took {max(one.slowest_poll_seconds for one in sent):.2f} s.")


if __name__ == "__main__":
    main()
