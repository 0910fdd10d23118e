"""Writes a table that opens in a spreadsheet as text, and that reads back unchanged."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from skuway.formats.numbers import NumberCell
from skuway.formats.spool import Spool
from skuway.formats.spreadsheet import as_text
from skuway.formats.table.rows import CONTINUED
from skuway.product import limits
from skuway.product.message import Message
from skuway.product.values import refusal

XLSX_CELL_CHARACTERS = 32_767

# A cell's text is escaped as in `_x000D_`, where XML would refuse or change a character.
_NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
# Escapes are seven characters long, and openpyxl cuts off what goes past the limit.
_PIECE = XLSX_CELL_CHARACTERS // 7
_EXACT_AS_FLOAT = re.compile(r"-?(0|[1-9][0-9]{0,8})(\.[0-9]{1,6})?")
_SUSPECT_START = re.compile(r"\0[\s'=+\-@]")


def write_csv_table(
    path: Path,
    header: Sequence[str],
    rows: Iterable[Sequence[str]],
    separator: str = ",",
    encoding: str = "utf-8",
) -> None:
    with path.open("w", encoding=encoding, newline="") as file:
        plain = csv.writer(file, delimiter=separator)
        # Without quotes, a reader takes the spaces at the start of a cell for padding.
        quoting = csv.writer(file, delimiter=separator, quoting=csv.QUOTE_ALL)
        plain.writerow(map(as_text, header))
        for cells in rows:
            if _SUSPECT_START.search("\0".join(("", *cells))):
                quoting.writerow(map(as_text, cells))
            else:
                plain.writerow(cells)


def write_xlsx_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """A text too long for one cell goes on in further columns, which the reader joins again."""
    from openpyxl import Workbook

    widths = [1] * len(header)
    spool: Spool[list[list[str]]] = Spool()
    for number, cells in enumerate(rows, 2):
        if number > limits.XLSX_ROWS:
            cause = Message(
                "A worksheet holds %(xlsx_rows)s rows, and there are more.",
                xlsx_rows=f"{limits.XLSX_ROWS:,}",
            )
            raise refusal("too_many_rows", None, cause, Message("Choose CSV, or fewer products."))
        pieces = list(map(_pieces, cells))
        widths[: len(pieces)] = map(max, [*widths, *[1] * len(pieces)], map(len, pieces))
        spool.append(pieces)

    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("Products")
    sheet.freeze_panes = "A2"
    names = (
        name + CONTINUED * bool(part)
        for name, width in zip(header, widths, strict=False)
        for part in range(width)
    )
    sheet.append([_cell(sheet, name) for name in names])
    for pieces in spool:
        sheet.append(
            [
                _cell(sheet, parts[part]) if part < len(parts) else None
                for parts, width in zip(pieces, widths, strict=False)
                for part in range(width)
            ]
        )
    workbook.save(path)


def _pieces(text: str) -> list[str]:
    if len(text) <= _PIECE or len(_escaped(text).encode("utf-16-le")) <= 2 * XLSX_CELL_CHARACTERS:
        return [text]
    middle = len(text) // 2
    return _pieces(text[:middle]) + _pieces(text[middle:])


def _escaped(text: str) -> str:
    return _NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


def _cell(sheet: Any, text: str) -> Any:
    from openpyxl.cell import WriteOnlyCell

    if not text:
        return None
    if isinstance(text, NumberCell) and _EXACT_AS_FLOAT.fullmatch(text):
        return float(text)
    cell = WriteOnlyCell(sheet, _escaped(text))
    cell.data_type = "s"  # Or openpyxl would take `=1+1` for a formula and `#N/A` for an error.
    return cell
