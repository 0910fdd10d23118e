"""A worksheet as a table. Each cell becomes the text that a CSV file would hold."""

import re
import warnings
from collections.abc import Iterable, Iterator
from datetime import datetime, time
from decimal import Decimal
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from openpyxl import load_workbook
from openpyxl.styles.numbers import is_builtin
from openpyxl.utils.escape import unescape

from skuway.formats.currencies import split_currency
from skuway.formats.numbers import MoneyCell, NumberCell
from skuway.formats.spool import Spool
from skuway.formats.table.headers import HeaderTest, find_header, no_header
from skuway.formats.table.rows import CONTINUED, DateCell, Row, Table
from skuway.formats.table.writing import write_xlsx_table
from skuway.formats.table.xlsx_size import check_size
from skuway.product import limits
from skuway.product.message import Message
from skuway.product.problem import Origin, Problem, Unreadable

# Programs that write formulas cannot compute them. They store 0 or nothing, and set this.
_NOT_COMPUTED = b'fullCalcOnLoad="1"'
_FIRST_ROUNDED = 10**15
_FORMAT_TEXT = re.compile(r'\[\$([^\]-]+)[^\]]*\]|\[[^\]]*\]|"([^"]*)"|[_*].|([€$£¥])')


class XlsxTable(Table):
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


def open_xlsx(path: Path, name: str, is_header: HeaderTest, expected: str) -> Table:
    try:
        with path.open("rb") as file, warnings.catch_warnings():
            # openpyxl warns of styles and extensions that it skips. Only the cells matter here.
            warnings.filterwarnings("ignore", module="openpyxl")
            with ZipFile(file) as archive:
                check_size(archive, name)
                is_computed = _NOT_COMPUTED not in archive.read("xl/workbook.xml")
            workbook = load_workbook(file, read_only=True, data_only=is_computed)
            return _first_table(workbook.worksheets, name, is_header, expected)
    except (Unreadable, MemoryError):
        raise
    except Exception as error:
        # A damaged workbook raises whatever the zip, XML or openpyxl code trips over.
        cause = Message(
            "The file is not a whole XLSX workbook: it is cut short, damaged or another kind."
        )
        remedy = Message("Save it again as .xlsx or CSV.")
        raise Unreadable(Problem("bad_workbook", cause, remedy, origin=Origin(name))) from error


def _first_table(sheets: list[Any], name: str, is_header: HeaderTest, expected: str) -> Table:
    """Read the first sheet that has a header, and say which others hold something."""
    sheets = sorted(sheets, key=lambda sheet: sheet.sheet_state != "visible")
    for sheet in sheets:
        rows = _rows(sheet, name)
        first_rows = list(islice(rows, limits.HEADER_SEARCH_ROWS))
        if header := find_header(first_rows, is_header):
            below = [row for row in first_rows if row.number > header.row.number]
            table = XlsxTable(name, header.row, chain(below, rows))
            table.warnings = [
                Problem(
                    "sheet_not_read",
                    Message(
                        'Only the sheet "%(title)s" was read, not "%(other)s".',
                        title=sheet.title,
                        other=other.title,
                    ),
                    Message("Save that sheet as a file of its own if it is needed."),
                    origin=Origin(name),
                    warning=True,
                )
                for other in sheets
                if other is not sheet and next(_rows(other, name), None)
            ]
            return table

    first = next((row for sheet in sheets for row in _rows(sheet, name)), None)
    raise no_header(name, " ".join(first.cells) if first else "", expected)


def _rows(sheet: Any, name: str) -> Iterator[Row]:
    sheet.reset_dimensions()  # Some programs state a size that leaves rows out.
    for number, cells in enumerate(sheet.iter_rows(), 1):
        row = Row(number, [_text(cell) for cell in cells])
        origin = Origin(name, number)
        if number > limits.XLSX_ROWS:
            cause = Message(
                "A worksheet holds %(xlsx_rows)s rows, and there are more.",
                xlsx_rows=f"{limits.XLSX_ROWS:,}",
            )
            raise Unreadable(Problem("too_many_rows", cause, origin=origin))
        if any(len(text) > limits.CELL_CHARACTERS for text in row.cells):
            cause = Message(
                "A cell is longer than %(cell_characters)s characters.",
                cell_characters=f"{limits.CELL_CHARACTERS:,}",
            )
            raise Unreadable(Problem("cell_too_long", cause, origin=origin))
        if formula := next((cell for cell in cells if cell.data_type == "f"), None):
            cause = Message(
                "Cell %(coordinate)s holds a formula that has never been computed.",
                coordinate=formula.coordinate,
            )
            remedy = Message("Open the workbook in a spreadsheet program and save it.")
            row.fault = Problem("cell_error", cause, remedy, origin=origin)
        if any(map(str.strip, row.cells)):
            yield row


def _text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str):
        return unescape(value)
    if isinstance(value, bool):
        return str(int(value))
    if isinstance(value, int | float):
        return _number(value, cell.number_format or "")
    if isinstance(value, datetime):
        return DateCell(value.date() if value.time() == time() else value)
    return str(value)


def _number(value: float, number_format: str) -> str:
    # A spreadsheet shows 15 digits; those beyond are the noise of binary fractions.
    number = Decimal(value if isinstance(value, int) else f"{value:.15g}")
    if number_format.endswith("%"):
        return f"{(number * 100).normalize():f}%"
    if abs(number) >= _FIRST_ROUNDED and number == Decimal(f"{value:.15g}"):
        return NumberCell(f"{number.normalize():E}")

    text = f"{number:f}"
    if currency := _currency_of(number_format):
        money = MoneyCell(text)
        money.currency = currency
        return money
    return NumberCell(text.zfill(len(number_format)) if re.fullmatch("0+", number_format) else text)


@lru_cache(maxsize=256)
def _currency_of(number_format: str) -> str | None:
    # A built-in format shows the currency of whoever opens the workbook.
    texts = [] if is_builtin(number_format) else _FORMAT_TEXT.findall(number_format)
    marks = (split_currency(f"1 {''.join(groups).strip()}")[1] for groups in texts)
    return next(filter(None, marks), None)
