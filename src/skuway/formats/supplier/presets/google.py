"""Google Merchant Center's product data, as RSS, Atom or a table."""

import re
from collections.abc import Collection, Iterator
from itertools import takewhile

from skuway.formats.availability import says_in_stock
from skuway.formats.cells import CLEAR
from skuway.formats.documents.document import Document
from skuway.formats.documents.flattening import ListCell, members_of
from skuway.formats.supplier.layout import PARENT_SKU
from skuway.formats.supplier.presets.base import (
    Amounts,
    Cells,
    Item,
    Preset,
    first_of,
    listed,
    path_of,
    sale,
    without_count,
)
from skuway.formats.supplier.vocabulary import BARCODE
from skuway.formats.table import Row, Table
from skuway.formats.table.grouping import Groups
from skuway.formats.table.headers import HeaderSearch
from skuway.formats.table.record_table import RecordTable
from skuway.product.change import sku_key
from skuway.product.message import Message

_VARIANT_ATTRIBUTES = ("color", "size", "material", "pattern", "age_group", "gender")
_BETWEEN_URLS = re.compile(r"\s*,\s*(?=https?://)")


class Google(Preset):
    header = HeaderSearch(
        lambda columns: "id" in columns or "g:id" in columns,
        Message('the column "%(sku_header)s"', sku_header="id"),
    )
    price_columns = ("g:price", "price")
    vital_columns = (("g:price", "price", "g:availability", "availability"),)

    def open_document(
        self, document: Document, records: str | None, wanted: Collection[str] | None
    ) -> Table:
        return RecordTable(document, records or "item|entry", wanted)

    def recognizes(self, table: Table) -> bool:
        columns = set(table.columns)
        return "g:id" in columns or {"id", "title", "link", "image_link"} <= columns

    def items(self, table: Table, amounts: Amounts) -> Iterator[Item]:
        cells = Cells(table)

        def get(row: Row, *names: str) -> str:
            """Google's own element goes before one of RSS or Atom with the same name."""
            return cells(row, *(header for name in names for header in (f"g:{name}", name)))

        def group_of(row: Row) -> str:
            return sku_key(get(row, "item_group_id")) or f"\n{row.number}"

        def item_of(row: Row) -> Item:
            more_images = members_of(get(row, "additional_image_link"))
            fields = {
                "sku": get(row, "id"),
                "name": first_of(get(row, "title")),
                "description": first_of(get(row, "description", "summary")),
                BARCODE: first_of(get(row, "gtin")),
                "cost": get(row, "cost_of_goods_sold"),
                "weight": amounts.weight(get(row, "product_weight", "shipping_weight")),
                "additional_images": listed(
                    [get(row, "image_link")]
                    + [url for cell in more_images for url in _BETWEEN_URLS.split(cell)]
                ),
                **sale(get(row, "price"), get(row, "sale_price"), is_known=True),
                **_sale_dates(get(row, "sale_price"), get(row, "sale_price_effective_date")),
                **_stock(get(row, "availability"), get(row, "quantity", "sell_on_google_quantity")),
            }
            features = {name: get(row, name) for name in ("brand", "mpn", *_VARIANT_ATTRIBUTES)}
            return Item(row, fields, {}, features, _categories(get(row, "product_type")))

        for rows in Groups(table, group_of):
            yield from _with_parent(list(map(item_of, rows)), get(rows[0], "item_group_id"))


def _with_parent(variants: list[Item], group: str) -> Iterator[Item]:
    """A group's products differ by some attributes. Without any, each stands alone."""
    axes = [
        name
        for name in _VARIANT_ATTRIBUTES
        if len({one.features[name].casefold() for one in variants}) > 1
    ]
    if not (group and axes):
        yield from variants
        return

    # Some feeds use a variant's own id for its group.
    if sku_key(group) in {sku_key(one.fields["sku"]) for one in variants}:
        group += "-group"
    for variant in variants:
        variant.fields[PARENT_SKU] = group
        variant.options = {name: variant.features.pop(name) for name in axes}
    yield from variants

    first = variants[0]
    fields = {name: first.fields[name] for name in ("description", "additional_images")}
    fields |= {"sku": group, "name": _common_title([one.fields["name"] for one in variants])}
    yield Item(first.row, fields, {}, first.features, first.categories, is_parent=True)


def _common_title(titles: list[str]) -> str:
    """`Stool - Red` and `Stool - Blue` give `Stool`."""
    columns = zip(*map(str.split, titles), strict=False)
    words = [same[0] for same in takewhile(lambda column: len(set(column)) == 1, columns)]
    return " ".join(words).rstrip(" -–,/|(:") or titles[0]


def _sale_dates(sale_price: str, period: str) -> dict[str, str]:
    """Magento's sales run for whole days."""
    start, _, end = period.partition("/")
    days = [moment.strip().partition("T")[0] or CLEAR for moment in (start, end)]
    return (
        dict(zip(("special_from_date", "special_to_date"), days, strict=True)) if sale_price else {}
    )


def _stock(availability: str, quantity: str) -> dict[str, str]:
    is_in_stock = says_in_stock(availability)
    if quantity or is_in_stock is None:
        return {"qty": quantity, "is_in_stock": availability}
    return without_count(is_in_stock)


def _categories(cell: str) -> list[tuple[str, ...]]:
    return list(map(path_of, cell.members if isinstance(cell, ListCell) else cell.split(",")))
