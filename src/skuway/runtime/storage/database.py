"""Our own database: transactions that behave the same on SQLite and PostgreSQL."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from sqlalchemy import Connection, Table, func, select

from skuway.product.message import Message
from skuway.runtime.migrations import is_current, upgrade
from skuway.runtime.storage.engines import LOCK_WAIT_SECONDS, open_engine

if TYPE_CHECKING:
    from sqlalchemy.dialects.sqlite import Insert

FROZEN_WRITER_SECONDS = 25
"""PostgreSQL ends a write transaction that is silent for this long, to free its locks."""


@dataclass
class _Transaction:
    connection: Connection
    after_commit: list[Callable[[], object]] = field(default_factory=list)


class Database:
    """It is created or migrated when first used.

    Inside `write()`, every further `write()` and `read()` of the same thread joins that
    transaction. So a function that writes commits together with its caller's work.
    """

    def __init__(self, url: str) -> None:
        self.url = url
        self.engine = open_engine(url)
        self.is_sqlite = self.engine.dialect.name == "sqlite"
        self._open: ContextVar[_Transaction | None] = ContextVar("transaction", default=None)
        self._sqlite_writer = threading.Lock()
        self._migrating = threading.Lock()
        self._migrated = False

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """Each statement sees what was committed when it began. It never blocks a writer."""
        if transaction := self._open.get():
            yield transaction.connection
            return

        self.migrate()
        with self.engine.connect() as connection:
            if self.is_sqlite:
                # Rows left unfetched would keep this connection on an old snapshot.
                connection.exec_driver_sql("BEGIN")
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """Commit at the end, or roll back on an error. Keep it short: SQLite has one writer."""
        if transaction := self._open.get():
            yield transaction.connection
            return

        self.migrate()
        with self._begin() as connection:
            transaction = _Transaction(connection)
            token = self._open.set(transaction)
            try:
                yield connection
            finally:
                self._open.reset(token)

        for callback in transaction.after_commit:
            callback()

    def after_commit(self, callback: Callable[[], object]) -> None:
        """Call back once the open transaction has committed, or now if none is open."""
        if transaction := self._open.get():
            transaction.after_commit.append(callback)
        else:
            callback()

    def migrate(self) -> None:
        if self._migrated:
            return

        with self._migrating:
            with self.engine.connect() as connection:
                current = is_current(connection)
            if not current:
                with self._begin() as connection:
                    lock(connection, "migration")
                    upgrade(connection)
            self._migrated = True

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def _begin(self) -> Iterator[Connection]:
        if not self.is_sqlite:
            with self.engine.begin() as connection:
                connection.exec_driver_sql(
                    f"SET LOCAL idle_in_transaction_session_timeout = '{FROZEN_WRITER_SECONDS}s'"
                )
                yield connection
            return

        # Threads hand over at once through this lock; SQLite's own waiting is by polling.
        if not self._sqlite_writer.acquire(timeout=LOCK_WAIT_SECONDS):
            raise TimeoutError(Message("Skuway's database is busy with another write."))
        try:
            with self.engine.begin() as connection:
                # A transaction that reads first and takes the lock later fails without waiting.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
                yield connection
        finally:
            self._sqlite_writer.release()


def lock(connection: Connection, name: str) -> None:
    """Keep other writers that ask for this name waiting until the transaction ends."""
    if connection.dialect.name == "postgresql":
        connection.execute(select(func.pg_advisory_xact_lock(func.hashtextextended(name, 0))))


def dialect_insert(connection: Connection, table: Table) -> "Insert":
    """Return an INSERT that has `on_conflict_do_nothing` and `on_conflict_do_update`."""
    if connection.dialect.name == "sqlite":
        from sqlalchemy.dialects import sqlite

        return sqlite.insert(table)

    from sqlalchemy.dialects import postgresql

    return postgresql.insert(table)  # type: ignore[return-value]
