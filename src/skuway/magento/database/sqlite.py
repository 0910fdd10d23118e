"""Connections to the sandbox, a shop's tables in one SQLite file."""

import sqlite3
from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path

from skuway.magento.database.connection import (
    Connection,
    Row,
    RowRejected,
    ShopBusy,
    ShopUnavailable,
)
from skuway.magento.sandbox import create_sandbox
from skuway.product.message import Message

LOCK_WAIT_SECONDS = 20

# By declared type. Without the second, sqlite3 would turn that type into a datetime.
sqlite3.register_converter("DECIMAL_TEXT", lambda digits: Decimal(digits.decode()))
sqlite3.register_converter("TIMESTAMP", bytes.decode)


class File:
    def __init__(self, url: str) -> None:
        self.name = url.removeprefix("sqlite:///").partition("?")[0]
        try:
            create_sandbox(Path(self.name))
        except (OSError, sqlite3.Error) as error:
            raise ShopUnavailable(
                Message(
                    "No sandbox shop can be made at %(name)s: %(error)s",
                    name=self.name,
                    error=error,
                )
            ) from None

    def connect(self, table_prefix: str) -> Connection:
        return SqliteConnection(Path(self.name), table_prefix)


class SqliteConnection(Connection):
    for_update = ""

    def __init__(self, path: Path, table_prefix: str) -> None:
        super().__init__(table_prefix)
        self._path = path
        try:
            self._driver = sqlite3.connect(
                path,
                timeout=LOCK_WAIT_SECONDS,
                isolation_level=None,
                check_same_thread=False,
                detect_types=sqlite3.PARSE_DECLTYPES,
                # Statements carry their values, so none comes twice.
                cached_statements=0,
            )
        except sqlite3.Error as error:
            raise self._translate(error) from None
        self._run("PRAGMA foreign_keys = ON")

    def lock(self, *names: str) -> None:
        """A writer already has the whole file to itself."""

    def table_names(self) -> list[str]:
        return [name for (name,) in self.rows("SELECT name FROM sqlite_master WHERE type='table'")]

    def is_alive(self) -> bool:
        return self.is_open

    def close(self) -> None:
        self.is_open = False
        self._driver.close()

    def _run(self, text: str) -> Sequence[Row]:
        try:
            return self._driver.execute(text).fetchall()
        except sqlite3.Error as error:
            raise self._translate(error) from None

    def _insert_ids(self, statements: list[str]) -> list[int]:
        return [self._run(f"{statement} RETURNING rowid")[0][0] for statement in statements]

    def _translate(self, error: sqlite3.Error) -> Exception:
        if isinstance(error, sqlite3.IntegrityError):
            return RowRejected(str(error))
        is_busy = getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY")
        kind = ShopBusy if is_busy else ShopUnavailable
        return kind(
            Message(
                "The sandbox shop at %(path)s cannot be used: %(error)s",
                path=self._path,
                error=error,
            )
        )

    def _literal(self, value: object) -> str:
        if isinstance(value, int):
            return str(int(value))
        if isinstance(value, tuple):
            return f"({','.join(map(self._literal, value))})"
        if value is None:
            return "NULL"
        if isinstance(value, Decimal):
            # Decimals are kept as text, and unique keys need one spelling for each number.
            return f"'{value.normalize() + 0:f}'"
        return "'" + str(value).replace("'", "''").replace("\0", "'||char(0)||'") + "'"

    def _index_hint(self, table: str, column: str) -> str:
        return ""

    def _on_conflict(self, columns: Sequence[str]) -> str:
        return " ON CONFLICT DO UPDATE SET " + ",".join(f"`{c}`=excluded.`{c}`" for c in columns)

    def _begin(self, read_only: bool) -> None:
        self._run("BEGIN" if read_only else "BEGIN IMMEDIATE")

    def _end(self, verb: str) -> None:
        # After some errors, such as a full disk, SQLite has already rolled back.
        if self._driver.in_transaction or verb == "COMMIT":
            self._run(verb)
