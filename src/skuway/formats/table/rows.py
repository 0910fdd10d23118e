"""What a CSV file and a worksheet have in common: a header, and numbered rows under it."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec import Struct

from skuway.product import limits
from skuway.product.message import Message
from skuway.product.problem import Origin, Problem, Unreadable

PROBLEM = "skuway_problem"
"""The column that says why a row was refused. Readers pass over it."""
CONTINUED = " (continued)"
"""Ends the header of a column that holds the rest of a text too long for one cell."""


class DateCell(str):
    """The text of a cell that a workbook holds as a date."""

    __slots__ = ()


class Row(Struct, gc=False):
    number: int
    """As a spreadsheet shows it."""
    cells: list[str]
    """At least one for each column."""
    fault: Problem | None = None
    """Why the row cannot be trusted. It must be refused."""


class Table(ABC):
    separator: str | None = None
    """What stands between the cells of a CSV file."""

    def __init__(self, name: str, header: Row) -> None:
        self.name = name
        self.header_row = header.number
        self.headers = [cell.strip() for cell in header.cells]
        self._check_width()
        self.titles = _numbered(self.headers)
        """The headers, with a number after each that is repeated: `Note`, `Note (2)`."""
        self.columns = list(map(column_name, self.titles))
        self.repeated = {
            column: first
            for column, first in zip(self.columns, map(column_name, self.headers), strict=True)
            if column != first
        }
        """For each column whose header is repeated, the first column with that header."""
        self.warnings: list[Problem] = []
        self._is_whole = False

    def refuse_repeated(self, used: Iterable[str]) -> None:
        """Raise Unreadable if the header names one of these columns twice."""
        for column in sorted(set(used).intersection(self.repeated.values())):
            count = 1 + list(self.repeated.values()).count(column)
            cause = Message(
                'The header names the column "%(column)s" %(count)s times.',
                column=column,
                count=count,
            )
            origin = Origin(self.name, self.header_row)
            raise Unreadable(Problem("repeated_column", cause, Message("Keep one."), origin=origin))

    def rows(self) -> Iterator[Row]:
        """Yield the rows that are not empty. A file that is not whole raises before the first."""
        if not self._is_whole:
            for _ in self.scan():
                pass
        return self.scan()

    def scan(self) -> Iterator[Row]:
        """Like `rows`, but raise only on reaching the fault. For a pass that writes nothing."""
        unnamed = [index for index, column in enumerate(self.columns) if not column]
        width = len(self.columns)
        for row in self._body():
            cells = row.cells
            if cells[0].strip() == self.headers[0] and list(map(str.strip, cells)) == self.headers:
                continue  # Files that were joined repeat their header.
            if (unnamed or len(cells) != width) and not row.fault:
                row.fault = self._misfit(row, unnamed)
                cells.extend([""] * (width - len(cells)))
            yield row
        self._is_whole = True

    def record(self, row: Row) -> dict[str, str]:
        return dict(zip(self.columns, row.cells, strict=False))

    def origin(self, row: Row) -> Origin:
        return self.origin_of(row.number)

    def origin_of(self, number: int) -> Origin:
        return Origin(self.name, number)

    def find(self, header: str) -> int | None:
        """Return the index of the column that someone means by this header."""
        column = column_name(header)
        return self.columns.index(column) if column in self.columns else None

    def is_optional(self, column: str) -> bool:
        """Whether the column only repeats others or describes the file, and so needs no mapping."""
        return column == PROBLEM

    def cells_of(self, columns: Iterable[str]) -> Iterator[str]:
        """Yield the filled cells of some columns, as samples of the file's spelling."""
        wanted = set(columns)
        indexes = [index for index, column in enumerate(self.columns) if column in wanted]
        for row in self.scan():
            if not row.fault:
                yield from filter(None, (row.cells[index] for index in indexes))

    def first_filled(self, columns: Iterable[str]) -> dict[str, Origin]:
        """Return where each of some columns first holds something, if it ever does."""
        empty = {column: self.columns.index(column) for column in columns}
        found = {}
        for row in self.scan() if empty else ():
            for column in [one for one, index in empty.items() if row.cells[index].strip()]:
                found[column] = self.origin(row)
                del empty[column]
            if not empty:
                break
        return found

    def write_copy(self, path: Path, rows: Iterable[tuple[Row, str]]) -> None:
        """Write some rows as a file of the same kind, each after the problem that it has."""
        # The column comes first, since a row may have too many cells or too few.
        skip = self.columns[0] == PROBLEM
        self._write(
            path,
            [PROBLEM, *self.headers[skip:]],
            ([problem, *row.cells[skip:]] for row, problem in rows),
        )

    @abstractmethod
    def _write(self, path: Path, header: list[str], rows: Iterable[list[str]]) -> None: ...

    @abstractmethod
    def _body(self) -> Iterator[Row]:
        """Yield the rows under the header that are not empty, however many cells they have."""

    def _misfit(self, row: Row, unnamed: list[int]) -> Problem | None:
        count, width = len(row.cells), len(self.columns)
        if any(self.columns[count:]) or any(map(str.strip, row.cells[width:])):
            return Problem(
                "wrong_cell_count",
                Message(
                    "The header has %(width)s cells and the row has %(count)s.",
                    width=width,
                    count=count,
                ),
                Message(
                    "Give each column one cell, and put quotes around a cell that holds the"
                    " separator."
                ),
                origin=self.origin(row),
            )
        for index in unnamed:
            if index < count and row.cells[index].strip():
                return Problem(
                    "unnamed_column",
                    Message(
                        '"%(cells)s" stands in column %(index)s, which has no name.',
                        cells=row.cells[index][:80],
                        index=index + 1,
                    ),
                    Message("Name the column or empty it."),
                    origin=self.origin(row),
                )
        return None

    def _check_width(self) -> None:
        if len(self.headers) > limits.COLUMNS:
            cause = Message(
                "The header has more than %(columns)s columns.", columns=f"{limits.COLUMNS:,}"
            )
            origin = Origin(self.name, self.header_row)
            raise Unreadable(Problem("too_many_columns", cause, origin=origin))


def _numbered(headers: list[str]) -> list[str]:
    titles, taken = [], set(map(column_name, headers))
    last_numbers: dict[str, int] = {}
    for header in headers:
        title, column = header, column_name(header)
        number = last_numbers.get(column, 1)
        if column and column in last_numbers:
            while column_name(title) in taken:
                number += 1
                title = f"{header} ({number})"
            taken.add(column_name(title))
        last_numbers[column] = number
        titles.append(title)
    return titles


def column_name(header: str) -> str:
    """Return the form in which headers are matched: `Special Price` is `special_price`."""
    return re.sub(r"[\s-]+", "_", header.strip().strip("\ufeff").lower())
