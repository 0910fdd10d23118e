"""An OpenDocument workbook as a table.

It is streamed as XML. Libraries hold a whole sheet, and lose its currencies and leading zeros.
"""

import zlib
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from skuway.formats.documents.nodes import Node, Records
from skuway.formats.documents.xml_parsing import parse_xml
from skuway.formats.spool import Spool
from skuway.formats.table.headers import HeaderSearch
from skuway.formats.table.rows import DateCell, Row, Table
from skuway.formats.table.sheets import (
    Sheet,
    check_row,
    check_sheet_count,
    number_text,
    read_sheets,
)
from skuway.product import limits
from skuway.product.message import Message
from skuway.product.problem import Origin, Problem, Unreadable

_SPACES = {"s": " ", "tab": "\t", "line-break": "\n"}
_MOST_REPEATED_CELLS = 100_000
"""Filled cells that are copies of another. A few bytes can ask for billions."""


def open_ods(path: Path, name: str, search: HeaderSearch, chosen: Sequence[str]) -> Table:
    reader = _Reader(name)
    rows = Records(name, lambda path: path[-1].endswith("table-row"))
    try:
        with ZipFile(path) as archive, archive.open("content.xml") as content:
            if archive.getinfo("content.xml").file_size > limits.XLSX_EXPANDED_BYTES:
                raise reader.too_large()
            for record in rows.read(parse_xml(content, name, rows)):
                sheet = next(one for one in record.ancestors if one.local_name == "table")
                reader.add(sheet.attributes.get("name", ""), record.node)
    except (BadZipFile, KeyError, ValueError, EOFError, RuntimeError, StopIteration, zlib.error):
        raise _bad_workbook(name) from None
    except Unreadable as error:
        # Encrypted content is no XML.
        if error.problem.code in ("wrong_encoding", "bad_xml"):
            raise _bad_workbook(name) from None
        raise

    sheets = [Sheet(title, True, spool.__iter__) for title, spool in reader.sheets.items()]
    return read_sheets(sheets, name, search, chosen)


def _bad_workbook(name: str) -> Unreadable:
    cause = Message("The file is not a whole ODS workbook: it is cut short, damaged or locked.")
    remedy = Message("Save it again as .xlsx or CSV.")
    return Unreadable(Problem("bad_workbook", cause, remedy, origin=Origin(name)))


class _Reader:
    def __init__(self, name: str) -> None:
        self.sheets: dict[str, Spool[Row]] = defaultdict(Spool)
        self._name = name
        self._last_numbers: dict[str, int] = {}
        self._repeated_rows_cells = 0

    def add(self, title: str, row: Node) -> None:
        spool, repeats = self.sheets[title], _count(row, "number-rows-repeated")
        check_sheet_count(len(self.sheets), self._name)
        first = self._last_numbers.get(title, 0) + 1
        self._last_numbers[title] = first + repeats - 1

        cells = self._cells(row)
        self._repeated_rows_cells += (repeats - 1) * len(cells)
        if self._repeated_rows_cells > _MOST_REPEATED_CELLS:
            raise self.too_large()
        for number in range(first, first + repeats) if cells else ():
            check_row(filled := Row(number, cells), self._name)
            spool.append(filled)

    def _cells(self, row: Node) -> list[str]:
        cells: list[str] = []
        position = 0
        for cell in row.children:
            start, position = position, position + _count(cell, "number-columns-repeated")
            if (text := _value(cell)).strip():
                if position > limits.COLUMNS:
                    raise self.too_large()
                cells += [""] * (start - len(cells)) + [text] * (position - start)
        return cells

    def too_large(self) -> Unreadable:
        cause = Message("The workbook unpacks to more cells than can be read.")
        remedy = Message("Save it as CSV.")
        return Unreadable(Problem("file_too_large", cause, remedy, origin=Origin(self._name)))


def _value(cell: Node) -> str:
    shown = "\n".join(_text(one) for one in cell.children if one.local_name == "p")
    given = cell.attributes
    if shown.startswith(("#", "Err:")) and shown.strip("#"):
        return shown
    if "date-value" in given:
        return DateCell(given["date-value"].removesuffix("T00:00:00").replace("T", " "))
    if "boolean-value" in given:
        return str(int(given["boolean-value"] == "true"))
    if "value" not in given:
        return shown
    return number_text(
        float(given["value"]),
        is_percent=given.get("value-type") == "percentage",
        currency=given.get("currency"),
        digits=len(shown) if shown.isdecimal() else 0,
    )


def _text(part: Node | str) -> str:
    if isinstance(part, str):
        return part
    if part.local_name in _SPACES:
        return _SPACES[part.local_name] * min(_count(part, "c"), 100)
    return "".join(map(_text, part.content))


def _count(node: Node, attribute: str) -> int:
    return max(1, int(node.attributes.get(attribute, 1)))
