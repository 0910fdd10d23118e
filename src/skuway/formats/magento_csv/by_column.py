"""A product table read by column, with the row reader's own parsers."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice

from skuway.formats.cells import CLEAR
from skuway.formats.magento_csv.columns import SKU
from skuway.formats.magento_csv.context import RowReading, Spelling
from skuway.formats.magento_csv.plan import Plan, RowReader
from skuway.formats.table import Row
from skuway.product.batches import sized_batches
from skuway.product.change import ADMIN, ProductChange, Value
from skuway.product.columns import PartColumn, ProductColumns, ValueColumn
from skuway.product.spreadsheet_damage import damage, may_hold_damage

ROWS_AT_ONCE = 1000
FIRST_ROWS = 250
"""The first batch tells whether reading by column is worth going on with."""


class ColumnReader:
    def __init__(self, header: list[str], spelling: Spelling) -> None:
        self._spelling = spelling
        self._reader = RowReader(spelling)
        self._plan = plan = self._reader.plan(tuple(header))
        spelling.numbers.currency = spelling.currencies.get(ADMIN)

        parts = {index for _, columns in plan.aspects for index, _ in columns}
        parts |= {plan.additional} if plan.additional is not None else set()
        by_index: dict[int, ValueColumn | PartColumn] = {}
        for index, _, code, parse in plan.values:
            by_index[index] = ValueColumn(code, partial(_value, parse))
        for index in parts:
            by_index[index] = PartColumn(partial(self._part, self._reader.plan((header[index],))))
        self._indexes = list(by_index)
        self.columns = list(by_index.values())

    def batches(self, rows: Iterable[Row]) -> Iterator[ProductColumns]:
        """Each row is a whole product in the default scope. Damaged rows are left out."""
        assert self._plan.sku is not None
        remaining = iter(rows)
        first = sized_batches(islice(remaining, FIRST_ROWS), FIRST_ROWS, _size)
        for some in chain(first, sized_batches(remaining, ROWS_AT_ONCE, _size)):
            if some := [row for row in some if not self._is_damaged(row)]:
                cells = list(zip(*(row.cells for row in some), strict=False))
                yield ProductColumns(
                    [row.number for row in some],
                    list(map(str.strip, cells[self._plan.sku])),
                    [cells[index] for index in self._indexes],
                )

    def _is_damaged(self, row: Row) -> bool:
        return may_hold_damage("".join(row.cells)) and any(
            damage(row.cells[index], is_sku=column == SKU) for index, column in self._plan.known
        )

    def _part(self, plan: Plan, cell: str) -> ProductChange:
        change = ProductChange("any")
        self._reader.read(plan, [cell], RowReading(change, self._spelling, None, ADMIN))
        return change


def _size(row: Row) -> int:
    return sum(map(len, row.cells))


def _value(parse: Callable[[str], Value], cell: str) -> Value:
    return None if CLEAR in cell else parse(cell)
