"""What a product is: its SKU, type and attribute set."""

from collections.abc import Mapping

from skuway.formats.cells import CLEAR, cannot_be_cleared
from skuway.formats.currencies import check_currency
from skuway.formats.magento_csv.columns import (
    ATTRIBUTE_SET,
    CURRENCY,
    KEEP_OLD_URLS,
    SKU,
    STORE,
    TYPE,
)
from skuway.formats.magento_csv.context import Aspect, RowReading, Rows
from skuway.product.change import ADMIN, ProductChange
from skuway.product.structure import Structure


def read(cells: Mapping[str, str], row: RowReading) -> None:
    change = row.change
    if TYPE in cells:
        change.type_id = _later(TYPE, change.type_id, cells[TYPE], row).lower()
    if ATTRIBUTE_SET in cells:
        change.attribute_set = _later(
            ATTRIBUTE_SET, change.attribute_set, cells[ATTRIBUTE_SET], row
        )
    if cells.get(KEEP_OLD_URLS, CLEAR) != CLEAR:
        change.keep_old_urls = bool(row.spelling.flag(cells[KEEP_OLD_URLS]))


def _later(column: str, earlier: object, cell: str, row: RowReading) -> str:
    if cell == CLEAR:
        raise cannot_be_cleared(column)
    if earlier is not None and str(earlier).lower() != cell.lower():
        row.warn_of_two_values(column)
    return cell


def _read_currency(cells: Mapping[str, str], row: RowReading) -> None:
    if cells[CURRENCY] != CLEAR and (currency := row.spelling.numbers.currency):
        check_currency(cells[CURRENCY], currency)


def convert(change: ProductChange, rows: Rows, structure: Structure) -> None:
    image_stores = [image.store for image in change.images.put] if change.images else []
    for store in dict.fromkeys((ADMIN, *change.values, *image_stores)):
        rows[store] = {
            SKU: change.sku,
            STORE: "" if store == ADMIN else store,
            ATTRIBUTE_SET: "" if change.attribute_set is None else str(change.attribute_set),
            TYPE: change.type_id or "",
        }
        if change.keep_old_urls is not None:
            rows[store][KEEP_OLD_URLS] = str(int(change.keep_old_urls))


ASPECT = Aspect((KEEP_OLD_URLS, TYPE, ATTRIBUTE_SET), read, is_global=True)
CURRENCY_ASPECT = Aspect((CURRENCY,), _read_currency)
