"""Shopify's product CSV, with its present headers or its earlier ones.

The rows of one handle are a product. The first describes it, each with a price or an option is a
variant, and the others only add an image.
"""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from skuway.formats.supplier.layout import PARENT_SKU
from skuway.formats.supplier.presets.base import (
    Amounts,
    Cells,
    Item,
    Preset,
    flag_of,
    listed,
    path_of,
    sale,
    without_count,
)
from skuway.formats.supplier.vocabulary import BARCODE
from skuway.formats.table import Row, Table
from skuway.formats.table.grouping import Groups
from skuway.formats.table.headers import HeaderSearch
from skuway.product.message import Message
from skuway.product.slug import slug
from skuway.product.structure import name_key

_HANDLE = ("Handle", "URL handle")
_SKU = ("Variant SKU", "SKU")
_PRICE = ("Variant Price", "Price")
_FORMER_PRICE = ("Variant Compare At Price", "Compare-at price")
_QUANTITY = ("Variant Inventory Qty", "Inventory quantity")
_TRACKER = ("Variant Inventory Tracker", "Inventory tracker")
_POLICY = ("Variant Inventory Policy", "Continue selling when out of stock")
_IMAGE = ("Image Src", "Product image URL", "Image")
_DESCRIPTION = ("Body (HTML)", "Description")
_PUBLISHED = ("Published", "Published on online store")
_OF_THE_PRODUCT = ("Title", "Vendor", "Type", "Tags", "Status", "Product Category", *_PUBLISHED)
_OPTION_COLUMNS = ("Color", "Colour", "Size", "Material")
"""Files made by hand have these in place of `Option1 Name` and its value."""
_NO_OPTION = "default title"
_BARCODE_TYPE = re.compile(r"^'|^[a-z]+:", re.IGNORECASE)


class Shopify(Preset):
    header = HeaderSearch(
        lambda columns: "handle" in columns or "url_handle" in columns,
        Message('the column "%(sku_header)s"', sku_header="Handle"),
    )
    price_columns = (*_PRICE, *_FORMER_PRICE)
    vital_columns = (_PRICE,)

    def recognizes(self, table: Table) -> bool:
        cells = Cells(table)
        return cells.has(*_HANDLE) and cells.has("Variant SKU", "Option1 Value")

    def items(self, table: Table, amounts: Amounts) -> Iterator[Item]:
        get = Cells(table)
        for rows in Groups(table, lambda row: name_key(get(row, *_HANDLE)) or f"\n{row.number}"):
            yield from _Product(get, rows, amounts).items()


class _Product:
    def __init__(self, get: Cells, rows: list[Row], amounts: Amounts) -> None:
        self._get, self._rows, self._amounts = get, rows, amounts
        self._first = next((row for row in rows if get(row, "Title")), rows[0])
        self._handle = get(self._first, *_HANDLE)

    def items(self) -> Iterator[Item]:
        get = self._get
        variants = [
            row
            for row in self._rows
            if row.fault or get(row, *_SKU, *_PRICE, "Option1 Value") or self._options(row)
        ]
        product = self._described()
        if len(variants) <= 1 and not any(map(self._options, variants)):
            row = variants[0] if variants else self._first
            fields = self._variant_fields(row) | product.fields
            yield replace(
                product, row=row, fields=fields | {"sku": get(row, *_SKU) or self._handle}
            )
            return

        skus = [get(row, *_SKU).lower() for row in variants]
        parent = self._handle + "-group" * (self._handle.lower() in skus)
        for row in variants:
            for index in get.indexes(_OF_THE_PRODUCT):
                row.cells[index] = row.cells[index] or self._first.cells[index]
            options = self._options(row)
            fields = self._variant_fields(row) | {
                "sku": get(row, *_SKU) or slug(" ".join((self._handle, *options.values()))),
                "name": product.fields["name"]
                and f"{product.fields['name']} - {' / '.join(options.values())}",
                "status": product.fields["status"],
                PARENT_SKU: parent,
            }
            yield Item(row, fields, options, product.features)
        yield replace(product, fields=product.fields | {"sku": parent}, is_parent=True)

    def _described(self) -> Item:
        get, first = self._get, self._first
        status, published = get(first, "Status").lower(), flag_of(get(first, *_PUBLISHED))
        is_off = status in ("draft", "archived") or published == "0"
        images = sorted(
            self._rows, key=lambda row: self._amounts.number(get(row, "Image Position")) or 0
        )
        fields = {
            "name": get(first, "Title"),
            "description": get(first, *_DESCRIPTION),
            "meta_title": get(first, "SEO Title"),
            "meta_description": get(first, "SEO Description"),
            "status": "2" if is_off else "1" if status or published else "",
            "additional_images": listed(get(row, *_IMAGE) for row in images),
        }
        category = path_of(get(first, "Type") or get(first, "Product Category"))
        numbers = [row.number for row in self._rows]
        return Item(first, fields, {}, {"brand": get(first, "Vendor")}, [category], False, numbers)

    def _options(self, row: Row) -> dict[str, str]:
        get = self._get
        named = {
            get(row, f"Option{n} Name") or get(self._first, f"Option{n} Name"): value
            for n in (1, 2, 3)
            if (value := get(row, f"Option{n} Value")) and value.lower() != _NO_OPTION
        }
        if named or get.has("Option1 Value"):
            return named
        return {header: value for header in _OPTION_COLUMNS if (value := get(row, header))}

    def _variant_fields(self, row: Row) -> dict[str, str]:
        get = self._get
        price, former = get(row, *_PRICE), get(row, *_FORMER_PRICE)
        # A compare-at price that cannot be read is passed on, to be refused.
        before, today = self._amounts.number(former or "0"), self._amounts.number(price)
        is_on_sale = before is None or before > (today or 0)
        prices = (former, price) if is_on_sale and price else (price, "")
        barcodes = get(row, "Variant Barcode", "Barcode", "Variant Barcodes", "Barcodes")
        grams = get(row, "Variant Grams", "Weight value (grams)")

        fields = {
            **sale(*prices, is_known=get.has(*_FORMER_PRICE)),
            "cost": get(row, "Cost per item"),
            "weight": self._amounts.weight(grams, "g"),
            BARCODE: _BARCODE_TYPE.sub("", barcodes.partition(";")[0].strip()),
            "additional_images": listed([get(row, "Variant Image", "Variant image URL")]),
            "qty": get(row, *_QUANTITY),
        }
        if get(row, *_POLICY).lower() == "continue":
            fields |= {"allow_backorders": "1", "is_in_stock": "1"}
        elif get.has(*_POLICY):
            fields["allow_backorders"] = "use config"
        if get.has(*_TRACKER) and not get(row, *_TRACKER) and not fields["qty"]:
            fields |= without_count(True)
        return fields
