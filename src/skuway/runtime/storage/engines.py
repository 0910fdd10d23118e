"""Connection pools for SQLite and PostgreSQL, set up for several threads and processes."""

import sqlite3
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Engine, create_engine, event, make_url

from skuway.runtime.settings.section import SQLITE

LOCK_WAIT_SECONDS = 60
FROZEN_QUEUE_SECONDS = 10


def open_engine(url: str) -> Engine:
    if url.startswith(SQLITE):
        return _sqlite_engine(Path(url.removeprefix(SQLITE)))
    return create_engine(
        make_url(url).set(drivername="postgresql+psycopg"),
        max_overflow=-1,
        pool_pre_ping=True,
        hide_parameters=True,
        connect_args={"connect_timeout": 10, "keepalives_idle": 10, "tcp_user_timeout": 30_000},
    )


def open_queue_engine(url: str) -> Engine:
    """Return the engine for DBOS's tables."""
    if url.startswith(SQLITE):
        engine = open_engine(f"{url}-queue")
        # What a power cut takes from the queue is derived again from the jobs' rows.
        event.listen(engine, "connect", lambda one, _: one.execute("PRAGMA synchronous = NORMAL"))
        return engine
    engine = open_engine(url)
    event.listen(engine, "connect", _end_frozen_transactions)
    return engine


def _end_frozen_transactions(connection: Any, _record: Any) -> None:
    """A worker frozen while it enqueues a job would keep every other from enqueueing that job."""
    connection.execute(f"SET idle_in_transaction_session_timeout = '{FROZEN_QUEUE_SECONDS}s'")
    connection.commit()


def _sqlite_engine(file: Path) -> Engine:
    file.parent.mkdir(parents=True, exist_ok=True)
    engine = create_engine(
        URL.create("sqlite", database=str(file)),
        max_overflow=-1,
        hide_parameters=True,
        connect_args={"timeout": LOCK_WAIT_SECONDS, "isolation_level": "IMMEDIATE"},
    )
    event.listen(engine, "do_connect", lambda *_: _keep_private(file))
    event.listen(engine, "connect", _prepare_sqlite)
    return engine


def _keep_private(file: Path) -> None:
    """The database holds OAuth secrets. SQLite gives new side files the mode of the main one."""
    # An existing file is not opened: closing it would drop this process's locks on it.
    with suppress(OSError):
        file.touch(0o600, exist_ok=False)
    for ending in ("", "-wal", "-shm", "-journal"):
        # Only its owner may change a file's mode, and some mounted disks have no modes.
        with suppress(OSError):
            path = Path(f"{file.resolve()}{ending}")
            if path.is_file() and (mode := path.stat().st_mode) & 0o077:
                path.chmod(mode & 0o600)


def _prepare_sqlite(connection: sqlite3.Connection, _record: Any) -> None:
    _turn_wal_on(connection)
    connection.execute("PRAGMA synchronous = FULL")
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA journal_size_limit = 67108864")


def _turn_wal_on(connection: sqlite3.Connection) -> None:
    """SQLite does not wait for the lock that this takes when two processes make the file."""
    deadline = time.monotonic() + LOCK_WAIT_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if "locked" not in str(error) or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
