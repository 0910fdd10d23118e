"""The fields that people see, filter by and edit: the shop's attributes, and a few of ours."""

from enum import StrEnum

from msgspec import Struct

from skuway.hub.catalog.records import State
from skuway.product.change import ADMIN, ProductChange, Value
from skuway.product.structure import Attribute, Option, Scope, Structure
from skuway.product.types import PRODUCT_TYPES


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


class Field(Struct):
    code: str
    label: str
    kind: FieldKind
    options: list[Option] = []
    is_attribute: bool = False
    """Only attributes are edited as values. The other fields are worked out, or are lists."""
    scope: Scope = Scope.GLOBAL
    required: bool = False
    applies_to: list[str] = []
    """Product types; empty means all."""
    sortable: bool = True
    can_be_axis: bool = False
    """Whether a configurable product's variants may differ by it."""

    def suits(self, product: ProductChange, structure: Structure) -> bool:
        """Tell whether a product's family and type have this field."""
        family = structure.attribute_set(
            product.attribute_set or structure.default_attribute_set_id
        )
        is_in_family = family is None or self.code in family.codes
        return is_in_family and (product.type_id or "simple") in (self.applies_to or PRODUCT_TYPES)


# Magento lists these as attributes, but keeps them as stock, tier prices and images.
_NO_VALUES = ("quantity_and_stock_status", "tier_price", "links_exist")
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
    return {field.code: field for field in (*attributes, *_own_fields(structure))}


def value_in(product: ProductChange, store: str, code: str) -> Value:
    """Return a store view's own value, or else the default one."""
    own = product.values.get(store, {}).get(code)
    return product.values.get(ADMIN, {}).get(code) if own is None else own


def _own_fields(structure: Structure) -> list[Field]:
    states = [Option(state.value, state.capitalize()) for state in State]
    types = [Option(type_id, type_id.capitalize()) for type_id in PRODUCT_TYPES]
    families = [Option(one.id, one.name) for one in structure.attribute_sets]
    websites = [Option(one.id, one.name) for one in structure.websites if one.code != ADMIN]

    return [
        Field("sku", "SKU", FieldKind.TEXT),
        Field("publication", "In the shop", FieldKind.SELECT, states),
        Field("completeness", "Completeness", FieldKind.PERCENT),
        Field("updated_at", "Last change", FieldKind.MOMENT),
        Field("attribute_set_id", "Family", FieldKind.SELECT, families),
        Field("type_id", "Type", FieldKind.SELECT, types),
        Field(
            "category_ids",
            "Categories",
            FieldKind.MULTISELECT,
            _categories(structure),
            sortable=False,
        ),
        Field("website_ids", "Websites", FieldKind.MULTISELECT, websites, sortable=False),
    ]


def _categories(structure: Structure) -> list[Option]:
    """Name each by its path, without the root where there is only one."""
    start = 1 if len({node.path[0] for node in structure.categories}) == 1 else 0
    return [
        Option(node.id, " / ".join(node.path[start:] or node.path))
        for node in sorted(structure.categories, key=lambda node: node.path)
    ]


def _holds_a_value(attribute: Attribute) -> bool:
    return (
        (attribute.visible or attribute.required)
        and attribute.backend != "static"
        and attribute.input not in ("media_image", "gallery")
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
        required=attribute.required or attribute.code == "status",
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
