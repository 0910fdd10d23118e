"""The websites that a product is in."""

from collections.abc import Mapping

from skuway.formats.cells import split_list
from skuway.formats.magento_csv import columns
from skuway.formats.magento_csv.context import Aspect, RowReading, Rows, added, joined
from skuway.product.change import ADMIN, ProductChange, Reference
from skuway.product.structure import Structure

(COLUMN,) = columns.WEBSITES


def read(cells: Mapping[str, str], row: RowReading) -> None:
    cell = cells[COLUMN]
    codes: list[Reference] = [code for code in split_list(cell, row.spelling.separator) if code]
    row.change.websites = added(row.change.websites, cell, codes)


def convert(change: ProductChange, rows: Rows, structure: Structure) -> None:
    # Magento has no cell that takes a product out of its websites.
    if change.websites and change.websites.put:
        rows[ADMIN][COLUMN] = joined(change.websites, map(str, change.websites.put))


ASPECT = Aspect(columns.WEBSITES, read, is_global=True)
