"""A supplier's rows, as cells under the names of Magento's columns."""

from collections.abc import Iterator
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from skuway.formats.availability import says_in_stock
from skuway.formats.cells import CLEAR, quoted, split_list
from skuway.formats.currencies import price_currencies
from skuway.formats.documents.flattening import ListCell
from skuway.formats.formulas import Evaluator, Formula, parse
from skuway.formats.magento_csv import columns
from skuway.formats.numbers import Numbers
from skuway.formats.options import DecimalMark
from skuway.formats.supplier.layout import LISTS, PARENT_NAME, PARENT_SKU, Layout, split_target
from skuway.formats.supplier.preset_values import PresetValues
from skuway.formats.supplier.presets.base import Item
from skuway.formats.supplier.used_columns import UsedColumns
from skuway.formats.table import Row, Table
from skuway.formats.table.rows import DateCell
from skuway.product.change import ADMIN
from skuway.product.message import Message, joined
from skuway.product.problem import Problem, Refused
from skuway.product.spreadsheet_damage import damage, is_row_of_totals
from skuway.product.structure import Structure
from skuway.product.values import refusal, shown

Cells = dict[str, str]

_LISTS = (*LISTS, "associated_skus")
_SKU_LISTS = tuple(field for field in _LISTS if field.endswith("_skus"))
_STOCK_FLAGS = ("manage_stock", "use_config_manage_stock")
_SHARED_WITH_A_PARENT = (
    *("description", "short_description", "status", "product_online", "tax_class_id"),
    *("manufacturer", "name", columns.ATTRIBUTE_SET, *LISTS),
)
"""A preset's parent has a variant's row, of which the mapping may give it only these."""


class Line(Struct):
    number: int
    by_store: dict[str, Cells]
    """The defaults stand under the empty text."""
    fault: Problem | None = None
    axes: list[str] = []
    """The attributes by which it differs from its parent's other variants."""
    implied: list[str] = []
    """The columns that the supplier has not filled, and that only a new product takes."""
    other_rows: list[int] = []

    @property
    def cells(self) -> Cells:
        return self.by_store[""]


class LineMaker:
    """Applies the preset, the columns, the filter, the formulas and the fixed values, in turn."""

    def __init__(self, source: Table, layout: Layout, structure: Structure) -> None:
        self.columns = UsedColumns(source, layout, structure)
        self.passed_over = 0
        self._source, self._layout = source, layout
        self._preset = PresetValues(source.name, structure, self.columns.fields_by_header)
        self._multiselects = {
            code for code, one in structure.attributes.items() if one.input == "multiselect"
        }
        self._currencies = price_currencies(structure)

        self._filter = parse(layout.filter) if layout.filter else None
        self._formulas = [
            (*split_target(target), parse(text)) for target, text in layout.formulas.items()
        ]
        self._numbers = Numbers(
            layout.decimal_mark,
            partial(source.cells_of, self.columns.with_numbers),
            usual=DecimalMark.DOT if source.separator == "," or layout.preset else None,
        )
        self._evaluator = Evaluator(self._numbers)

    def warnings(self) -> Iterator[Problem]:
        yield from self.columns.warnings()
        yield from self._preset.warnings()

    def line(self, item: Item) -> Line | None:
        """None for a row that the filter passes over."""
        line = Line(item.row.number, {"": {}}, item.row.fault, other_rows=item.other_rows)
        try:
            if item.fields:
                line.cells.update(self._preset.cells(item))
            self._map_columns(item, line)
            if self._filter and not line.fault and not self._passes(self._filter, item, line):
                self.passed_over += 1
                return None
            self._compute(item, line)
            if item.options:
                line.axes = self._preset.take_options(item, line.cells)
            for cells in line.by_store.values():
                self._spell(cells)
        except Refused as refused:
            line.fault = line.fault or replace(
                refused.problem, origin=self._source.origin(item.row)
            )

        self._fix_values(line)
        if self._layout.sku_prefix:
            self._add_prefix(line.cells)
        if self._layout.match_by and not self._layout.gives_skus:
            # It stands for the SKU until the hub has found the product.
            line.cells[columns.SKU] = line.cells.get(self._layout.match_by, "")
        return line

    def _map_columns(self, item: Item, line: Line) -> None:
        # A column's list takes the place of a preset's, but its images add to the gallery.
        own = {("additional_images", "")}
        for index, field, store in self.columns.mapped:
            cell = item.row.cells[index]
            if not cell.strip() or not _may_take(item, field):
                continue
            cells = line.by_store.setdefault(store, {})
            if field not in _LISTS:
                cells[field] = cell
                continue

            earlier = cells.get(field, "") if (field, store) in own else ""
            own.add((field, store))
            if damage(cell) or (cell.strip() == CLEAR and not earlier):
                cells[field] = cell.strip()
            elif cell.strip() != CLEAR and not damage(earlier):
                before = earlier.members if isinstance(earlier, ListCell) else ()
                cells[field] = ListCell.of([*before, *self._members(field, cell)])

    def _members(self, field: str, cell: str) -> list[str]:
        if isinstance(cell, ListCell):
            return list(cell.members)
        separator = self._layout.list_separator
        # The reader of images knows which commas belong to a URL.
        return [cell] if field == "additional_images" else split_list(cell, separator)

    def _passes(self, formula: Formula, item: Item, line: Line) -> bool:
        try:
            return self._evaluator.is_true(formula, self._inputs(formula, item.row, line))
        except Refused as refused:
            raise self._in_formula(refused, formula, "filter") from None

    def _compute(self, item: Item, line: Line) -> None:
        failure = None
        for field, store, formula in self._formulas:
            if not _may_take(item, field):
                continue
            self._numbers.currency = self._currencies.get(store or ADMIN)
            try:
                is_whole = self.columns.missing.isdisjoint(formula.columns.values())
                inputs = self._inputs(formula, item.row, line) if is_whole else None
                cell = "" if inputs is None else self._evaluator.text(formula, inputs)
            except Refused as refused:
                # The others go on, since one may give the SKU that names the refusal.
                failure, cell = failure or self._in_formula(refused, formula, field), ""

            if field in _LISTS and cell.strip() not in ("", CLEAR):
                cell = ListCell.of(self._members(field, cell))
            line.by_store.setdefault(store, {})[field] = cell
        if failure:
            raise failure

    def _inputs(self, formula: Formula, row: Row, line: Line) -> Cells:
        inputs = {}
        for name, header in formula.columns.items():
            index = self.columns.indexes.get(header)
            if index is None:
                field = header.lower()
                inputs[name] = line.cells.get(field) or self._layout.fixed.get(field, "")
            else:
                inputs[name] = row.cells[index]
            if problem := damage(inputs[name]):
                raise Refused(problem)
        return inputs

    def _in_formula(self, refused: Refused, formula: Formula, target: str) -> Refused:
        problem = refused.problem
        where = Message("The formula for %(field)s reads it.", field=target)
        headers = ", ".join(dict.fromkeys(formula.columns.values()))
        remedy = (
            joined((problem.remedy, where)) if problem.code == "not_a_number" else problem.remedy
        )
        return Refused(replace(problem, field=headers or target, remedy=remedy))

    def _spell(self, cells: Cells) -> None:
        """Drop what is empty, and leave several values only where a field can hold them."""
        for field, cell in list(cells.items()):
            if not cell.strip() or (cell.strip() == CLEAR and field in (PARENT_SKU, PARENT_NAME)):
                del cells[field]
            elif isinstance(cell, ListCell) and field not in _LISTS:
                cells[field] = self._one_value(field, cell)

        if (flag := cells.get("is_in_stock")) and (word := says_in_stock(flag)) is not None:
            cells["is_in_stock"] = str(int(word))
        if self._layout.preset and (self._layout.gives("qty") or "qty" in self._layout.fixed):
            for field in _STOCK_FLAGS:
                if not self._layout.gives(field):
                    cells.pop(field, None)

    def _one_value(self, field: str, cell: ListCell) -> str:
        if field in self._multiselects:
            return "|".join(map(quoted, cell.members))
        if len(cell.members) == 1:
            return cell.members[0]
        cause = Message(
            "There are %(count)s values where one is needed: %(values)s.",
            count=len(cell.members),
            values=shown(cell),
        )
        remedy = Message(
            "Map a column that holds one, or choose with the formula item([Column], 1)."
        )
        raise refusal("several_values", self._layout.header_of(field) or field, cause, remedy)

    def _fix_values(self, line: Line) -> None:
        for field, value in self._layout.fixed.items():
            if field not in line.cells:
                line.cells[field] = value
                line.implied.append(field)

    def _add_prefix(self, cells: Cells) -> None:
        """A damaged SKU and a row of totals stay as they are, to be known for what they are."""
        prefix, sku = self._layout.sku_prefix, cells.get(columns.SKU, "")
        is_total = is_row_of_totals(sku.strip(), cells.get("name", ""))
        for field in () if is_total else (columns.SKU, PARENT_SKU):
            cell = cells.get(field, CLEAR)
            if cell != CLEAR and not (isinstance(cell, DateCell) or damage(cell, is_sku=True)):
                cells[field] = prefix + cell.strip()
        for field in _SKU_LISTS:
            if isinstance(links := cells.get(field), ListCell):
                cells[field] = ListCell.of([prefix + one for one in links.members if one])


def _may_take(item: Item, field: str) -> bool:
    return not item.is_parent or field in _SHARED_WITH_A_PARENT or field.startswith("meta_")
