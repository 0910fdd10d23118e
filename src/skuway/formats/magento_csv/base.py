"""What a product is: its SKU, type and attribute set."""

from collections.abc import Mapping

from skuway.formats.magento_csv.columns import ATTRIBUTE_SET, KEEP_OLD_URLS, SKU, STORE, TYPE
from skuway.formats.magento_csv.context import Aspect, RowReading, Rows
from skuway.product.change import ADMIN, ProductChange
from skuway.product.structure import Structure


def read(cells: Mapping[str, str], row: RowReading) -> None:
    change = row.change
    if TYPE in cells:
        change.type_id = cells[TYPE].lower()
    if ATTRIBUTE_SET in cells:
        change.attribute_set = cells[ATTRIBUTE_SET]
    if KEEP_OLD_URLS in cells:
        change.keep_old_urls = bool(row.spelling.flag(cells[KEEP_OLD_URLS]))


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


ASPECT = Aspect((KEEP_OLD_URLS, TYPE, ATTRIBUTE_SET), read)
