"""A file of categories. Every row's path has the default names, a store view's row too."""

from collections.abc import Iterable

from msgspec.structs import replace

from skuway.formats.cells import CLEAR, split_pairs, split_path
from skuway.formats.dates import Dates
from skuway.formats.numbers import Numbers
from skuway.formats.options import ReadOptions
from skuway.formats.structure_files.rows import Cells, need_default_row
from skuway.formats.table import Table
from skuway.product.change import Value
from skuway.product.message import Message
from skuway.product.problem import Refused
from skuway.product.structure import name_key
from skuway.product.structure_change import CategoryChange
from skuway.product.values import refusal

_DATES = ("custom_design_from", "custom_design_to")
_NUMBERS = ("filter_price_range",)


def read_categories(table: Table, options: ReadOptions) -> Iterable[CategoryChange]:
    dates = Dates(options.date_order, lambda: table.cells_of(_DATES))
    numbers = Numbers(options.decimal_mark, lambda: table.cells_of(_NUMBERS))

    def value(column: str, cell: str | None) -> Value:
        if cell in (None, CLEAR):
            return None
        try:
            if column in _DATES:
                return dates.read(cell)
            return numbers.read(cell) if column in _NUMBERS else cell
        except Refused as refused:
            raise Refused(replace(refused.problem, field=column)) from None

    changes: dict[object, CategoryChange] = {}
    for row in table.rows():
        cells = Cells(table, row)
        name = cells.take("path")
        path = split_path(name)
        new = CategoryChange(name=name, path=path, action=options.action, origin=cells.origin)
        change = changes.setdefault(tuple(map(name_key, path)) or row.number, new)

        with cells.reading_into(change):
            if not path:
                remedy = Message("Write it from the root category down: Default Category/Chairs.")
                raise refusal("missing_name", "path", Message("The row has no path."), remedy)
            if (position := cells.take_number("position")) is not None:
                change.position = position

            values = change.values.setdefault(cells.take_store(options), {})
            values |= {code: value(code, cell) for code, cell in _named(cells, options).items()}

    for change in changes.values():
        need_default_row(change, change.values)
    return changes.values()


def _named(cells: Cells, options: ReadOptions) -> dict[str, str | None]:
    additional = split_pairs(cells.take("additional_attributes"), options.list_separator)
    named = {code: cell for code, cell in additional.items() if cell} | cells.take_rest()

    if "image_path" in named:
        named["image"] = named.pop("image_path")
    # Magento has one attribute set for categories.
    if (named.get("attribute_set_code") or "").lower() == "default":
        del named["attribute_set_code"]
    return named
