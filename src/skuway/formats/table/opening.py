"""Opens a file as the kind of table that its content shows it to be."""

from collections.abc import Sequence
from pathlib import Path

from skuway.formats.kinds import Kind, kind_of, not_read
from skuway.formats.table.csv_table import open_csv
from skuway.formats.table.headers import HeaderSearch, HeaderTest
from skuway.formats.table.rows import Table
from skuway.product.message import Message

_UNPACK = Message("Unpack it first.")
_ADD_A_SUPPLIER = Message("Add a supplier for it, and map its columns.")
_NO_TABLES = {
    Kind.GZIP: (Message("a gzip archive"), _UNPACK),
    Kind.ZIP: (Message("a ZIP archive"), _UNPACK),
    Kind.XML: (Message("an XML document"), _ADD_A_SUPPLIER),
    Kind.JSON: (Message("a JSON document"), _ADD_A_SUPPLIER),
}


def _has_sku(columns: list[str]) -> bool:
    return "sku" in columns


def open_table(
    path: Path,
    *,
    name: str | None = None,
    encoding: str = "utf-8",
    is_header: HeaderTest = _has_sku,
    expected: str = Message("a sku column"),
    header_row: int | None = None,
    sheets: Sequence[str] = (),
) -> Table:
    """Find a file's header. `expected` says in words what `is_header` looks for."""
    name = name or path.name
    search = HeaderSearch(is_header, expected, header_row)

    # The workbooks' libraries take longer to import than a small CSV file takes to load.
    match kind := kind_of(path, name, encoding):
        case Kind.CSV:
            return open_csv(path, name, encoding, search)
        case Kind.XLSX:
            from skuway.formats.table.xlsx_table import open_xlsx

            return open_xlsx(path, name, search, sheets)
        case Kind.XLS:
            from skuway.formats.table.xls_table import open_xls

            return open_xls(path, name, search, sheets)
        case Kind.ODS:
            from skuway.formats.table.ods_table import open_ods

            return open_ods(path, name, search, sheets)
        case _:
            raise not_read(name, *_NO_TABLES[kind])
