"""Rows under a header, from a CSV file, a workbook or a document as people really save it."""

from skuway.formats.table.opening import open_table
from skuway.formats.table.rows import Row, Table, column_name

__all__ = ["Row", "Table", "column_name", "open_table"]
