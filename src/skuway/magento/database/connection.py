"""One connection to a shop's database, the same on MySQL, MariaDB and SQLite.

In a statement, `{store}` is the table `store` under the shop's prefix and `?` is the next
parameter. A list, tuple or set parameter becomes `(a, b)`, for `IN ?`. In a result, a decimal
is a Decimal and a date is ISO text.

A SELECT may write `{store by code}` to insist on the index that starts with that column. For a
batch's worth of keys the server would often scan the whole table, and wait on others' locks.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from typing import Any, TypeAlias

Row: TypeAlias = tuple[Any, ...]

# Under the smallest packet that a server accepts by default, at four bytes a character.
STATEMENT_CHARACTERS = 900_000


class ShopUnavailable(ConnectionError):
    """The shop's database cannot be used now. The text says why, and holds no password."""


class ShopBusy(ShopUnavailable):
    """A deadlock, or a lock that another writer kept too long. Trying again may work at once."""


class RowRejected(Exception):
    """The database will not take a row: a duplicate, a missing parent, a value out of range."""


class Connection(ABC):
    """Serves one thread at a time. Outside a transaction, each statement commits by itself."""

    for_update: str
    """The ending with which a SELECT locks its rows until the transaction is over."""

    def __init__(self, table_prefix: str) -> None:
        self.table_prefix = table_prefix
        self.is_open = True
        self.stale_caches: set[str] = set()
        """A writer adds the cache types that its transaction makes stale. See `caches`."""

    def rows(self, statement: str, *parameters: object) -> Sequence[Row]:
        return self._run(self._render(statement, parameters))

    def value(self, statement: str, *parameters: object) -> Any:
        """Return the first column of the first row, or None if there is no row."""
        rows = self.rows(statement, *parameters)
        return rows[0][0] if rows else None

    def execute(self, statement: str, *parameters: object) -> None:
        self._run(self._render(statement, parameters))

    def insert(
        self, table: str, columns: Sequence[str], rows: Iterable[Row], update: Sequence[str] = ()
    ) -> None:
        """Write rows in few statements. Where a unique key is taken, set the `update` columns."""
        head = self._insert_head(table, columns)
        tail = self._on_conflict(update) if update else ""

        values: list[str] = []
        size = 0
        for text in map(self._literal, rows):
            values.append(text)
            size += len(text)
            if size > STATEMENT_CHARACTERS:
                self._run(head + ",".join(values) + tail)
                values, size = [], 0
        if values:
            self._run(head + ",".join(values) + tail)

    def insert_each(self, table: str, columns: Sequence[str], rows: Iterable[Row]) -> list[int]:
        """Write rows, and return the id that the database gave to each."""
        head = self._insert_head(table, columns)
        return self._insert_ids([head + self._literal(row) for row in rows])

    def insert_one(self, table: str, /, **values: object) -> int:
        return self.insert_each(table, list(values), [tuple(values.values())])[0]

    def delete(self, table: str, column: str, keys: Iterable[object]) -> None:
        """Delete the rows whose `column` is one of `keys`."""
        if keys := list(keys):
            self.execute(f"DELETE FROM {{{table}}} WHERE `{column}` IN ?", keys)

    @contextmanager
    def transaction(self, *, read_only: bool = False) -> Iterator[None]:
        """Commit at the end, or roll back on an exception.

        A read-only transaction sees one snapshot. Any other sees what is committed as it goes.
        """
        self._begin(read_only)
        try:
            yield
            self._end("COMMIT")
        except BaseException:
            if self.is_open:
                with suppress(ShopUnavailable):
                    self._end("ROLLBACK")
            raise

    @abstractmethod
    def lock(self, *names: str) -> None:
        """Keep other Skuway writers from these names until the transaction is over.

        Take names before rows: the database cannot see a deadlock between the two kinds.
        """

    @abstractmethod
    def table_names(self) -> list[str]:
        """List the database's tables, prefixes included."""

    @abstractmethod
    def is_alive(self) -> bool: ...

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _run(self, text: str) -> Sequence[Row]: ...

    @abstractmethod
    def _insert_ids(self, statements: list[str]) -> list[int]: ...

    @abstractmethod
    def _literal(self, value: object) -> str: ...

    @abstractmethod
    def _index_hint(self, table: str, column: str) -> str: ...

    @abstractmethod
    def _on_conflict(self, columns: Sequence[str]) -> str: ...

    @abstractmethod
    def _begin(self, read_only: bool) -> None: ...

    @abstractmethod
    def _end(self, verb: str) -> None: ...

    def _insert_head(self, table: str, columns: Sequence[str]) -> str:
        return f"INSERT INTO `{self.table_prefix}{table}` (`{'`,`'.join(columns)}`) VALUES "

    def _with_index(self, found: re.Match[str]) -> str:
        return f"{{{found[1]}}}{self._index_hint(found[1], found[2])}"

    def _render(self, statement: str, parameters: Sequence[object]) -> str:
        statement = re.sub(r"\{(\w+) by (\w+)\}", self._with_index, statement)
        first, *rest = _pieces(statement, self.table_prefix)
        text = [first]
        for parameter, piece in zip(parameters, rest, strict=True):
            if isinstance(parameter, list | tuple | set | frozenset):
                # `IN ()` is an error in MySQL, and `IN (NULL)` matches nothing.
                parameter = tuple(parameter) or (None,)
            text += (self._literal(parameter), piece)
        return "".join(text)


@lru_cache(maxsize=1024)
def _pieces(statement: str, table_prefix: str) -> list[str]:
    return re.sub(r"\{(\w+)\}", rf"`{table_prefix}\1`", statement).split("?")
