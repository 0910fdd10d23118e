"""Shows a supplier's table as a table in Magento's form."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from skuway.formats.cells import CLEAR, quoted, split_list
from skuway.formats.magento_csv import columns
from skuway.formats.supplier.layout import LISTS, PARENT_NAME, PARENT_SKU, Column, Layout
from skuway.formats.table import Row, Table, column_name
from skuway.product.change import sku_key
from skuway.product.message import Message
from skuway.product.problem import Origin, Problem
from skuway.product.spreadsheet_damage import damage

Cells = dict[str, str]

_VARIATIONS, _, _AXES = columns.CONFIGURABLE
_FROM_FIRST_VARIANT = (columns.ATTRIBUTE_SET, "categories", "product_websites", "additional_images")
_NOT_VISIBLE = "1"
_FOR_NEW_PRODUCTS = {
    columns.ATTRIBUTE_SET: "product.attribute_set",
    columns.TYPE: "product.type_id",
    "product_online": "status",
    "status": "status",
    "visibility": "visibility",
    "product_websites": "product.websites",
}
"""The columns whose fixed values only a new product takes, and their fields."""


class MappedTable(Table):
    """A supplier's row becomes a default row, and one for each store view that has a column.

    Configurable products come last, after all their variants.
    """

    def __init__(self, source: Table, layout: Layout) -> None:
        self._source = source
        self._layout = layout
        self._known = {column_name(column.header): column for column in layout.columns}
        meanings = list(map(self._column_for, source.columns))
        self._mapped = [
            (index, column.field, column.store or "")
            for column in layout.columns
            for index, meaning in enumerate(meanings)
            if column.field and meaning is column
        ]

        fields = [columns.SKU, columns.STORE, *(field for _, field, _ in self._mapped)]
        fields += layout.fixed
        if layout.vary_by:
            fields += [columns.TYPE, "name", "visibility", _VARIATIONS, _AXES]
        self._fields = [
            one for one in dict.fromkeys(fields) if one not in (PARENT_SKU, PARENT_NAME)
        ]

        super().__init__(source.name, Row(source.header_row, self._fields))
        self.separator = source.separator
        self._is_given: set[tuple[int, str]] = set()
        """By row, the columns that have both a fixed value and a cell of the row's own."""
        self.warnings = [*source.warnings, *self._column_warnings()]

    def _column_for(self, name: str) -> Column | None:
        """A repeated header adds to a list. Otherwise the mapping must say which is meant."""
        if name in self._known or name not in self._source.repeated:
            return self._known.get(name)

        first = self._known.get(self._source.repeated[name])
        if first and first.field and first.field not in LISTS:
            self._source.refuse_repeated([self._source.repeated[name]])
        return first

    def new_only(self, row_number: int, *, is_parent: bool) -> list[str]:
        """Name the fields of a row's change that come from the mapping, not from the supplier."""
        implied = set(self._layout.fixed)
        if is_parent:
            implied.discard(columns.TYPE)
        elif self._layout.vary_by:
            implied.add("visibility")
        return [
            field
            for column, field in _FOR_NEW_PRODUCTS.items()
            if column in implied and (row_number, column) not in self._is_given
        ]

    def _body(self) -> Iterator[Row]:
        parents = self._parent_keys()
        for row in self._source.scan():
            by_store = self._by_store(row)
            default = by_store[""]
            if sku_key(default.get(columns.SKU, "")) not in parents:
                if default.get(PARENT_SKU):
                    default.setdefault("visibility", _NOT_VISIBLE)
                yield from self._rows(row, by_store)
        if parents:
            yield from self._parent_rows(parents)

    def _write(self, path: Path, header: list[str], rows: Iterable[list[str]]) -> None:
        self._source._write(path, header, rows)

    def _parent_keys(self) -> set[str]:
        header = self._layout.header_of(PARENT_SKU)
        cells = self._source.cells_of([column_name(header)]) if header else ()
        return set(filter(None, (sku_key(cell) for cell in cells if cell.strip() != CLEAR)))

    def _parent_rows(self, parents: set[str]) -> Iterator[Row]:
        """A parent's own row describes it. Where it has none, its first variant does."""
        described = set()
        for row in self._source.scan():
            by_store = self._by_store(row)
            if (key := sku_key(by_store[""].get(columns.SKU, ""))) in parents:
                described.add(key)
                yield from self._rows(row, by_store)

        separator = self._layout.list_separator
        axes = separator.join(f"{code}={n}" for n, code in enumerate(self._layout.vary_by))
        for row in self._source.scan():
            variant = self._by_store(row)[""]
            sku, parent = variant.get(columns.SKU, ""), variant.get(PARENT_SKU, "")
            if row.fault or not sku or not parent or sku_key(sku) in parents:
                continue

            cells = {columns.SKU: parent, columns.TYPE: "configurable", _AXES: axes}
            cells[_VARIATIONS] = f"sku={quoted(sku.strip())}"
            if sku_key(parent) not in described:
                described.add(sku_key(parent))
                cells |= {one: variant[one] for one in _FROM_FIRST_VARIANT if one in variant}
                cells["name"] = variant.get(PARENT_NAME, "")
            yield from self._rows(row, {"": cells})

    def _by_store(self, row: Row) -> dict[str, Cells]:
        by_store: dict[str, Cells] = defaultdict(dict, {"": {}})
        for index, field, store in self._mapped:
            cell = row.cells[index]
            is_cleared = cell.strip() == CLEAR
            if not cell.strip() or (is_cleared and field in (PARENT_SKU, PARENT_NAME)):
                continue
            cells = by_store[store]
            if is_cleared:
                cell = cells.get(field, CLEAR)
            elif field in LISTS and not damage(cell):
                if cells.get(field) == CLEAR:
                    del cells[field]
                cell = self._layout.list_separator.join(
                    filter(None, (cells.get(field), self._list(field, cell)))
                )
            cells[field] = cell
            if not store and (field in self._layout.fixed or field == "visibility"):
                self._is_given.add((row.number, field))
        by_store[""] = self._layout.fixed | by_store[""]
        return by_store

    def _list(self, field: str, cell: str) -> str:
        """A supplier's categories are not paths from our roots, so each is set apart by quotes."""
        separator = self._layout.list_separator
        if field != "categories":
            return cell
        return separator.join(map(quoted, filter(None, split_list(cell, separator))))

    def _rows(self, row: Row, by_store: dict[str, Cells]) -> Iterator[Row]:
        sku = by_store[""].get(columns.SKU, "")
        for store, cells in by_store.items():
            own = cells | {columns.SKU: sku, columns.STORE: store} if store else cells
            yield Row(row.number, [own.get(field, "") for field in self._fields], row.fault)
            if row.fault:
                return

    def _column_warnings(self) -> Iterator[Problem]:
        origin = Origin(self.name, self.header_row)
        for header, column in zip(self._source.titles, self._source.columns, strict=True):
            if column and not self._column_for(column):
                cause = Message("Not imported: the supplier's mapping does not know this column.")
                remedy = Message("Map it, or mark it as left out.")
                yield Problem("unmapped_column", cause, remedy, header, None, origin, warning=True)
        for mapped in self._layout.columns:
            if mapped.field and column_name(mapped.header) not in self._source.columns:
                cause = Message("The supplier's mapping has this column, and the file does not.")
                yield Problem(
                    "missing_column", cause, "", mapped.header, None, origin, warning=True
                )
