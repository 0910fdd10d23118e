"""Connections to MySQL and MariaDB."""

import asyncio
import hashlib
from collections.abc import Coroutine, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from typing import Any, TypeVar
from urllib.parse import unquote, urlsplit

import asyncmy
from asyncmy.constants import FIELD_TYPE
from asyncmy.converters import conversions, escape_item

from skuway.magento.database.connection import (
    Connection,
    Row,
    RowRejected,
    ShopBusy,
    ShopUnavailable,
)
from skuway.magento.database.url_options import url_options
from skuway.product.message import Message

Answer = TypeVar("Answer")

LOCK_WAIT_SECONDS = 20
# The server ends a writer that is silent for this long, so a frozen one gives up its locks.
SILENT_WRITER_SECONDS = 30
SILENT_SERVER_SECONDS = 300
STATEMENTS_AT_ONCE = 500

_SESSION = (
    "SET SESSION sql_mode = 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO', time_zone = '+00:00',"
    f" sql_notes = 0, innodb_lock_wait_timeout = {LOCK_WAIT_SECONDS};"
    # Without gap locks, writers of different products do not wait for each other.
    "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED"
)
_DATES = (FIELD_TYPE.DATE, FIELD_TYPE.DATETIME, FIELD_TYPE.TIMESTAMP)
_DATES_AS_TEXT = {kind: convert for kind, convert in conversions.items() if kind not in _DATES}

_BUSY = {1020, 1205, 1213, 3058}
_REJECTED = {1048, 1062, 1264, 1265, 1267, 1270, 1271, 1292, 1366, 1406, 1451, 1452, 1644, 3988}


class Server:
    """Where a database is."""

    def __init__(self, url: str) -> None:
        parts = urlsplit(url)
        options = url_options(url)
        tls = {"ca": options.ssl_ca, "check_hostname": options.ssl_check_hostname}
        self.database = unquote(parts.path.lstrip("/"))
        self.name = f"{parts.hostname}:{parts.port or 3306}/{self.database}"
        self.indexes: dict[str, Sequence[Row]] = {}
        self._arguments = {
            "host": parts.hostname,
            "port": parts.port or 3306,
            "user": unquote(parts.username or "root"),
            "password": unquote(parts.password or "").encode(),
            "database": self.database,
            "unix_socket": options.unix_socket,
            "ssl": tls if options.ssl_ca else None,
        }

    def connect(self, table_prefix: str) -> Connection:
        loop = asyncio.new_event_loop()
        try:
            return MysqlConnection(self, loop, self.wait_for(loop, self._open()), table_prefix)
        except BaseException:
            loop.close()
            raise

    def wait_for(
        self, loop: asyncio.AbstractEventLoop, work: Coroutine[Any, Any, Answer]
    ) -> Answer:
        try:
            return _run_to_end(loop, work)
        except (asyncmy.MySQLError, OSError) as error:
            code, message = error.args[0] if error.args else 0, error.args[-1] if error.args else ""
            if code in _REJECTED:
                raise RowRejected(message) from None
            kind = ShopBusy if code in _BUSY else ShopUnavailable
            raise kind(
                Message(
                    "The shop's database at %(name)s cannot be used: %(message)s",
                    name=self.name,
                    message=message,
                )
            ) from None

    async def _open(self) -> Any:
        return await asyncmy.connect(
            **self._arguments,
            autocommit=True,
            conv=_DATES_AS_TEXT,
            init_command=_SESSION,
            read_timeout=SILENT_SERVER_SECONDS,
            allow_public_key_retrieval=True,
        )


class MysqlConnection(Connection):
    """The driver is asynchronous. Whichever thread uses the connection runs its event loop."""

    for_update = " FOR UPDATE"

    def __init__(
        self, server: Server, loop: asyncio.AbstractEventLoop, driver: Any, table_prefix: str
    ) -> None:
        super().__init__(table_prefix)
        self._server = server
        self._loop = loop
        self._driver = driver
        self._holds_names = False

    def lock(self, *names: str) -> None:
        if not names:
            return

        # Named locks belong to the whole server, and have at most 64 characters.
        scope = f"{self._server.database}/{self.table_prefix}/"
        keys = sorted({hashlib.sha1((scope + name).encode()).hexdigest() for name in names})
        calls = " AND ".join(f"GET_LOCK('skuway {key}', {LOCK_WAIT_SECONDS})" for key in keys)
        self._holds_names = True
        if not self._run(f"SELECT {calls}")[0][0]:
            raise ShopBusy(
                Message("Another import keeps the shop at %(name)s locked.", name=self._server.name)
            )

    def table_names(self) -> list[str]:
        return [name for (name,) in self.rows("SHOW TABLES")]

    def is_alive(self) -> bool:
        with suppress(ShopUnavailable):
            self._run("DO 0")
        return self.is_open

    def close(self) -> None:
        if self.is_open:
            self.is_open = False
            # After Ctrl-C the loop may stop once more, early.
            with closing(self._loop), suppress(RuntimeError):
                self._server.wait_for(self._loop, self._hang_up())

    def _run(self, text: str) -> Sequence[Row]:
        return self._wait_for(self._query(text))

    def _insert_ids(self, statements: list[str]) -> list[int]:
        # The ids of one multi-row INSERT need not follow each other, so each row is a statement.
        ids: list[int] = []
        for start in range(0, len(statements), STATEMENTS_AT_ONCE):
            text = ";".join(statements[start : start + STATEMENTS_AT_ONCE])
            ids += self._wait_for(self._last_ids(text))
        return ids

    def _wait_for(self, work: Coroutine[Any, Any, Answer]) -> Answer:
        if not self.is_open:
            work.close()
            raise ShopUnavailable(
                Message("The connection to %(name)s was lost.", name=self._server.name)
            )
        try:
            return self._server.wait_for(self._loop, work)
        except (RowRejected, ShopBusy):
            raise
        except BaseException:
            # An answer may be half read. Hanging up also rolls back and frees every lock.
            self.close()
            raise

    def _literal(self, value: object) -> str:
        text: str = escape_item(value, "utf8mb4")
        return text

    def _index_hint(self, table: str, column: str) -> str:
        # An index's name depends on the table prefix, and on the version that made it.
        known = self._server.indexes
        if table not in known:
            known[table] = self.rows(f"SHOW INDEX FROM {{{table}}} WHERE Seq_in_index = 1")
        names = [f"`{row[2]}`" for row in known[table] if row[4] == column]
        return f" FORCE INDEX ({', '.join(names)})" if names else ""

    def _on_conflict(self, columns: Sequence[str]) -> str:
        return " ON DUPLICATE KEY UPDATE " + ",".join(f"`{c}`=VALUES(`{c}`)" for c in columns)

    def _begin(self, read_only: bool) -> None:
        if read_only:
            self._run(
                "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; START TRANSACTION READ ONLY"
            )
        else:
            self._run(f"SET SESSION wait_timeout = {SILENT_WRITER_SECONDS}; START TRANSACTION")

    def _end(self, verb: str) -> None:
        release = "; DO RELEASE_ALL_LOCKS()" if self._holds_names else ""
        self._run(f"{verb}{release}; SET SESSION wait_timeout = DEFAULT")
        self._holds_names = False

    async def _query(self, text: str) -> Sequence[Row]:
        # Leaving the block reads the answers to any further statements in the text.
        async with self._driver.cursor() as cursor:
            await cursor.execute(text)
            rows: Sequence[Row] = await cursor.fetchall()
            return rows

    async def _last_ids(self, text: str) -> list[int]:
        async with self._driver.cursor() as cursor:
            await cursor.execute(text)
            ids = [cursor.lastrowid]
            while await cursor.nextset():
                ids.append(cursor.lastrowid)
            return ids

    async def _hang_up(self) -> None:
        interrupted = asyncio.all_tasks() - {asyncio.current_task()}
        for task in interrupted:
            task.cancel()
        await asyncio.gather(*interrupted, return_exceptions=True)

        with suppress(asyncmy.MySQLError, OSError, RuntimeError):
            await self._driver.ensure_closed()
        self._driver.close()
        # The loop closes the socket at its next turn.
        await asyncio.sleep(0)


def _run_to_end(loop: asyncio.AbstractEventLoop, work: Coroutine[Any, Any, Answer]) -> Answer:
    """A thread can run only one event loop, and the caller's may have its own."""
    if not _runs_a_loop():
        return loop.run_until_complete(work)
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(loop.run_until_complete, work).result()


def _runs_a_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
