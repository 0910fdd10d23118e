"""WooCommerce's product CSV, with English headers."""

import re
from collections.abc import Iterator

from skuway.formats.cells import CLEAR
from skuway.formats.numbers import without_zero_fraction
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
from skuway.formats.table.headers import HeaderSearch
from skuway.product.message import Message
from skuway.product.problem import Problem
from skuway.product.slug import slug

_VISIBILITY = {"hidden": "1", "catalog": "2", "search": "3", "visible": "4"}
_WEIGHT = re.compile(r"weight_\((\w+)\)")
_ATTRIBUTE = re.compile(r"attribute_([0-9]+)_name")
_TIME = re.compile(r"[ T][0-9]{1,2}:[0-9]{2}.*")
_BETWEEN_MEMBERS = re.compile(r"(?<!\\),")


class WooCommerce(Preset):
    header = HeaderSearch(
        lambda columns: "sku" in columns and not {"type", "regular_price"}.isdisjoint(columns),
        Message("the columns SKU and Type, in English"),
    )
    price_columns = ("Regular price", "Sale price")
    vital_columns = (("Regular price",),)

    def recognizes(self, table: Table) -> bool:
        return {"sku", "type", "regular_price"} <= set(table.columns)

    def items(self, table: Table, amounts: Amounts) -> Iterator[Item]:
        return map(_Export(table, amounts).item, table.scan())


class _Export:
    def __init__(self, table: Table, amounts: Amounts) -> None:
        self._table, self._get, self._amounts = table, Cells(table), amounts
        self._weight = next(filter(None, map(_WEIGHT.fullmatch, table.columns)), None)
        self._attributes = [one[1] for one in map(_ATTRIBUTE.fullmatch, table.columns) if one]

        self._skus: dict[str, str] = {}
        """By `id:123`, as other rows name a product."""
        for row in table.scan():
            self._skus[self._id(row)] = self._get(row, "SKU")

    def item(self, row: Row) -> Item:
        get = self._get
        types = set(_members(get(row, "Type").lower()))
        parent = self._sku_of(get(row, "Parent")) if "variation" in types else ""
        is_parent = not types.isdisjoint(("variable", "grouped"))
        fields = {
            "sku": get(row, "SKU") or self._sku_of(self._id(row)),
            "name": get(row, "Name"),
            "description": _with_line_breaks(get(row, "Description")),
            "short_description": _with_line_breaks(get(row, "Short description")),
            "status": get(row, "Published")
            and ("1" if flag_of(get(row, "Published")) == "1" else "2"),
            "visibility": "" if parent else _VISIBILITY.get(get(row, "Visibility in catalog"), ""),
            "additional_images": listed(_members(get(row, "Images"))),
            "upsell_skus": listed(map(self._sku_of, _members(get(row, "Upsells")))),
            "crosssell_skus": listed(map(self._sku_of, _members(get(row, "Cross-sells")))),
            PARENT_SKU: parent,
        }
        if "grouped" in types:
            members = map(self._sku_of, _members(get(row, "Grouped products")))
            fields |= {"product_type": "grouped", "associated_skus": listed(members)}
        elif is_parent:
            fields["product_type"] = "configurable"
        else:
            fields |= self._for_sale(row)
            fields["product_type"] = "virtual" if "virtual" in types else ""
        if "external" in types and not row.fault:
            cause = Message("This product is sold on another site, and Magento has no such type.")
            row.fault = Problem("unknown_type", cause, field="Type", origin=self._table.origin(row))

        values = {
            name: get(row, f"Attribute {number} value(s)").replace("\\,", ",")
            for number in self._attributes
            if (name := get(row, f"Attribute {number} name"))
        }
        # A variation that leaves an attribute empty stands for any of its values.
        options = {name: value for name, value in values.items() if parent and value}
        words = (parent, *options.values()) if parent else (fields["name"],)
        fields["sku"] = fields["sku"] or slug(" ".join(words))
        features = {"brand": get(row, "Brands")} | ({} if parent or is_parent else values)
        categories = list(map(path_of, _members(get(row, "Categories"))))
        return Item(row, fields, options, features, categories, is_parent)

    def _for_sale(self, row: Row) -> dict[str, str]:
        get = self._get
        sale_price, quantity, flag = (
            get(row, "Sale price"),
            get(row, "Stock"),
            flag_of(get(row, "In stock?")),
        )
        fields = sale(get(row, "Regular price"), sale_price, is_known=get.has("Sale price"))
        fields[BARCODE] = get(row, "GTIN, UPC, EAN, or ISBN")
        if sale_price:
            fields["special_from_date"] = _TIME.sub("", get(row, "Date sale price starts")) or CLEAR
            fields["special_to_date"] = _TIME.sub("", get(row, "Date sale price ends")) or CLEAR
        if self._weight:
            fields["weight"] = self._amounts.weight(get(row, self._weight[0]), self._weight[1])

        if quantity and quantity != "parent":
            fields |= {"qty": quantity, "is_in_stock": flag and str(int(flag != "0"))}
            backorders = {"1": "1", "notify": "2"}.get(flag_of(get(row, "Backorders allowed?")))
            fields |= {"allow_backorders": backorders or "use config", "manage_stock": "use config"}
        elif flag:
            fields |= without_count(flag != "0")
        return fields

    def _id(self, row: Row) -> str:
        number = without_zero_fraction(self._get(row, "ID"))
        return f"id:{number}" if number.isdecimal() else ""

    def _sku_of(self, reference: str) -> str:
        """WooCommerce needs no SKU, and Magento does."""
        if not reference.startswith("id:"):
            return reference
        return self._skus.get(reference) or f"wc-{reference.removeprefix('id:')}"


def _members(cell: str) -> list[str]:
    members = (one.replace("\\,", ",").strip() for one in _BETWEEN_MEMBERS.split(cell))
    return list(filter(None, members))


def _with_line_breaks(text: str) -> str:
    r"""The export writes a line break as `\n`, and those two characters as `\\n`."""
    return "\\n".join(piece.replace("\\n", "\n") for piece in text.split("\\\\n"))
