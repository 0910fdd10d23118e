"""Finding a table's header, which may stand under titles and notes."""

import re
from collections.abc import Callable, Iterable
from itertools import islice
from typing import NamedTuple, TypeAlias

from skuway.formats.table.rows import Row, column_name
from skuway.product import limits
from skuway.product.message import Message
from skuway.product.problem import Origin, Problem, Unreadable

HeaderTest: TypeAlias = Callable[[list[str]], int]
"""Given a row's cells as column names: 0 if it is no header, and more the surer that it is one."""

_NUMBER = re.compile(r"\W*[0-9][0-9\W]*")
_OTHER_SEPARATOR = re.compile(r"[;\t|]|,.*,")
_LONGEST_USUAL_HEADER = 60


class Header(NamedTuple):
    row: Row
    score: float


class HeaderSearch(NamedTuple):
    test: HeaderTest
    expected: str
    """What `test` looks for, in words."""
    row: int | None = None
    """The header's row, if it is known. With 0 there is none, and the columns are A, B, C."""

    def first_rows(self, rows: Iterable[Row]) -> list[Row]:
        """Take the rows that `find` needs."""
        if self.row is None:
            return list(islice(rows, limits.HEADER_SEARCH_ROWS))
        return list(islice((row for row in rows if row.number >= self.row and any(row.cells)), 1))

    def find(self, first_rows: list[Row]) -> Header | None:
        """Of the rows that pass the test, take the one that looks most like a header.

        A header is wide and holds short names. A title is narrow, and data holds numbers.
        """
        if self.row == 0:
            first_rows = [Row(0, list(map(_letters, range(len(row.cells))))) for row in first_rows]

        best = None
        for row in (row for row in first_rows if self.row in (None, row.number)):
            cells = row.cells[: limits.COLUMNS + 1]  # One too many is enough to refuse the header.
            if sureness := self.test([column_name(cell[:1000]) for cell in cells]):
                names = filter(None, map(str.strip, cells))
                score = 2 * sureness + sum(map(_name_score, names))
                if best is None or score > best.score:
                    best = Header(Row(row.number, cells), score)
        return best

    def failure(self, name: str, first_row: str) -> Unreadable:
        if not first_row.strip():
            cause = Message("The file is empty.")
            return Unreadable(Problem("empty_file", cause, origin=Origin(name)))

        cause = Message(
            'No header was found. The file starts with "%(names)s".',
            names=" ".join(first_row[:80].split()),
        )
        if self.row is None:
            remedy = Message(
                "One of its first %(header_search_rows)s rows must name %(expected)s.",
                header_search_rows=limits.HEADER_SEARCH_ROWS,
                expected=self.expected,
            )
        else:
            remedy = Message(
                "Row %(row)s must name %(expected)s.", row=self.row, expected=self.expected
            )
        return Unreadable(Problem("no_header", cause, remedy, origin=Origin(name)))


def _letters(index: int) -> str:
    before, last = divmod(index, 26)
    return (_letters(before - 1) if before else "") + chr(ord("A") + last)


def _name_score(cell: str) -> float:
    if len(cell) > _LONGEST_USUAL_HEADER or _NUMBER.fullmatch(cell):
        return -1
    if _OTHER_SEPARATOR.search(cell):
        return -2
    return 0.5 if any(map(str.isdigit, cell)) else 1
