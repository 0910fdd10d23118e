"""A shop to try things on: Magento's catalog tables in a SQLite file, with no storefront."""

import sqlite3
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from skuway.magento.sandbox.rows import Row, first_rows
from skuway.magento.sandbox.tables import statements


def create_sandbox(path: Path) -> None:
    """Make the sandbox unless it is there. Of several processes at once, the first wins."""
    if path.exists():
        return

    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path.parent, prefix=".sandbox-") as folder:
        draft = Path(folder, path.name)
        _build(draft, first_rows())
        try:
            # Unlike a rename, a link never replaces a sandbox that is already in use.
            path.hardlink_to(draft)
        except FileExistsError:
            return


def create_empty(path: Path) -> None:
    _build(path, ())


def _build(path: Path, rows: Iterable[Row]) -> None:
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("BEGIN")
        for statement in statements():
            connection.execute(statement)

        for table, row in rows:
            marks = ", ".join("?" * len(row))
            connection.execute(
                f"INSERT INTO {table} ({', '.join(row)}) VALUES ({marks})", tuple(row.values())
            )

        connection.commit()
        connection.execute("PRAGMA journal_mode = WAL")
