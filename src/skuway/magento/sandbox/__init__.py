"""A shop to try things on: Magento's catalog tables in a SQLite file, with no storefront."""

import sqlite3
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from skuway.magento.sandbox.rows import Row, first_rows
from skuway.magento.sandbox.tables import statements
from skuway.magento.schema import TABLES, Table


def create_sandbox(path: Path) -> None:
    """Make the sandbox, or add the tables that an older one lacks. Safe in several processes."""
    if path.exists():
        _build(path, first_rows())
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
    """Create the tables that the file lacks, with those of `rows` that belong in them."""
    with closing(sqlite3.connect(path)) as connection:
        if not _missing_tables(connection):
            return

        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("BEGIN IMMEDIATE")
        missing = _missing_tables(connection)
        for statement in statements(missing.values()):
            connection.execute(statement)

        for table, row in rows:
            if table in missing:
                marks = ", ".join("?" * len(row))
                connection.execute(
                    f"INSERT INTO {table} ({', '.join(row)}) VALUES ({marks})", tuple(row.values())
                )

        connection.commit()
        connection.execute("PRAGMA journal_mode = WAL")


def _missing_tables(connection: sqlite3.Connection) -> dict[str, Table]:
    present = {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}
    return {name: table for name, table in TABLES.items() if name not in present}
