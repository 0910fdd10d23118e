"""Brings together the rows that belong to one product, wherever they stand in a file."""

import pickle
import sqlite3
import weakref
from collections.abc import Callable, Iterator
from itertools import groupby, islice

from skuway.formats.table.rows import Row, Table
from skuway.product import limits
from skuway.product.message import Message
from skuway.product.problem import Problem, Unreadable

HASH_SLOTS = 1 << 25


class Groups:
    """A table's rows by key, in the order in which the keys first appear.

    Making it reads the whole table, so a file that is not whole raises here. Memory does not
    grow with the file: a bitmap of hashes tells which keys may have come before, and their rows
    wait in a temporary database. Two keys that share a hash cost a query, and are not confused.
    """

    def __init__(self, table: Table, key_of: Callable[[Row], str]) -> None:
        self._table = table
        self._key_of = key_of
        self._has_waiting = _Bitmap()
        self._waiting = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._waiting.close)
        self._waiting.execute("CREATE TABLE runs (key, rows, size, taken)")
        self._waiting.execute("CREATE INDEX by_key ON runs (key)")
        # A first run is not held back, so only its size is kept: here, unless it is one row.
        self._waiting.execute("CREATE TABLE first_runs (key PRIMARY KEY, first_size)")

        self.runs = 0
        """How many groups there are, or more where a key's rows are scattered."""
        for key, rows, is_repeat in self._runs(table.scan()):
            self.runs += 1
            if is_repeat:
                self._has_waiting.add(key)
                self._waiting.execute(
                    "INSERT INTO runs VALUES (?, ?, ?, 0)", (key, pickle.dumps(rows), len(rows))
                )
            elif len(rows) > 1:
                self._waiting.execute("INSERT INTO first_runs VALUES (?, ?)", (key, len(rows)))

        too_many = (
            "SELECT rows FROM runs LEFT JOIN first_runs USING (key)"
            " GROUP BY key HAVING sum(size) + coalesce(first_size, 1) > ?"
        )
        if found := self._waiting.execute(too_many, (limits.PRODUCT_ROWS,)).fetchone():
            raise self._too_many(pickle.loads(found[0]))

    def __iter__(self) -> Iterator[list[Row]]:
        self._waiting.execute("UPDATE runs SET taken = FALSE WHERE taken")
        for key, rows, is_repeat in self._runs(self._table.rows()):
            group = [] if is_repeat else rows
            if key in self._has_waiting:
                group += self._take_waiting(key)
            if group:
                yield group

    def _runs(self, rows: Iterator[Row]) -> Iterator[tuple[str, list[Row], bool]]:
        seen = _Bitmap()
        for key, run in groupby(rows, self._key_of):
            together = list(islice(run, limits.PRODUCT_ROWS + 1))
            if len(together) > limits.PRODUCT_ROWS:
                raise self._too_many(together)
            yield key, together, seen.add(key)

    def _too_many(self, rows: list[Row]) -> Unreadable:
        cause = Message(
            "One product has more than %(product_rows)s rows.",
            product_rows=f"{limits.PRODUCT_ROWS:,}",
        )
        origin = self._table.origin(rows[0])
        return Unreadable(
            Problem("too_many_rows", cause, Message("Check the SKUs."), origin=origin)
        )

    def _take_waiting(self, key: str) -> list[Row]:
        found = self._waiting.execute(
            "SELECT rows FROM runs WHERE key = ? AND NOT taken ORDER BY rowid", (key,)
        )
        rows = [row for (run,) in found for row in pickle.loads(run)]
        self._waiting.execute("UPDATE runs SET taken = TRUE WHERE key = ? AND NOT taken", (key,))
        return rows


class _Bitmap:
    """A set of keys that may wrongly say yes, and never wrongly says no."""

    def __init__(self) -> None:
        self._bits = bytearray(HASH_SLOTS // 8)

    def add(self, key: str) -> bool:
        """Add a key, and tell whether it may have been there."""
        byte, bit = divmod(hash(key) % HASH_SLOTS, 8)
        earlier = self._bits[byte]
        self._bits[byte] = earlier | 1 << bit
        return bool(earlier >> bit & 1)

    def __contains__(self, key: str) -> bool:
        byte, bit = divmod(hash(key) % HASH_SLOTS, 8)
        return bool(self._bits[byte] >> bit & 1)
