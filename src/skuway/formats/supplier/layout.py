"""What a supplier's columns mean."""

from collections import Counter

from msgspec import Struct

from skuway.formats.files import codec
from skuway.formats.magento_csv import columns
from skuway.formats.magento_csv.attributes import attribute_of
from skuway.formats.options import DateOrder, DecimalMark
from skuway.formats.table import column_name
from skuway.product.message import Message
from skuway.product.structure import Structure
from skuway.product.values import choices, refusal, shown

PARENT_SKU = "parent_sku"
PARENT_NAME = "parent_name"

LISTS = (
    *("categories", "additional_images", "product_websites"),
    *("related_skus", "crosssell_skus", "upsell_skus"),
)
"""Several columns may feed one of these, as `Photo 1` and `Photo 2` do."""

OWN_FIELDS = (
    *(columns.SKU, columns.ATTRIBUTE_SET, columns.TYPE, "qty", "is_in_stock", columns.CURRENCY),
    *(*LISTS, PARENT_SKU, PARENT_NAME),
)
"""The fields that are offered beside the shop's attributes."""


class Column(Struct, omit_defaults=True):
    header: str
    field: str | None = None
    """An attribute's code, or a column of Magento's CSV. None leaves the column out."""
    store: str | None = None
    """The store view that an attribute's value is for."""
    example: str = ""


class Layout(Struct):
    columns: list[Column] = []
    fixed: dict[str, str] = {}
    """By field, the value for rows that give none."""
    vary_by: list[str] = []
    """The attributes by which the rows of one `parent_sku` differ."""
    encoding: str = "utf-8"
    decimal_mark: DecimalMark | None = None
    date_order: DateOrder | None = None
    list_separator: str = ","

    def header_of(self, field: str) -> str | None:
        return next((column.header for column in self.columns if column.field == field), None)


def offered_fields(structure: Structure) -> dict[str, str]:
    """Return the label of each field that a column is likely to feed, by its code."""
    attributes = [
        one
        for one in structure.attributes.values()
        if one.visible and one.input != "media_image" and attribute_of(one.code, structure)
    ]
    attributes.sort(key=lambda one: (one.label or one.code).casefold())
    return {field: field for field in OWN_FIELDS} | {
        one.code: one.label or one.code for one in attributes if one.code not in OWN_FIELDS
    }


def check_layout(layout: Layout, structure: Structure) -> None:
    """Raise Refused for a mapping that could not be followed. One without a SKU may be saved."""
    codec(layout.encoding, "The mapping")
    if len(layout.list_separator) != 1 or layout.list_separator in '"/\r\n':
        cause = Message(
            "The list separator must be one character, such as a comma, a semicolon or a bar."
        )
        raise refusal("bad_separator", "list_separator", cause)

    mapped = [column for column in layout.columns if column.field]
    for field in (*(column.field for column in mapped), *layout.fixed):
        _check_field(str(field), structure)
    for column in mapped:
        _check_store(column, structure)
    _check_repeats(layout, mapped)
    _check_variation(layout, structure)


def _check_field(field: str, structure: Structure) -> None:
    is_column = field in columns.NOT_ATTRIBUTES and field not in (columns.ITEM, columns.DETAILS)
    if not (is_column or field in OWN_FIELDS or attribute_of(field, structure)):
        cause = Message(
            "%(field)s is neither an attribute nor a column of Magento's CSV.", field=shown(field)
        )
        raise refusal("unknown_field", None, cause, choices(list(offered_fields(structure))))


def _check_store(column: Column, structure: Structure) -> None:
    if column.store is None:
        return
    if structure.store(column.store) is None:
        cause = Message("%(store)s is not a store view.", store=shown(column.store))
        remedy = choices([store.code for store in structure.stores])
        raise refusal("unknown_store", column.header, cause, remedy)
    attribute = attribute_of(str(column.field), structure)
    if attribute is None or attribute.scope == "global":
        cause = Message("%(field)s is the same in all store views.", field=shown(column.field))
        raise refusal("not_by_store", column.header, cause, Message("Map it without a store view."))


def _check_repeats(layout: Layout, mapped: list[Column]) -> None:
    for header, count in Counter(column_name(one.header) for one in layout.columns).items():
        if count > 1 or not header:
            cause = Message(
                "Each column needs a header of its own, and %(header)s is not one.",
                header=shown(header),
            )
            raise refusal("repeated_column", None, cause)
    for (field, _), count in Counter((one.field, one.store) for one in mapped).items():
        if count > 1 and field not in LISTS:
            cause = Message(
                "%(count)s columns are mapped to %(field)s.", count=count, field=shown(field)
            )
            raise refusal("repeated_field", None, cause, Message("Keep one."))


def _check_variation(layout: Layout, structure: Structure) -> None:
    for code in layout.vary_by:
        attribute = structure.attributes.get(code)
        if attribute is None or attribute.input != "select" or not layout.header_of(code):
            cause = Message("Variants cannot differ by %(code)s.", code=shown(code))
            remedy = Message("Name a select attribute that a column is mapped to.")
            raise refusal("bad_axis", "vary_by", cause, remedy)
    if bool(layout.vary_by) != bool(layout.header_of(PARENT_SKU)):
        cause = Message(
            "Configurable products need a column for their SKU, and attributes to vary by."
        )
        raise refusal("bad_axis", "vary_by", cause, Message("Give both, or neither."))
