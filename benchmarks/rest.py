"""Updates through the REST API beside Magento's own bulk consumer, on a Magento that you provide.

It adds products to that shop, so use one that can be thrown away.
"""

import argparse
import json
import shlex
import subprocess
import sys
import time
from collections.abc import Iterable
from pathlib import Path
from secrets import token_hex
from tempfile import TemporaryDirectory

from skuway.magento.rest.bulk_client import RestClient
from skuway.runtime.settings.loading import load_settings

COMPLETE = 1
NEW_COLUMNS = "sku,product_type,product_websites,name,price,weight,description,qty"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--config", type=Path, required=True, help="a skuway.toml for the API")
    parser.add_argument("--database", required=True, help="the shop's, to fill it quickly")
    parser.add_argument("--command", required=True, help="what runs bin/magento")
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--new", type=int, default=100, help="products to make through the API")
    parser.add_argument("--consumed", type=int, help="give the slow consumer only this many")
    arguments = parser.parse_args()

    tag, rest = token_hex(3), ("--config", str(arguments.config))
    skus = [f"{tag}-{number}" for number in range(arguments.count)]
    new_skus = [f"{tag}-new-{number}" for number in range(arguments.new)]
    updates = ["sku,price,qty", *(f"{sku},12,7" for sku in skus)]
    _import(_new_products(skus), "created", "--shop", arguments.database)
    _import(_new_products(skus[:1]), "unchanged", *rest)

    _report("Price and stock, Skuway", skus, _import(updates, "updated", *rest))
    _report("The same file again", skus, _import(updates, "unchanged", *rest))
    consumed = skus[: arguments.consumed]
    seconds = _consume(arguments.config, arguments.command, consumed)
    _report("Price and stock, Magento's consumer", consumed, seconds)
    _report("New products, Skuway", new_skus, _import(_new_products(new_skus), "created", *rest))


def _report(name: str, skus: list[str], seconds: float) -> None:
    print(f"{name}: {len(skus)} in {seconds:.1f} s, {len(skus) / seconds:.1f} a second", flush=True)


def _new_products(skus: Iterable[str]) -> list[str]:
    return [NEW_COLUMNS, *(f"{sku},simple,base,Chair {sku},10,4,A solid chair.,5" for sku in skus)]


def _import(lines: list[str], result: str, *options: str) -> float:
    """Return the seconds of the whole process, in which every row must have this result."""
    with TemporaryDirectory() as folder:
        file = Path(folder, "products.csv")
        file.write_text("\n".join(lines), encoding="utf-8")
        command = [str(Path(sys.executable).with_name("skuway")), "import", str(file), "--json"]
        started = time.perf_counter()
        done = subprocess.run([*command, *options], capture_output=True, check=True)
        taken = time.perf_counter() - started
    if (results := {one["result"] for one in json.loads(done.stdout)["outcomes"]}) != {result}:
        raise SystemExit(f"The products were {results}, not {result}.")
    return taken


def _consume(config: Path, command: str, skus: list[str]) -> float:
    """Return the seconds from the bulk request to the end of one consumer."""
    api = load_settings(config).shop.api
    assert api
    change = {"price": 13, "extension_attributes": {"stock_item": {"qty": 8}}}
    items = [json.dumps({"product": change | {"sku": sku}}).encode() for sku in skus]
    consumer = ["queue:consumers:start", "async.operations.all", f"--max-messages={len(skus)}"]

    with RestClient(api.url, **api.keys) as client:
        started = time.perf_counter()
        bulk = client.send("PUT", "all", items)
        subprocess.run([*shlex.split(command), *consumer], check=True)
        taken = time.perf_counter() - started
        if {one.status for one in client.operations(bulk.bulk_uuid)} != {COMPLETE}:
            raise SystemExit("Magento's consumer did not complete every operation.")
    return taken


if __name__ == "__main__":
    main()
