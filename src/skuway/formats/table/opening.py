"""Opens a file as the kind of table that its content shows it to be."""

from pathlib import Path

from skuway.formats.files import first_bytes
from skuway.formats.table.csv_table import open_csv
from skuway.formats.table.headers import HeaderTest
from skuway.formats.table.rows import Table
from skuway.product.message import Message
from skuway.product.problem import Origin, Problem, Unreadable

_ZIP = b"PK\x03\x04"
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"


def _has_sku(columns: list[str]) -> bool:
    return "sku" in columns


def open_table(
    path: Path,
    *,
    name: str | None = None,
    encoding: str = "utf-8",
    is_header: HeaderTest = _has_sku,
    expected: str = Message("a sku column"),
) -> Table:
    """Find a file's header. `expected` says in words what `is_header` looks for."""
    name = name or path.name
    start = first_bytes(path, name)
    if start.startswith(_OLD_EXCEL):
        cause = Message("This is an old .xls workbook, or one that is locked with a password.")
        remedy = Message("Save it as .xlsx or CSV, without a password.")
        raise Unreadable(Problem("unsupported_file", cause, remedy, origin=Origin(name)))
    if start.startswith(_ZIP):
        # openpyxl takes longer to import than a small CSV file takes to load.
        from skuway.formats.table.xlsx_table import open_xlsx

        return open_xlsx(path, name, is_header, expected)
    return open_csv(path, name, encoding, is_header, expected)
