"""A table in Magento's form, as product changes: one for each product, however many rows."""

from collections.abc import Container, Iterator, Mapping
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from skuway.formats.cells import CLEAR, cannot_be_cleared
from skuway.formats.dates import Dates
from skuway.formats.magento_csv import attributes, columns, fixed_taxes, sources, stock, tier_prices
from skuway.formats.magento_csv.by_column import ColumnReader
from skuway.formats.magento_csv.context import Aspect, RowReading, Spelling
from skuway.formats.magento_csv.details import apply_details
from skuway.formats.magento_csv.edits import Edits
from skuway.formats.magento_csv.fingerprints import exported_store
from skuway.formats.magento_csv.plan import RowReader
from skuway.formats.magento_csv.synonyms import Synonyms, find_store_column, rename_columns
from skuway.formats.numbers import Numbers
from skuway.formats.options import DecimalMark, ReadOptions
from skuway.formats.table import Row, Table
from skuway.formats.table.grouping import Groups
from skuway.product.change import ADMIN, Action, Members, ProductChange, sku_key
from skuway.product.columns import PartColumn, ProductColumns, ValueColumn
from skuway.product.message import Message
from skuway.product.problem import Origin, Problem
from skuway.product.store_rows import only_a_store_view
from skuway.product.structure import Structure

_NUMBER_COLUMNS = (
    *stock.QUANTITIES,
    *(columns.STOCK_COLUMN_OF[field] for field in stock.QUANTITIES),
    *("quantity", "tier_price", "tier_price_qty"),
)


class ProductTable:
    """A product, advanced pricing or stock sources file. Making it checks that it is whole."""

    def __init__(self, table: Table, options: ReadOptions) -> None:
        rename_columns(table)
        table.refuse_repeated((*columns.NOT_ATTRIBUTES, "name", "price"))
        self.table = table
        self.name = table.name
        self.aspect = _only_aspect(table.columns, options.action)
        self._options = options
        self._sku = table.columns.index(columns.SKU)
        self._store: int | None = None
        self._item, self._details, self._export = (
            table.columns.index(column) if column in table.columns else None
            for column in (columns.ITEM, columns.DETAILS, columns.EXPORT)
        )
        self._groups = Groups(table, self.key)
        self.count = self._groups.runs

    def key(self, row: Row) -> str:
        """Return what a product's rows have in common. A row without a SKU stands alone."""
        key = sku_key(row.cells[self._sku])
        if self._item is not None and row.cells[self._item]:
            return f"{key}\n{row.cells[self._item]}"
        return key or f"\nrow {row.number}"

    def by_column(
        self, structure: Structure
    ) -> tuple[list[ValueColumn | PartColumn], Iterator[ProductColumns]] | None:
        """Read the products that take one plain row. None where the file has no such rows."""
        own_columns = (self._item, self._details, self._export)
        is_update = self._options.action is Action.UPSERT and not self.aspect
        # A workbook's cells have kinds, which their text does not show.
        is_plain = self.table.separator and not self._options.store and own_columns == (None,) * 3
        if not (is_update and is_plain) or Synonyms(self.table, []).columns:
            return None

        reader = ColumnReader(self.table.columns, self._spelling(structure))
        store = find_store_column(self.table, structure)
        alone = (group[0] for group in self._groups if len(group) == 1 and not group[0].fault)
        rows = alone if store is None else (row for row in alone if not row.cells[store])
        return reader.columns, reader.batches(rows)

    def changes(
        self, structure: Structure, left_out: Container[int] = ()
    ) -> Iterator[ProductChange]:
        """`left_out` has the numbers of rows in which products start that are not wanted."""
        spelling = self._spelling(structure)
        reader = RowReader(spelling, self.aspect)
        plan = reader.plan(tuple(self.table.columns))
        synonyms = Synonyms(self.table, plan.unknown)
        self._store = find_store_column(self.table, structure)
        action = self._options.action
        is_export = self._export is not None and not self.aspect and action is not Action.DELETE
        edits = Edits(self.table, reader, spelling) if is_export else None

        for rows in filter(lambda group: group[0].number not in left_out, self._groups):
            sku = str.strip(rows[0].cells[self._sku])
            change = ProductChange(sku, action, origin=Origin(self.name, rows[0].number))
            for row in rows if synonyms.columns else ():
                synonyms.merge(row)
            if len(rows) > 1:
                rows.sort(key=lambda row: self._store_of(row, structure) != ADMIN)
            if sku == CLEAR:
                change.problems.append(cannot_be_cleared(columns.SKU).problem)
            if action is Action.DELETE and self._store_of(rows[0], structure) != ADMIN:
                change.problems.append(only_a_store_view(action))

            for row in rows:
                if row.fault:
                    change.problems.append(replace(row.fault, sku=sku or None))
                elif action is not Action.DELETE or self.aspect:
                    store = self._store_of(row, structure)
                    reading = RowReading(change, spelling, Origin(self.name, row.number), store)
                    reading.is_translation = store != ADMIN and not self._creates(row, rows)
                    reader.read(plan, row.cells, reading)

            if self.aspect:
                _narrow_to_aspect(change, self.aspect)
            elif self._details is not None and action is not Action.DELETE:
                apply_details(rows[0].cells[self._details], change)
            if edits:
                edits.mark(change, [(row, self._store_of(row, structure)) for row in rows])
            yield change

    def warnings(self, structure: Structure) -> list[Problem]:
        """Name the columns that hold something and are not imported."""
        reader = RowReader(self._spelling(structure), self.aspect)
        unknown = reader.plan(tuple(self.table.columns)).unknown
        store = find_store_column(self.table, structure)
        read = [] if store is None else [self.table.columns[store]]
        read += Synonyms(self.table, unknown).columns
        not_read = self.table.first_filled(one for one in unknown if one not in read)

        idle = columns.WITHOUT_EFFECT | attributes.KEPT_BY_THE_SHOP
        found = [
            _unknown_column(column, origin, structure)
            for column, origin in not_read.items()
            if column not in idle
        ]
        if unused := [column for column in not_read if column in idle]:
            cause = Message(
                "Not imported, as the shop works them out or has no use: %(unused)s.",
                unused=", ".join(unused),
            )
            found.append(
                Problem("column_not_needed", cause, origin=Origin(self.name), warning=True)
            )
        return [*self.table.warnings, *found]

    def write_refused(self, reasons: Mapping[int, str], path: Path) -> None:
        """Write all the rows of the products that start in these rows."""
        keys = {self.key(row) for row in self.table.rows() if row.number in reasons}
        rows = (row for row in self.table.rows() if self.key(row) in keys)
        self.table.write_copy(path, ((row, reasons.get(row.number, "")) for row in rows))

    def _store_of(self, row: Row, structure: Structure) -> str:
        cell = "" if self._store is None else row.cells[self._store].strip()
        if self._store is None and self._export is not None:
            cell = exported_store(row.cells[self._export])
        code = cell or self._options.store
        if not code or code == CLEAR or code.lower() == "all":
            return ADMIN
        store = structure.store(code) or (code.isdecimal() and structure.store(int(code[:10])))
        return store.code if store else code

    def _creates(self, row: Row, rows: list[Row]) -> bool:
        """Tell whether a store view's row describes the product, there being no default row."""
        return row is rows[0] and bool(self.table.record(row).get(columns.TYPE))

    def _spelling(self, structure: Structure) -> Spelling:
        def columns_of(backend: str) -> list[str]:
            named = ((one, attributes.attribute_of(one, structure)) for one in self.table.columns)
            return [one for one, attribute in named if attribute and attribute.backend == backend]

        options, cells_of = self._options, self.table.cells_of
        numbers = Numbers(
            options.decimal_mark,
            partial(cells_of, (*columns_of("decimal"), *_NUMBER_COLUMNS)),
            usual=DecimalMark.DOT if self.table.separator == "," else None,
        )
        dates = Dates(
            options.date_order,
            partial(cells_of, (*columns_of("datetime"), "created_at", "updated_at")),
            structure.known_timezone,
        )
        return Spelling(structure, numbers, dates, options.list_separator)


def _only_aspect(header: list[str], action: Action) -> Aspect | None:
    """Recognise the files that have one tier price, or one source item, on each row."""
    if columns.TYPE in header or columns.ATTRIBUTE_SET in header:
        return None
    if fixed_taxes.is_one_a_row(header):
        return fixed_taxes.ONE_A_ROW
    # Beside a source's quantity, `status` must never be taken for the product's own.
    if "source_code" in header or {"quantity", "status"}.issubset(header):
        return sources.ONE_A_ROW
    if action is not Action.DELETE and ("name" in header or "price" in header):
        return None
    return tier_prices.ONE_A_ROW if "tier_price_qty" in header else None


def _narrow_to_aspect(change: ProductChange, aspect: Aspect) -> None:
    """In those files, the mode applies to the prices or source items, never to the product."""
    action, change.action, change.must_exist = change.action, Action.UPSERT, True
    if aspect is sources.ONE_A_ROW:
        if action is Action.DELETE and change.sources:
            change.sources = Members(remove=change.sources.put)
    elif aspect is fixed_taxes.ONE_A_ROW:
        fixed_taxes.apply_mode(change, action)
    elif action is not Action.UPSERT:
        listed = change.tier_prices.put if change.tier_prices else []
        if action is Action.REPLACE or not listed:
            change.tier_prices = Members(put=listed, exact=True)
        else:
            change.tier_prices = Members(remove=listed)


def _unknown_column(column: str, origin: Origin, structure: Structure) -> Problem:
    from difflib import get_close_matches

    names = [*structure.attributes, *columns.NOT_ATTRIBUTES]
    close = [name for name in get_close_matches(column, names, cutoff=0.8) if name != column]
    return Problem(
        "unknown_column",
        Message(
            "Not imported: the shop has no such attribute, or it has no place in this kind of file."
        ),
        Message("Did you mean %(close)s?", close=close[0]) if close else "",
        field=column,
        origin=origin,
        warning=True,
    )
