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


def find_header(rows: Iterable[Row], is_header: HeaderTest) -> Header | None:
    """Of the first rows that pass the test, take the one that looks most like a header.

    A header is wide and holds short names. A title is narrow, and data holds numbers.
    """
    best = None
    for row in islice(rows, limits.HEADER_SEARCH_ROWS):
        cells = row.cells[: limits.COLUMNS + 1]  # One too many is enough to refuse the header.
        if sureness := is_header([column_name(cell[:1000]) for cell in cells]):
            score = 2 * sureness + sum(_name_score(cell) for cell in map(str.strip, cells) if cell)
            if best is None or score > best.score:
                best = Header(Row(row.number, cells), score)
    return best


def _name_score(cell: str) -> float:
    if len(cell) > _LONGEST_USUAL_HEADER or _NUMBER.fullmatch(cell):
        return -1
    if _OTHER_SEPARATOR.search(cell):
        return -2
    return 0.5 if any(map(str.isdigit, cell)) else 1


def no_header(name: str, first_row: str, expected: str) -> Unreadable:
    if not first_row.strip():
        return Unreadable(Problem("empty_file", Message("The file is empty."), origin=Origin(name)))
    return Unreadable(
        Problem(
            "no_header",
            Message(
                'No header was found. The file starts with "%(names)s".',
                names=" ".join(first_row[:80].split()),
            ),
            Message(
                "One of its first %(header_search_rows)s rows must name %(expected)s.",
                header_search_rows=limits.HEADER_SEARCH_ROWS,
                expected=expected,
            ),
            origin=Origin(name),
        )
    )
