"""Columns that go by another name, or that a header names more than once."""

from skuway.formats.magento_csv import columns
from skuway.formats.table import Row, Table
from skuway.product.message import Message
from skuway.product.problem import Problem
from skuway.product.structure import Structure
from skuway.product.values import shown


def rename_columns(table: Table) -> None:
    """Give each column its usual name, unless another column has that."""
    for index, column in enumerate(table.columns):
        usual = columns.OTHER_NAMES.get(column)
        if usual and usual not in table.columns:
            table.columns[index] = usual


def find_store_column(table: Table, structure: Structure) -> int | None:
    others = (one for one in columns.OTHER_STORE_NAMES if not structure.attribute(one))
    found = next((one for one in (columns.STORE, *others) if one in table.columns), None)
    return table.columns.index(found) if found else None


class Synonyms:
    """Merges the cells of columns that mean the same, such as `_store` and `store_view_code`."""

    def __init__(self, table: Table, unread: list[str]) -> None:
        self._table = table
        self._pairs = []
        for index, column in enumerate(table.columns):
            first = table.repeated.get(column, column)
            first = columns.OTHER_NAMES.get(first, first)
            if first != column and first not in unread:
                self._pairs.append((table.columns.index(first), index))

        self.columns = [table.columns[index] for _, index in self._pairs]
        """Those whose cells are moved to another."""

    def merge(self, row: Row) -> None:
        cells = row.cells
        for first, other in self._pairs:
            if not cells[first].strip():
                cells[first] = cells[other]
            elif cells[other].strip() not in ("", cells[first].strip()):
                titles = self._table.titles
                cause = Message(
                    "The columns %(titles)s and %(other)s mean the same, and hold different"
                    " values.",
                    titles=shown(titles[first]),
                    other=shown(titles[other]),
                )
                origin = self._table.origin(row)
                row.fault = Problem("repeated_column", cause, Message("Keep one."), origin=origin)
