"""Inventory source items: Magento's stock sources file, and Pacemaker's column."""

from collections.abc import Mapping
from decimal import Decimal

from skuway.formats.magento_csv import columns
from skuway.formats.magento_csv.context import Aspect, RowReading, Rows, added, joined, pairs
from skuway.formats.magento_csv.records import Record, records
from skuway.formats.magento_csv.stock import stock_flag
from skuway.product.change import ADMIN, ProductChange, SourceItem
from skuway.product.structure import Structure

(COLUMN,) = columns.SOURCES


def read(cells: Mapping[str, str], row: RowReading) -> None:
    items = (_item(record, row) for record in records(COLUMN, cells[COLUMN], row))
    row.change.sources = added(row.change.sources, cells[COLUMN], items)


def read_one(cells: Mapping[str, str], row: RowReading) -> None:
    row.change.sources = added(row.change.sources, "", [_item(Record(dict(cells), row), row)])


def convert(change: ProductChange, rows: Rows, structure: Structure) -> None:
    if change.sources:
        texts = (
            pairs(source_code=item.source, quantity=item.quantity, status=item.in_stock)
            for item in change.sources.put
        )
        rows[ADMIN][COLUMN] = joined(change.sources, texts, "|")


def _item(record: Record, row: RowReading) -> SourceItem:
    status = record.text("status")
    in_stock = None if status is None else bool(stock_flag(row.spelling, status))
    quantity = record.number("quantity", "qty")
    if record.cleared & {"quantity", "qty"}:
        quantity = Decimal(0)
    return SourceItem(record.needed("source_code"), quantity, in_stock)


ASPECT = Aspect(columns.SOURCES, read, is_global=True)
ONE_A_ROW = Aspect((*columns.STOCK_SOURCES, "qty"), read_one)
