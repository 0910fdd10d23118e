"""Shows a supplier's table as a table in Magento's form."""

from collections.abc import Collection, Iterable, Iterator
from functools import partial
from pathlib import Path

from skuway.formats.cells import quoted
from skuway.formats.currencies import price_currencies
from skuway.formats.documents.flattening import ListCell
from skuway.formats.magento_csv import columns
from skuway.formats.numbers import Numbers
from skuway.formats.options import DecimalMark
from skuway.formats.spool import Spool
from skuway.formats.supplier.layout import PARENT_NAME, PARENT_SKU, Layout
from skuway.formats.supplier.lines import Line, LineMaker
from skuway.formats.supplier.presets import PRESETS
from skuway.formats.supplier.presets.base import Amounts, Item
from skuway.formats.supplier.variants import Variants
from skuway.formats.table import Row, Table, column_name
from skuway.formats.table.writing import write_csv_table
from skuway.product.change import ADMIN, sku_key
from skuway.product.message import Message
from skuway.product.problem import Origin, Problem, Unreadable
from skuway.product.structure import Structure

_FOR_NEW_PRODUCTS = {
    columns.ATTRIBUTE_SET: "product.attribute_set",
    columns.TYPE: "product.type_id",
    "product_online": "status",
    "status": "status",
    "visibility": "visibility",
    "product_websites": "product.websites",
    "name": "name",
}
"""The columns whose implied values only a new product takes, and their fields."""


class MappedTable(Table):
    """A product becomes a default row, and one for each store view that has a value.

    It is worked out once, into a spool, since readers make several passes.
    """

    def __init__(
        self, source: Table, layout: Layout, structure: Structure, first: int | None = None
    ) -> None:
        self._source, self._layout = source, layout
        self._indexes = {columns.SKU: 0, columns.STORE: 1}
        self._rows: Spool[Row] = Spool()
        self._new_only: dict[tuple[int, str], tuple[str, ...]] = {}
        self._usual_new_only: tuple[str, ...] | None = None

        maker, variants = LineMaker(source, layout, structure), Variants(layout)
        self._lines = lines = Spool[Line]()
        count = 0
        for item in _items(source, layout, structure):
            count += 1
            if line := maker.line(item):
                variants.see(line)
                lines.append(line)
            if count - maker.passed_over == first:
                break
        if not count:
            cause = Message("The file holds no products.")
            raise Unreadable(Problem("no_products", cause, origin=Origin(source.name)))

        for line in variants.in_order(lines):
            self._add(line)

        super().__init__(source.name, Row(source.header_row, list(self._indexes)))
        # Every preset's format writes its numbers with a dot.
        self.separator = "," if layout.preset and source.separator != ";" else source.separator
        self.passed_over = maker.passed_over
        self.warnings = [*source.warnings, *maker.warnings()]

    def origin_of(self, number: int) -> Origin:
        return self._source.origin_of(number)

    def new_only(self, row_number: int, sku: str) -> list[str]:
        """Name the fields of a product that come from the mapping, not from the supplier."""
        return list(self._new_only.get((row_number, sku_key(sku)), self._usual_new_only or ()))

    def rows_beside(self, numbers: Collection[int]) -> set[int]:
        """Add to some of the source's rows those that share a SKU or a parent with them."""

        def keys_of(line: Line) -> set[str]:
            return {sku_key(line.cells.get(one, "")) for one in (columns.SKU, PARENT_SKU)} - {""}

        keys = {key for line in self._lines if line.number in numbers for key in keys_of(line)}
        beside = (line for line in self._lines if not keys.isdisjoint(keys_of(line)))
        return {*numbers, *(row for line in beside for row in (line.number, *line.other_rows))}

    def _add(self, line: Line) -> None:
        sku, indexes = line.cells.get(columns.SKU, ""), self._indexes
        implied = tuple(_FOR_NEW_PRODUCTS[one] for one in line.implied if one in _FOR_NEW_PRODUCTS)
        if self._usual_new_only is None:
            self._usual_new_only = implied
        elif implied != self._usual_new_only:
            self._new_only[line.number, sku_key(sku)] = implied

        for store, given in line.by_store.items():
            if store and (line.fault or not given):
                continue
            places = {
                indexes.setdefault(field, len(indexes)): self._written(field, cell)
                for field, cell in given.items()
                if field not in (PARENT_SKU, PARENT_NAME)
            }
            places |= {0: sku, 1: store} if store else {}
            cells = [places.get(index, "") for index in range(len(indexes))]
            self._rows.append(Row(line.number, cells, line.fault))

    def _written(self, field: str, cell: str) -> str:
        """A supplier's categories are not paths from our roots, so each is set apart by quotes."""
        if not isinstance(cell, ListCell):
            return cell
        separator = self._layout.list_separator
        is_plain = field == "additional_images"
        return separator.join(
            one if is_plain or (field != "categories" and separator not in one) else quoted(one)
            for one in cell.members
            if one
        )

    def _body(self) -> Iterator[Row]:
        width = len(self.columns)
        for row in self._rows:
            row.cells += [""] * (width - len(row.cells))
            yield row

    def _write(self, path: Path, header: list[str], rows: Iterable[list[str]]) -> None:
        write_csv_table(path, header, rows)


def _items(source: Table, layout: Layout, structure: Structure) -> Iterator[Item]:
    if layout.preset is None:
        return map(Item, source.scan())
    usual_unit = "lb" if price_currencies(structure)[ADMIN] == "USD" else "kg"
    preset = PRESETS[layout.preset]
    prices = partial(source.cells_of, list(map(column_name, preset.price_columns)))
    usual_mark = None if source.separator == ";" else DecimalMark.DOT
    numbers = Numbers(layout.decimal_mark, prices, usual_mark)
    return preset.items(source, Amounts(numbers, layout.weight_unit or usual_unit))
