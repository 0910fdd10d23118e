"""An Excel 97-2003 workbook as a table."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

from skuway.formats.table.headers import HeaderSearch
from skuway.formats.table.rows import Row, Table
from skuway.formats.table.sheets import Sheet, cell_text, read_sheets
from skuway.product import limits
from skuway.product.message import Message
from skuway.product.problem import Origin, Problem, Unreadable


def open_xls(path: Path, name: str, search: HeaderSearch, chosen: Sequence[str]) -> Table:
    if path.stat().st_size > limits.XLSX_PART_BYTES:
        cause = Message(
            "The file is larger than %(megabytes)s MB.",
            megabytes=limits.XLSX_PART_BYTES // limits.MEGABYTE,
        )
        remedy = Message("Save it as CSV.")
        raise Unreadable(Problem("file_too_large", cause, remedy, origin=Origin(name)))

    try:
        with (
            path.open("rb") as file,
            CalamineWorkbook.from_filelike(file) as workbook,
        ):
            sheets = [
                Sheet(
                    one.name, one.visible == SheetVisibleEnum.Visible, partial(_rows, workbook, n)
                )
                for n, one in enumerate(workbook.sheets_metadata)
            ]
            return read_sheets(sheets, name, search, chosen)
    except BaseException as error:
        # A panic of the Rust library arrives as a BaseException that cannot be imported.
        if not isinstance(error, CalamineError) and type(error).__name__ != "PanicException":
            raise
        cause = Message(
            "The file is not a whole XLS workbook: it is cut short, locked with a password,"
            " or another kind of Office file."
        )
        remedy = Message("Save it as .xlsx or CSV, without a password.")
        raise Unreadable(Problem("bad_workbook", cause, remedy, origin=Origin(name))) from error


def _rows(workbook: CalamineWorkbook, index: int) -> Iterator[Row]:
    sheet = workbook.get_sheet_by_index(index, load_merged_cells=False)
    rows: Sequence[Sequence[object]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    for number, values in enumerate(rows, 1):
        cells = [one.value if isinstance(one, CellError) else cell_text(one) for one in values]
        if any(map(str.strip, cells)):
            yield Row(number, cells)
