"""The grid, through the HTTP calls that its page makes, against a real `skuway serve`.

python -m benchmarks.grid --count 1000000 --bulk 100000
"""

import argparse
import csv
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from statistics import median, quantiles

import httpx

from benchmarks import grid_catalog as made
from benchmarks.catalog import shop_database
from benchmarks.measure import SKUWAY, print_table, run
from skuway.magento.database.shop import Shop, open_shop
from skuway.runtime.access.rights import ROLE_SCOPES, Role
from skuway.runtime.access.tokens import create_token
from skuway.runtime.storage.installation import Installation
from tests.support.exchange_servers import free_port
from tests.support.installations import postgresql_database

INDEXED_COLUMNS = (
    "sku",
    "name",
    "price",
    "status",
    "qty",
    "is_in_stock",
    "publication",
    "completeness",
    "updated_at",
)
COLUMNS = "name,price,status,qty"
QUANTITY_FILTERS = {"14%": "qty<=0", "17%": "qty>=400", "0.02%": "qty>=1000"}
SAVE_ROUTE = "/api/bulk-update-products-excel"
STATUS_IN_SHOP = """
    SELECT value FROM {catalog_product_entity_int}
    JOIN {catalog_product_entity} USING (entity_id) JOIN {eav_attribute} USING (attribute_id)
    WHERE sku = ? AND attribute_code = 'status' AND store_id = 0
"""
PATIENCE_SECONDS = 60

Query = dict[str, str]
chance = random.Random(5)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=1_000_000, help="products in the catalog")
    parser.add_argument("--bulk", type=int, default=100_000, help="products in the bulk action")
    parser.add_argument("--calls", type=int, default=40, help="calls of each kind")
    parser.add_argument("--database", choices=["sqlite", "postgresql"], action="append")
    options = parser.parse_args()

    for database in options.database or ["sqlite", "postgresql"]:
        with running_app(database, options.count) as (client, shop, folder):
            rows = time_lists(client, options.count, options.calls)
            put_in_shop(folder, "--sku", made.sku_of(options.count - 1, options.count))
            rows.append(
                figures("Save, until the shop's database", time_saves(client, shop, options.count))
            )
            if options.bulk:
                rows += time_bulk_action(client, folder, options.count, options.bulk)

        title = f"The grid at {options.count:,} products on {database}, in milliseconds"
        print_table(title, ["What", "Calls", "Median", "95th percentile", "Slowest"], rows)


@contextmanager
def running_app(database: str, count: int) -> Iterator[tuple[httpx.Client, Shop, Path]]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        shop_url = stack.enter_context(shop_database()).url
        url = "sqlite:///skuway.db"
        if database == "postgresql":
            url = stack.enter_context(postgresql_database())

        settings = folder / "skuway.toml"
        settings.write_text(f'database = "{url}"\n[shop]\ndatabase = "{shop_url}"\n')
        with Installation.open(settings) as installation:
            start = time.perf_counter()
            made.seed(installation.tenant(), count)
            print(f"Seeded {database} in {time.perf_counter() - start:.0f} s", file=sys.stderr)
            token = create_token(installation.tenant(), "benchmark", ROLE_SCOPES[Role.EDITOR])

        port = free_port()
        command = [SKUWAY, "serve", "--port", str(port)]
        log = stack.enter_context((folder / "serve.log").open("w"))
        server = stack.enter_context(subprocess.Popen(command, cwd=folder, stderr=log))
        stack.callback(server.terminate)

        client = httpx.Client(
            base_url=f"http://127.0.0.1:{port}",
            headers={"Authorization": f"Bearer {token}"},
            event_hooks={"response": [httpx.Response.raise_for_status]},
            timeout=PATIENCE_SECONDS,
            trust_env=False,
        )
        stack.enter_context(client)
        wait_for("the server", lambda: is_up(client))
        yield client, stack.enter_context(open_shop(shop_url)), folder


def put_in_shop(folder: Path, *selection: str) -> None:
    """The catalog is seeded without the shop, and the hub drops a product that the shop lacks."""
    run([SKUWAY, "export", "seeded.csv", *selection], folder)
    with (folder / "seeded.csv").open(encoding="utf-8-sig", newline="") as file:
        # Seeded names repeat, so URL keys that were made from them would clash.
        rows = [row | {"url_key": row["sku"].lower()} for row in csv.DictReader(file)]
    with (folder / "keyed.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([rows[0].keys(), *(row.values() for row in rows)])
    run([SKUWAY, "import", "keyed.csv"], folder)


def is_up(client: httpx.Client) -> bool:
    with suppress(httpx.ConnectError):
        return client.get("/healthz").is_success
    return False


def wait_for(what: str, has_happened: Callable[[], bool]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not has_happened():
        if time.monotonic() > deadline:
            sys.exit(f"Waited in vain for {what}.")
        time.sleep(0.01)


def figures(what: str, seconds: list[float]) -> list[object]:
    slow = quantiles(seconds, n=20, method="inclusive")[-1] if len(seconds) > 1 else seconds[0]
    return [
        what,
        len(seconds),
        *(round(1000 * one) for one in (median(seconds), slow, max(seconds))),
    ]


def timed_page(client: httpx.Client, query: Query) -> tuple[float, str | None]:
    start = time.perf_counter()
    page = client.get("/api/products", params=query).json()
    seconds = time.perf_counter() - start

    if not page["products"]:
        sys.exit(f"No product for {query}: that measures nothing.")
    return seconds, page["next"]


def time_lists(client: httpx.Client, count: int, calls: int) -> list[list[object]]:
    def walk(query: Query, pages: int) -> Iterator[float]:
        after: Query = {}
        for _ in range(pages):
            seconds, cursor = timed_page(client, query | after)
            after = {"after": cursor} if cursor else {}
            yield seconds

    def model() -> str:
        return chance.choice(made.STARTS) + chance.choice(made.ENDS)

    searches: dict[str, Callable[[], str]] = {
        "part of a SKU": lambda: made.sku_of(chance.randrange(count), count)[-6:],
        "a model (0.3% match)": model,
        "a kind (9% match)": lambda: chance.choice(made.KINDS),
        "two words": lambda: f"{chance.choice(made.KINDS)} {model()}",
        "a supplier's prefix (4% match, all together)": lambda: chance.choice(made.SUPPLIERS),
    }

    rows = [figures("A page of 100", list(walk({}, calls)))]
    for code in INDEXED_COLUMNS:
        seconds = [one for sort in (code, f"-{code}") for one in walk({"sort": sort}, calls // 2)]
        rows.append(figures(f"Sort by {code}, both ways, page after page", seconds))
    for what, written in QUANTITY_FILTERS.items():
        for sorts in (["qty", "-qty"], ["sku"], ["-price"]):
            queries = [{"filter": written, "sort": sort, "columns": COLUMNS} for sort in sorts]
            seconds = [one for query in queries for one in walk(query, calls // 2 // len(sorts))]
            rows.append(figures(f"Filter {written} ({what} match), by {sorts[-1]}", seconds))

        start = time.perf_counter()
        client.get("/api/product-count", params={"filter": written})
        rows.append(figures(f"The count of {written}", [time.perf_counter() - start]))
    for what, words in searches.items():
        seconds = [timed_page(client, {"search": words()})[0] for _ in range(calls)]
        rows.append(figures(f"Search for {what}", seconds))

    start = time.perf_counter()
    if client.get("/api/product-count").json() != {"count": count}:
        sys.exit("The catalog does not hold what was seeded.")
    return [*rows, figures("The count, which follows the page", [time.perf_counter() - start])]


def time_saves(client: httpx.Client, shop: Shop, count: int, saves: int = 10) -> list[float]:
    """The first save warms the server up, and is not counted."""
    sku = made.sku_of(count - 1, count)

    def status_in_shop() -> object:
        with shop.connect() as connection:
            return connection.value(STATUS_IN_SHOP, sku)

    seconds = []
    for turn in range(saves + 1):
        status = 1 + turn % 2
        row = {"sku": sku, "is_enabled": status == 1, "values": {"weight": 1}}

        start = time.perf_counter()
        client.post(SAVE_ROUTE, json={"products": [row]})
        wait_for("the save to reach the shop", lambda wanted=status: status_in_shop() == wanted)
        seconds.append(time.perf_counter() - start)

        # Idle again, and at another moment of the worker's polling.
        time.sleep(chance.uniform(0.5, 1))
    return seconds[1:]


def time_bulk_action(
    client: httpx.Client, folder: Path, count: int, bulk: int
) -> list[list[object]]:
    """Meanwhile the same process exports its changes and loads them into the shop."""
    which = f"price<={round(20 + 4999 * bulk / count) - 1}"
    action = {"operation": "set", "field": "designer", "value": "Studio Sud", "filters": [which]}
    put_in_shop(folder, "--filter", which)

    start = time.perf_counter()
    job = f"/api/jobs/{client.post('/api/bulk-actions', json=action).json()['job_id']}"
    pages = []
    while not (record := client.get(job).json())["ended_at"]:
        pages.append(timed_page(client, {"sort": chance.choice(INDEXED_COLUMNS)})[0])
        time.sleep(0.2)
    seconds = time.perf_counter() - start

    changed = client.get("/api/product-count", params={"filter": [which, "designer=Studio Sud"]})
    if record["state"] != "finished" or changed.json()["count"] != record["total"]:
        sys.exit(f"The bulk action did not change every product: {record}")
    return [
        figures(f"A bulk action on {record['total']:,} products", [seconds]),
        figures("A page while it runs", pages),
    ]


if __name__ == "__main__":
    main()
