"""An XLSX workbook as a table."""

import re
import warnings
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from openpyxl import load_workbook
from openpyxl.styles.numbers import is_builtin
from openpyxl.utils.escape import unescape

from skuway.formats.currencies import split_currency
from skuway.formats.table.headers import HeaderSearch
from skuway.formats.table.rows import Row, Table
from skuway.formats.table.sheets import Sheet, cell_text, check_row, number_text, read_sheets
from skuway.formats.table.xlsx_size import check_size
from skuway.product.message import Message
from skuway.product.problem import Origin, Problem, Unreadable

# Programs that write formulas cannot compute them. They store 0 or nothing, and set this.
_NOT_COMPUTED = b'fullCalcOnLoad="1"'
_FORMAT_TEXT = re.compile(r'\[\$([^\]-]+)[^\]]*\]|\[[^\]]*\]|"([^"]*)"|[_*].|([€$£¥])')


def open_xlsx(path: Path, name: str, search: HeaderSearch, chosen: Sequence[str]) -> Table:
    try:
        with path.open("rb") as file, warnings.catch_warnings():
            # openpyxl warns of styles and extensions that it skips. Only the cells matter here.
            warnings.filterwarnings("ignore", module="openpyxl")
            with ZipFile(file) as archive:
                check_size(archive, name)
                is_computed = _NOT_COMPUTED not in archive.read("xl/workbook.xml")
            workbook = load_workbook(file, read_only=True, data_only=is_computed)
            sheets = [
                Sheet(one.title, one.sheet_state == "visible", partial(_rows, one, name))
                for one in workbook.worksheets
            ]
            return read_sheets(sheets, name, search, chosen)
    except (Unreadable, MemoryError):
        raise
    except Exception as error:
        # A damaged workbook raises whatever the zip, XML or openpyxl code trips over.
        cause = Message(
            "The file is not a whole XLSX workbook: it is cut short, damaged or another kind."
        )
        remedy = Message("Save it again as .xlsx or CSV.")
        raise Unreadable(Problem("bad_workbook", cause, remedy, origin=Origin(name))) from error


def _rows(sheet: Any, name: str) -> Iterator[Row]:
    sheet.reset_dimensions()  # Some programs state a size that leaves rows out.
    for number, cells in enumerate(sheet.iter_rows(), 1):
        row = Row(number, [_text(cell) for cell in cells])
        origin = Origin(name, number)
        check_row(row, name)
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
    if isinstance(value, str):
        return unescape(value)
    if type(value) not in (int, float):
        return cell_text(value)

    number_format = cell.number_format or ""
    return number_text(
        value,
        is_percent=number_format.endswith("%"),
        currency=_currency_of(number_format),
        digits=len(number_format) if re.fullmatch("0+", number_format) else 0,
    )


@lru_cache(maxsize=256)
def _currency_of(number_format: str) -> str | None:
    # A built-in format shows the currency of whoever opens the workbook.
    texts = [] if is_builtin(number_format) else _FORMAT_TEXT.findall(number_format)
    marks = (split_currency(f"1 {''.join(groups).strip()}")[1] for groups in texts)
    return next(filter(None, marks), None)
