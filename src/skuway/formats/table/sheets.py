"""A workbook's sheets as one table. Each cell becomes the text that a CSV file would hold."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date, datetime, time
from decimal import Decimal
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from skuway.formats.numbers import MoneyCell, NumberCell
from skuway.formats.spool import Spool
from skuway.formats.table.headers import HeaderSearch
from skuway.formats.table.rows import CONTINUED, DateCell, Row, Table
from skuway.formats.table.writing import write_xlsx_table
from skuway.product import limits
from skuway.product.message import Message
from skuway.product.problem import Origin, Problem, Unreadable
from skuway.product.structure import name_key
from skuway.product.values import shown

ALL_SHEETS = "*"

_FIRST_ROUNDED = 10**15
_NUMBERS_PER_SHEET = limits.XLSX_ROWS + 1


class Sheet(NamedTuple):
    title: str
    is_visible: bool
    rows: Callable[[], Iterator[Row]]
    """Those that are not empty."""


class SheetTable(Table):
    """The sheet is parsed once, into a spool: parsing is slow, and readers make several passes."""

    def __init__(self, name: str, header: Row, body: Iterator[Row]) -> None:
        while not header.cells[-1].strip():
            header.cells.pop()
        width = len(header.cells)
        continued = [at for at, cell in enumerate(header.cells) if at and cell.endswith(CONTINUED)]
        for index in reversed(continued):
            del header.cells[index]
        super().__init__(name, header)

        self._spool: Spool[Row] = Spool()
        for row in body:
            row.cells.extend([""] * (width - len(row.cells)))
            for index in reversed(continued):
                row.cells[index - 1] += row.cells.pop(index)
            self._spool.append(row)

    def _body(self) -> Iterator[Row]:
        return iter(self._spool)

    def _write(self, path: Path, header: list[str], rows: Iterable[list[str]]) -> None:
        write_xlsx_table(path, header, rows)


class JoinedSheets(Table):
    """Several sheets one under the other, with their columns matched by header."""

    def __init__(self, name: str, tables: list[Table]) -> None:
        headers = {
            column: header
            for table in tables
            for column, header in zip(table.columns, table.headers, strict=True)
            if column
        }
        super().__init__(name, Row(tables[0].header_row, list(headers.values())))
        self._tables = tables

    def origin_of(self, number: int) -> Origin:
        sheet, row = divmod(number, _NUMBERS_PER_SHEET)
        return self._tables[sheet].origin_of(row)

    def _body(self) -> Iterator[Row]:
        for sheet, table in enumerate(self._tables):
            for row in table.scan():
                record = table.record(row)
                cells = [record.get(column, "") for column in self.columns]
                yield Row(sheet * _NUMBERS_PER_SHEET + row.number, cells, row.fault)

    def _write(self, path: Path, header: list[str], rows: Iterable[list[str]]) -> None:
        write_xlsx_table(path, header, rows)


def read_sheets(
    sheets: list[Sheet], name: str, search: HeaderSearch, chosen: Sequence[str]
) -> Table:
    """Read the chosen sheets. If none is chosen, read the first that has a header."""
    check_sheet_count(len(sheets), name)
    if not chosen:
        return _first_table(sheets, name, search)

    is_all = ALL_SHEETS in chosen
    if is_all:
        sheets = [sheet for sheet in sheets if sheet.is_visible]
    else:
        sheets = [_named(sheets, title, name) for title in dict.fromkeys(chosen)]

    tables = []
    for sheet in sheets:
        label = f"{name} ({sheet.title})" if len(sheets) > 1 else name
        if table := _table(sheet, label, search):
            tables.append(table)
        elif not is_all:
            raise _no_header([sheet], label, search)
    if not tables:
        raise _no_header(sheets, name, search)
    return JoinedSheets(name, tables) if len(tables) > 1 else tables[0]


def _first_table(sheets: list[Sheet], name: str, search: HeaderSearch) -> Table:
    sheets = sorted(sheets, key=lambda sheet: not sheet.is_visible)
    for sheet in sheets:
        if table := _table(sheet, name, search):
            others = (other for other in sheets if other is not sheet and next(other.rows(), None))
            table.warnings = [_not_read(sheet, other, name) for other in others]
            return table
    raise _no_header(sheets, name, search)


def _table(sheet: Sheet, name: str, search: HeaderSearch) -> Table | None:
    rows = sheet.rows()
    first_rows = search.first_rows(rows)
    if (header := search.find(first_rows)) is None:
        return None
    below = [row for row in first_rows if row.number > header.row.number]
    return SheetTable(name, header.row, chain(below, rows))


def _named(sheets: list[Sheet], title: str, name: str) -> Sheet:
    for sheet in sheets:
        if name_key(sheet.title) == name_key(title):
            return sheet
    cause = Message("The workbook has no sheet %(title)s.", title=shown(title))
    remedy = Message("It has %(names)s.", names=", ".join(shown(one.title) for one in sheets))
    raise Unreadable(Problem("unknown_sheet", cause, remedy, origin=Origin(name)))


def _no_header(sheets: list[Sheet], name: str, search: HeaderSearch) -> Unreadable:
    first = next((row for sheet in sheets for row in sheet.rows()), None)
    return search.failure(name, " ".join(first.cells) if first else "")


def _not_read(sheet: Sheet, other: Sheet, name: str) -> Problem:
    cause = Message(
        'Only the sheet "%(title)s" was read, not "%(other)s".',
        title=sheet.title,
        other=other.title,
    )
    remedy = Message("If it is needed, save it by itself, or choose the supplier's sheets.")
    return Problem("sheet_not_read", cause, remedy, origin=Origin(name), warning=True)


def check_sheet_count(count: int, name: str) -> None:
    if count > limits.SHEETS:
        cause = Message("The workbook has more than %(sheets)s sheets.", sheets=limits.SHEETS)
        raise Unreadable(Problem("file_too_large", cause, origin=Origin(name)))


def check_row(row: Row, name: str) -> None:
    if row.number > limits.XLSX_ROWS:
        cause = Message(
            "A worksheet holds %(xlsx_rows)s rows, and there are more.",
            xlsx_rows=f"{limits.XLSX_ROWS:,}",
        )
        raise Unreadable(Problem("too_many_rows", cause, origin=Origin(name, row.number)))
    if any(len(text) > limits.CELL_CHARACTERS for text in row.cells):
        cause = Message(
            "A cell is longer than %(cell_characters)s characters.",
            cell_characters=f"{limits.CELL_CHARACTERS:,}",
        )
        raise Unreadable(Problem("cell_too_long", cause, origin=Origin(name, row.number)))


def cell_text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(int(value))
    if isinstance(value, int | float):
        return number_text(value)
    if isinstance(value, datetime) and value.time() == time():
        return DateCell(value.date())
    return DateCell(value) if isinstance(value, date) else str(value)


def number_text(
    value: float, *, is_percent: bool = False, currency: str | None = None, digits: int = 0
) -> str:
    """`digits` is the width to which the cell's format adds leading zeros."""
    # A spreadsheet shows 15 digits; those beyond are the noise of binary fractions.
    number = Decimal(value if isinstance(value, int) else f"{value:.15g}")
    if not number.is_finite():
        return "#NUM!"
    if is_percent:
        return f"{(number * 100).normalize():f}%"
    if abs(number) >= _FIRST_ROUNDED and number == Decimal(f"{value:.15g}"):
        return NumberCell(f"{number.normalize():E}")

    if currency:
        money = MoneyCell(f"{number:f}")
        money.currency = currency
        return money
    return NumberCell(f"{number:f}".zfill(digits))
