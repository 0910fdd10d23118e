"""What a supplier's columns mean."""

from collections.abc import Iterator
from enum import StrEnum

from msgspec import Struct

from skuway.formats.formulas import parse
from skuway.formats.magento_csv import columns
from skuway.formats.magento_csv.attributes import attribute_of
from skuway.formats.options import DateOrder, DecimalMark
from skuway.product.structure import Structure
from skuway.product.validation.fixed_taxes import TAX_INPUT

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


class PresetName(StrEnum):
    GOOGLE = "google"
    BMECAT = "bmecat"
    SHOPIFY = "shopify"
    WOOCOMMERCE = "woocommerce"


class WeightUnit(StrEnum):
    KILOGRAM = "kg"
    POUND = "lb"


class Column(Struct, omit_defaults=True):
    """A header may stand in several, and so feed several fields."""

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

    preset: PresetName | None = None
    """Gives the fields that no column or formula does."""
    weight_unit: WeightUnit | None = None
    """The shop's, for a preset. None is pounds in a shop that sells in US dollars, else kg."""
    records: str | None = None
    """The XML element or JSON list that is a product. None finds it."""
    sheets: list[str] = []
    """A workbook's sheets, or a ZIP's file. Empty is the first that has the header."""
    header_row: int | None = None
    """None finds it. With 0 there is no header, and the columns are A, B, C."""
    formulas: dict[str, str] = {}
    """By `field` or `field@view`, computed in this order. A formula wins over a column."""
    filter: str | None = None
    """A formula. The rows for which it is false are passed over."""
    sku_prefix: str = ""
    stock_source: str | None = None
    """The inventory source that takes the quantities, in place of the default one."""
    match_by: str | None = None
    """The attribute by which a row finds its product, in place of the SKU."""

    @property
    def gives_skus(self) -> bool:
        return self.preset is not None or self.gives(columns.SKU)

    def header_of(self, field: str) -> str | None:
        return next((column.header for column in self.columns if column.field == field), None)

    def gives(self, field: str) -> bool:
        """Whether a column or a formula gives this field."""
        return field in self.formulas or self.header_of(field) is not None

    def headers_for(self, field: str) -> list[str]:
        """Return the columns from which a field comes."""
        if field not in self.formulas:
            return [column.header for column in self.columns if column.field == field]
        named = parse(self.formulas[field]).columns.values()
        return [self.header_of(name) or name for name in named]

    def used_headers(self) -> Iterator[str]:
        yield from (column.header for column in self.columns if column.field)
        for text in filter(None, (*self.formulas.values(), self.filter)):
            yield from parse(text).columns.values()


def offered_fields(structure: Structure) -> dict[str, str]:
    """Return the label of each field that a column is likely to feed, by its code."""
    attributes = [
        one
        for one in structure.attributes.values()
        if one.visible and one.input != "media_image" and is_attribute(one.code, structure)
    ]
    attributes.sort(key=lambda one: (one.label or one.code).casefold())
    return {field: field for field in OWN_FIELDS} | {
        one.code: one.label or one.code for one in attributes if one.code not in OWN_FIELDS
    }


def identifying_attributes(structure: Structure) -> list[str]:
    """Name the attributes whose value can tell one product from all others."""
    return [
        one.code
        for one in structure.attributes.values()
        if one.input in ("text", "textarea") and one.visible and attribute_of(one.code, structure)
    ]


def is_attribute(field: str, structure: Structure) -> bool:
    """A fixed product tax has a column too, though it is kept apart from the values."""
    attribute = structure.attribute(field)
    return bool(attribute_of(field, structure) or (attribute and attribute.input == TAX_INPUT))


def split_target(target: str) -> tuple[str, str]:
    """Split `name@fr` into a field and a store view, which is empty for the default."""
    field, _, store = target.partition("@")
    return field.strip(), store.strip()
