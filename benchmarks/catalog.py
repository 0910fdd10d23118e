"""The benchmark catalog, and a Magento database to load it into.

Both come from the recorded Magento data beside the checkout, which is not ours to ship.
"""

import gzip
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote, urlsplit

SHARED = Path(__file__).resolve().parents[2] / "shared"
SERVER = os.environ.get("SKUWAY_TEST_MYSQL", "mysql://root@127.0.0.1:3306")


def make_catalog(folder: Path, count: int, variant: str = "new") -> Path:
    """Return the CSV of `new`, `price-change` or `price-only`; a `.json` lies beside it.

    The JSON's category ids are those that a fresh shop gives the paths in `categories.json`.
    """
    file = folder / f"{variant}-{count}.csv"
    if not file.exists():
        script = _shared("tools/make_catalog.py")
        options = ["--variant", variant, "--out", str(folder), "--first-category-id", "9"]
        subprocess.run([sys.executable, script, str(count), *options], check=True)
    return file


class ShopDatabase:
    def __init__(self, name: str) -> None:
        self.name = name
        self.url = f"{SERVER}/{name}"

    def client(self, program: str = "mariadb") -> list[str]:
        server = urlsplit(SERVER)
        login = [f"--user={server.username}", f"--password={unquote(server.password or '')}"]
        return [program, f"--host={server.hostname}", f"--port={server.port or 3306}", *login]

    def rows(self, query: str) -> list[list[str]]:
        command = [*self.client(), "--batch", "--skip-column-names", self.name, "-e", query]
        output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
        return [line.split("\t") for line in output.splitlines()]

    def count(self, table: str) -> int:
        return int(self.rows(f"SELECT COUNT(*) FROM {table}")[0][0])

    def reset(self) -> None:
        """Make the shop anew, without products, with its triggers and foreign keys."""
        self.drop()
        script = f"CREATE DATABASE {self.name}; USE {self.name};\n".encode()
        dump = gzip.decompress(_shared("magento/shop.sql.gz").read_bytes())
        subprocess.run(self.client(), input=script + dump, check=True)

    def drop(self) -> None:
        subprocess.run([*self.client(), "-e", f"DROP DATABASE IF EXISTS {self.name}"], check=True)


@contextmanager
def shop_database(name: str = f"skuway_bench_{os.getpid()}") -> Iterator[ShopDatabase]:
    database = ShopDatabase(name)
    try:
        database.reset()
        yield database
    finally:
        database.drop()


def _shared(path: str) -> Path:
    if not (SHARED / path).exists():
        sys.exit(f"This benchmark needs ../shared/{path}; see docs/performance.md.")
    return SHARED / path
