"""The fields that people see, filter by and edit: the shop's attributes, stock, and our own."""

from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace

from skuway.hub.catalog.records import State
from skuway.hub.catalog.search import stock
from skuway.product import values
from skuway.product.change import ADMIN, ProductChange, Value
from skuway.product.fields import split_field
from skuway.product.message import Message
from skuway.product.not_for_sale import LABELS
from skuway.product.structure import Attribute, Option, Scope, Structure
from skuway.product.types import PARENT_TYPES, PRODUCT_TYPES
from skuway.product.wording import BACKORDERS, category_labels


class FieldKind(StrEnum):
    TEXT = "text"
    LONG_TEXT = "long_text"
    PRICE = "price"
    NUMBER = "number"
    INTEGER = "integer"
    PERCENT = "percent"
    BOOLEAN = "boolean"
    SELECT = "select"
    MULTISELECT = "multiselect"
    DATE = "date"
    DATETIME = "datetime"
    MOMENT = "moment"


NUMBER_KINDS = (FieldKind.PRICE, FieldKind.NUMBER, FieldKind.INTEGER, FieldKind.PERCENT)
DATE_KINDS = (FieldKind.DATE, FieldKind.DATETIME, FieldKind.MOMENT)

SUPPLIER, MISSING_FROM = "supplier", "missing_from"
OF_SUPPLIERS = (SUPPLIER, MISSING_FROM)
"""Their options are a tenant's sources, which the shop's structure does not know."""

HUB_ONLY = (
    *OF_SUPPLIERS,
    "publication",
    "not_for_sale",
    "is_indexed",
    "has_suggestions",
    "completeness",
    "updated_at",
)
"""The fields that say something about a product, and are no part of it."""


class Field(Struct):
    code: str
    label: str
    kind: FieldKind
    options: list[Option] = []
    is_attribute: bool = False
    """It is read and edited under `values`. The other fields are worked out, or are lists."""
    scope: Scope = Scope.GLOBAL
    required: bool = False
    applies_to: list[str] = []
    """Product types; empty means all."""
    sortable: bool = True
    can_be_axis: bool = False
    """Whether a configurable product's variants may differ by it."""
    stock_column: str | None = None
    """Set for a field of the stock item or of an inventory source."""
    source: str | None = None
    store: str | None = None
    """Set for a field such as `name@fr`, which is one store view's own value."""

    def suits(self, product: ProductChange, structure: Structure) -> bool:
        """Tell whether a product's attribute set and type have this field."""
        attribute_set = structure.attribute_set(
            product.attribute_set or structure.default_attribute_set_id
        )
        is_in_set = self.stock_column or attribute_set is None or self.code in attribute_set.codes
        types = self.applies_to or PRODUCT_TYPES
        return bool(is_in_set) and (product.type_id or "simple") in types


# Magento lists these as attributes, but keeps them as stock, tier prices and images.
_NO_VALUES = ("quantity_and_stock_status", "tier_price", "links_exist")
_NO_VALUE_INPUTS = ("media_image", "gallery", "weee")
# Magento does not require them, yet a product without one vanishes from the shop.
_NEVER_EMPTY = ("status", "visibility")
_SHORT_LABELS = {"name": "Name", "status": "Enabled"}
_KINDS_BY_INPUT = {
    "price": FieldKind.PRICE,
    "boolean": FieldKind.BOOLEAN,
    "multiselect": FieldKind.MULTISELECT,
    "datetime": FieldKind.DATETIME,
}
_KINDS_BY_BACKEND = {
    "decimal": FieldKind.NUMBER,
    "int": FieldKind.INTEGER,
    "datetime": FieldKind.DATE,
    "text": FieldKind.LONG_TEXT,
}


def fields_of(structure: Structure) -> dict[str, Field]:
    attributes = [_field(one) for one in structure.attributes.values() if _holds_a_value(one)]
    fields = (*attributes, *_stock_fields(structure), *_own_fields(structure))
    return {field.code: field for field in fields}


def find_field(fields: dict[str, Field], structure: Structure, name: str) -> Field | None:
    """Find a field by its code, or as `name@fr` for one store view's own value."""
    code, store_code = split_field(name.strip().lower())
    field, store = fields.get(code), structure.store(store_code)
    if field is None or "@" not in name:
        return field
    if store is None or store.code == ADMIN or field.scope is Scope.GLOBAL:
        return None
    return replace(field, store=store.code)


def known_field(fields: dict[str, Field], structure: Structure, name: str) -> Field:
    if field := find_field(fields, structure, name):
        return field
    cause = Message("There is no field %(code)s.", code=values.shown(name))
    raise values.refusal("unknown_field", None, cause, values.choices(list(fields)))


def value_in(product: ProductChange, store: str, code: str) -> Value:
    """Return a store view's own value, or else the default one."""
    own = product.values.get(store, {}).get(code)
    return product.values.get(ADMIN, {}).get(code) if own is None else own


def _stock_fields(structure: Structure) -> list[Field]:
    with_stock = [one for one in PRODUCT_TYPES if one not in PARENT_TYPES]
    backorders = [Option(value, label) for value, label in BACKORDERS.items()]

    def field(column: str, label: str, kind: FieldKind, source: str | None = None) -> Field:
        is_for_parents = source is None and column in (stock.IN_STOCK, "manage_stock")
        return Field(
            f"{column}:{source.lower()}" if source else column,
            label,
            kind,
            backorders if kind is FieldKind.SELECT else [],
            is_attribute=True,
            required=source is None and column not in stock.SETTINGS,
            applies_to=[] if is_for_parents else with_stock,
            stock_column=column,
            source=source,
        )

    fields = [
        field(stock.QUANTITY, Message("Quantity"), FieldKind.NUMBER),
        field(stock.IN_STOCK, Message("In stock"), FieldKind.BOOLEAN),
        field("manage_stock", Message("Manage stock"), FieldKind.BOOLEAN),
        field("backorders", Message("Backorders"), FieldKind.SELECT),
        field("min_qty", Message("Out-of-stock threshold"), FieldKind.NUMBER),
        field("notify_stock_qty", Message("Low-stock alert"), FieldKind.NUMBER),
        field("min_sale_qty", Message("Least quantity in a cart"), FieldKind.NUMBER),
        field("max_sale_qty", Message("Greatest quantity in a cart"), FieldKind.NUMBER),
    ]
    for source in stock.other_sources(structure):
        quantity = Message("Quantity at %(source)s", source=source)
        in_stock = Message("In stock at %(source)s", source=source)
        fields.append(field(stock.QUANTITY, quantity, FieldKind.NUMBER, source))
        fields.append(field(stock.IN_STOCK, in_stock, FieldKind.BOOLEAN, source))
    return fields


def _own_fields(structure: Structure) -> list[Field]:
    states = [Option(state.value, state.capitalize()) for state in State]
    reasons = [Option(reason.value, label) for reason, label in LABELS.items()]
    types = [Option(type_id, type_id.capitalize()) for type_id in PRODUCT_TYPES]
    sets = [Option(one.id, one.name) for one in structure.attribute_sets]
    categories = [Option(id_, label) for id_, label in category_labels(structure).items()]
    websites = [Option(one.id, one.name) for one in structure.websites if one.code != ADMIN]

    def unsorted(code: str, label: str, options: list[Option]) -> Field:
        return Field(code, label, FieldKind.MULTISELECT, options, sortable=False)

    return [
        Field("sku", "SKU", FieldKind.TEXT),
        Field("publication", "In the shop", FieldKind.SELECT, states),
        unsorted("not_for_sale", "Why not for sale", reasons),
        Field("is_indexed", "Indexed by Magento", FieldKind.BOOLEAN, sortable=False),
        Field("has_suggestions", "Has suggestions", FieldKind.BOOLEAN, sortable=False),
        unsorted(SUPPLIER, Message("Supplier"), []),
        unsorted(MISSING_FROM, Message("Missing from supplier"), []),
        Field("completeness", "Completeness", FieldKind.PERCENT),
        Field("updated_at", "Last change", FieldKind.MOMENT),
        Field("attribute_set_id", "Attribute set", FieldKind.SELECT, sets),
        Field("type_id", "Type", FieldKind.SELECT, types),
        unsorted("category_ids", "Categories", categories),
        unsorted("website_ids", "Websites", websites),
    ]


def _holds_a_value(attribute: Attribute) -> bool:
    return (
        (attribute.visible or attribute.required)
        and attribute.backend != "static"
        and attribute.input not in _NO_VALUE_INPUTS
        and attribute.code not in _NO_VALUES
    )


def _field(attribute: Attribute) -> Field:
    kind, is_global = _kind(attribute), attribute.scope is Scope.GLOBAL
    return Field(
        attribute.code,
        _SHORT_LABELS.get(attribute.code, attribute.label),
        kind,
        attribute.options,
        is_attribute=True,
        scope=attribute.scope,
        required=attribute.required or attribute.code in _NEVER_EMPTY,
        applies_to=attribute.applies_to,
        sortable=kind is not FieldKind.MULTISELECT,
        can_be_axis=kind is FieldKind.SELECT and is_global and attribute.user_defined,
    )


def _kind(attribute: Attribute) -> FieldKind:
    if attribute.code == "status":
        return FieldKind.BOOLEAN
    if attribute.input == "select" and (attribute.options or attribute.user_defined):
        return FieldKind.SELECT

    by_backend = _KINDS_BY_BACKEND.get(attribute.backend, FieldKind.TEXT)
    return _KINDS_BY_INPUT.get(attribute.input, by_backend)
