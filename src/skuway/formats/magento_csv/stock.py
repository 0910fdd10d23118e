"""The stock item: a column for each of its fields."""

from collections.abc import Callable, Mapping
from decimal import Decimal
from functools import partial

from skuway.formats.cells import CLEAR, cannot_be_cleared
from skuway.formats.magento_csv.columns import STOCK_COLUMN_OF
from skuway.formats.magento_csv.context import Aspect, RowReading, Rows, Spelling
from skuway.formats.numbers import plain, without_zero_fraction
from skuway.product.change import ADMIN, ProductChange, Value
from skuway.product.structure import Structure

QUANTITIES = frozenset(
    ("qty", "min_qty", "min_sale_qty", "max_sale_qty", "notify_stock_qty", "qty_increments")
)

_SWITCH_OF = {
    field: f"use_config_{field}"
    for field in STOCK_COLUMN_OF
    if f"use_config_{field}" in STOCK_COLUMN_OF
} | {"enable_qty_increments": "use_config_enable_qty_inc"}
"""The fields that follow the shop's settings until their switch is turned off."""

_STOCK_WORDS = {"in stock": 1, "out of stock": 0}


def aspects(spelling: Spelling) -> list[Aspect]:
    return [
        Aspect((column,), partial(_read, column, field, _parser(field, spelling)), is_global=True)
        for field, name in STOCK_COLUMN_OF.items()
        for column in dict.fromkeys((field, name))
    ]


def convert(change: ProductChange, rows: Rows, structure: Structure) -> None:
    for field, value in change.stock.items():
        if field in STOCK_COLUMN_OF and value is not None:
            text = plain(value) if isinstance(value, int | Decimal) else str(value)
            rows[ADMIN][STOCK_COLUMN_OF[field]] = text


def _read(
    column: str,
    field: str,
    parse: Callable[[str], Value],
    cells: Mapping[str, str],
    row: RowReading,
) -> None:
    text, stock = cells[column], row.change.stock
    if field in _SWITCH_OF and text.lower() in ("use config", "use_config", CLEAR.lower()):
        stock[_SWITCH_OF[field]] = 1
        return

    if text == CLEAR and field == "is_in_stock":
        raise cannot_be_cleared()

    value = None if text == CLEAR else parse(text)
    if stock.get(field, value) != value and not field.startswith("use_config_"):
        row.warn_of_two_values(column)
    stock[field] = value
    # As in Magento, a setting other than 0 turns its switch off unless the row gives the switch.
    if field in _SWITCH_OF and stock[field]:
        stock.setdefault(_SWITCH_OF[field], 0)


def _parser(field: str, spelling: Spelling) -> Callable[[str], Value]:
    if field in QUANTITIES:
        return spelling.number
    if field == "backorders":
        return partial(_backorders, spelling)
    return partial(stock_flag, spelling)


def _backorders(spelling: Spelling, text: str) -> int:
    """0 is no, 1 is yes, and 2 is yes with a notice to the customer."""
    return 2 if without_zero_fraction(text) == "2" else spelling.flag(text)


def stock_flag(spelling: Spelling, text: str) -> int:
    word = text.lower()
    return _STOCK_WORDS[word] if word in _STOCK_WORDS else spelling.flag(text)
