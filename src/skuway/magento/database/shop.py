"""A shop's database: finding its tables, lending connections, retrying deadlocks."""

import random
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Protocol, Self, TypeVar
from urllib.parse import urlsplit

from skuway.magento.access import AddressOnly, ShopAccess
from skuway.magento.database.connection import Connection, ShopBusy
from skuway.magento.database.connection import ShopUnavailable as ShopUnavailable
from skuway.magento.database.url_options import url_options
from skuway.product.message import Message
from skuway.product.problem import Problem, ProblemError

Answer = TypeVar("Answer")

ATTEMPTS = 8
PRODUCT_TABLE = "catalog_product_entity"


class UnsupportedShop(ProblemError):
    """The address is not that of a database which Skuway can write to."""


class Database(Protocol):
    name: str

    def connect(self, table_prefix: str) -> Connection: ...


class Shop:
    """May be shared by threads. Close it after its last connection has been given back."""

    def __init__(self, access: ShopAccess, database: Database, table_prefix: str) -> None:
        self.access = access
        self.name = database.name
        """Where the shop is, without user or password."""
        self.table_prefix = table_prefix
        self.is_sandbox = access.url.startswith("sqlite:///")
        self.stale_caches: set[str] = set()
        """Magento's cache types that the writes so far have made stale."""
        self._database = database
        self._idle: list[Connection] = []

    @cached_property
    def tables(self) -> frozenset[str]:
        """The shop's tables, without their prefix."""
        with self.connect() as connection:
            names = connection.table_names()
        prefix = self.table_prefix
        return frozenset(name.removeprefix(prefix) for name in names if name.startswith(prefix))

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        connection = self._take_idle() or self._database.connect(self.table_prefix)
        connection.table_prefix = self.table_prefix
        connection.stale_caches = set()
        try:
            yield connection
        finally:
            if connection.is_open:
                self._idle.append(connection)

    def transact(self, work: Callable[[Connection], Answer], *, read_only: bool = False) -> Answer:
        """Run `work` in a transaction, and again from its start after a deadlock."""
        attempt = 1
        while True:
            try:
                with self.connect() as connection, connection.transaction(read_only=read_only):
                    answer = work(connection)
                    self._record_stale(connection.stale_caches)
                    return answer
            except ShopBusy:
                if attempt == ATTEMPTS:
                    raise
            time.sleep(random.uniform(0, 0.02 * 2**attempt))
            attempt += 1

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()
        self.access.finish(self.stale_caches)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _record_stale(self, caches: set[str]) -> None:
        # Before the commit: after a crash, the next attempt would find nothing left to write.
        if new := caches - self.stale_caches:
            self.access.record_stale_caches(new)
            self.stale_caches |= new

    def _take_idle(self) -> Connection | None:
        while True:
            try:
                connection = self._idle.pop()
            except IndexError:
                return None
            if connection.is_alive():
                return connection


def open_shop(access: ShopAccess | str, *, table_prefix: str | None = None) -> Shop:
    """Open `tenant.shop`, `mysql://user:password@host:port/database` or `sqlite:///file`.

    The address may end in `?table_prefix=`. Without one, the prefix is that of the database's
    only product table.
    """
    if isinstance(access, str):
        access = AddressOnly(access)
    url = access.url
    if not url.startswith("sqlite:///") and not _is_server_address(url):
        raise _unsupported(
            "bad_shop_address",
            Message("The shop's address cannot be read."),
            Message(
                "Write mysql://user:password@host:3306/database, or sqlite:///file for a sandbox."
                " In a password, write / as %2F, ? as %3F and # as %23."
            ),
        )

    options = url_options(url)
    if table_prefix is None:
        table_prefix = options.table_prefix
    if table_prefix and not re.fullmatch(r"\w+", table_prefix, re.ASCII):
        raise _unsupported(
            "bad_table_prefix", Message("A table prefix has only letters, digits and _.")
        )

    shop = Shop(access, _database(url), table_prefix or "")
    try:
        if not shop.is_sandbox:
            shop.table_prefix = _find_prefix(shop, table_prefix)
            _refuse_row_ids(shop)
    except BaseException:
        shop.close()
        raise
    return shop


def _database(url: str) -> Database:
    # Each driver takes time to import, and a run needs one.
    if url.startswith("sqlite:///"):
        from skuway.magento.database.sqlite import File

        return File(url)

    from skuway.magento.database.mysql import Server

    return Server(url)


def _is_server_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        has_place = bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    has_database = bool(re.fullmatch("/[^/@]+", parts.path)) and not parts.fragment
    return parts.scheme in ("mysql", "mariadb") and has_place and has_database


def _find_prefix(shop: Shop, wanted: str | None) -> str:
    with shop.connect() as connection:
        names = connection.table_names()
    prefixes = [name.removesuffix(PRODUCT_TABLE) for name in names if name.endswith(PRODUCT_TABLE)]
    prefixes = [
        prefix for prefix in prefixes if f"{prefix}store" in names and wanted in (None, prefix)
    ]

    if not prefixes:
        raise _unsupported(
            "not_a_shop",
            Message(
                "%(name)s has no table %(wanted)s%(product_table)s.",
                name=shop.name,
                wanted=wanted or "",
                product_table=PRODUCT_TABLE,
            ),
            Message("Give the database and table prefix that Magento's app/etc/env.php names."),
        )
    if len(prefixes) > 1:
        raise _unsupported(
            "several_shops",
            Message(
                "%(name)s holds several shops, with the table prefixes %(prefixes)s.",
                name=shop.name,
                prefixes=prefixes,
            ),
            Message("End the address with ?table_prefix= and the one to use."),
        )
    return prefixes[0]


def _refuse_row_ids(shop: Shop) -> None:
    with shop.connect() as connection:
        has_row_id = connection.rows("SHOW COLUMNS FROM {catalog_product_entity} LIKE 'row_id'")
    if has_row_id:
        raise _unsupported(
            "row_id_schema",
            Message(
                "%(name)s is an Adobe Commerce database: its products have a row_id for staging.",
                name=shop.name,
            ),
            Message(
                "Write through its REST API: set shop.url and the keys of an integration,"
                " and no shop.database."
            ),
        )


def _unsupported(code: str, cause: str, remedy: str = "") -> UnsupportedShop:
    return UnsupportedShop(Problem(code, cause, remedy))
