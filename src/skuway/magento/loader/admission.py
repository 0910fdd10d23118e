"""The checks that depend on a product's type and set, which only the shop may know."""

from copy import copy
from typing import Any, NamedTuple

from skuway.magento.loader.batch import Batch, Product
from skuway.magento.loader.draft import Place, Stored
from skuway.magento.loader.entities import unknown_sku
from skuway.magento.loader.slots import stored_default
from skuway.magento.schema import VALUE_TYPES
from skuway.product.change import Action, Members, ProductChange
from skuway.product.problem import Refused
from skuway.product.structure import Attribute, Structure
from skuway.product.values import refusal

PARENT_TYPES = ("configurable", "bundle", "grouped")

_TYPE_OF_PART = {
    "axes": "configurable",
    "variants": "configurable",
    "bundle": "bundle",
    "download_links": "downloadable",
    "download_samples": "downloadable",
}
# Magento requires these without giving them a default.
_OUR_DEFAULTS = {
    "price_view": "0",
    "links_purchased_separately": "0",
    "links_title": "Links",
    "samples_title": "Samples",
}
# Magento behaves the same without a row for these defaults, and each row fires several triggers.
_NEEDLESS_DEFAULTS = {
    "options_container",
    "quantity_and_stock_status",
    "msrp_display_actual_price_type",
}


class Kind(NamedTuple):
    """What an attribute set and a product type ask for together."""

    attribute_ids: frozenset[int]
    defaults: dict[Place, Stored]
    required: list[Attribute]


def admit(batch: Batch) -> None:
    structure = batch.structure
    kinds: dict[tuple[int, str], Kind] = {}

    def check(product: Product) -> None:
        product.set_id = product.set_id or structure.default_attribute_set_id
        key = (product.set_id, product.type_id)
        kind = kinds.get(key) or kinds.setdefault(key, _kind(structure, *key))

        _check_type(product)
        _drop_foreign_values(structure, kind, product)
        if product.starts_afresh:
            _start_afresh(structure, kind, product)
        _check_required(structure, kind, product)

    batch.admit(check)


def _kind(structure: Structure, set_id: int, type_id: str) -> Kind:
    attribute_set = structure.attribute_set(set_id)
    attributes = [
        attribute
        for code, attribute in structure.attributes.items()
        if attribute_set
        and code in attribute_set.codes
        and attribute.backend in VALUE_TYPES
        and (not attribute.applies_to or type_id in attribute.applies_to)
    ]
    defaults = {
        (attribute.id, 0): stored_default(attribute, default)
        for attribute in attributes
        if (default := attribute.default or _OUR_DEFAULTS.get(attribute.code))
        and attribute.code not in _NEEDLESS_DEFAULTS
    }
    required = [attribute for attribute in attributes if attribute.required and attribute.visible]
    return Kind(frozenset(attribute.id for attribute in attributes), defaults, required)


def _check_type(product: Product) -> None:
    change = product.change
    if product.entity and product.entity.type_id != product.type_id:
        _leave_type(product, product.entity.type_id)

    for name, type_id in _TYPE_OF_PART.items():
        members = getattr(change, name)
        if members is not None and members.put and type_id != product.type_id:
            raise _wrong_type(product, name, type_id)

    grouped = change.links.get("associated")
    if grouped and grouped.put and product.type_id != "grouped":
        raise _wrong_type(product, "associated", "grouped")


def _leave_type(product: Product, old_type: str) -> None:
    """Take out what only the old type can have. A parent's children never go by mistake."""
    change = product.change = copy(product.change)
    if old_type in PARENT_TYPES and change.action is not Action.REPLACE:
        raise refusal(
            "type_change",
            "product_type",
            f"The product is {old_type}, and would lose its children as {product.type_id}.",
            "Correct the type, or import it in replace mode.",
        )

    for name, type_id in _TYPE_OF_PART.items():
        if type_id == old_type:
            setattr(change, name, Members[Any](exact=True))


def _wrong_type(product: Product, field: str, type_id: str) -> Refused:
    cause = f"Only a {type_id} product can have this, and this one is {product.type_id}."
    return refusal("wrong_type", field, cause, f"Set the product type to {type_id}.")


def _drop_foreign_values(structure: Structure, kind: Kind, product: Product) -> None:
    allowed = kind.attribute_ids
    for place in [place for place in product.values if place[0] not in allowed]:
        attribute, value = structure.attribute(place[0]), product.values[place]
        if value is None or attribute is None or value == product.stored.get(place):
            continue

        del product.values[place]
        attribute_set = structure.attribute_set(product.set_id)
        if attribute_set and attribute.code not in attribute_set.codes:
            product.warn(
                "not_in_attribute_set",
                attribute.code,
                f'The set "{attribute_set.name}" lacks this attribute, so its value was left out.',
                "Add the attribute to the set.",
            )
        else:
            cause = f"A {product.type_id} product has no such value, so it was left out."
            product.warn("not_for_this_type", attribute.code, cause)


def _start_afresh(structure: Structure, kind: Kind, product: Product) -> None:
    values = product.values
    name_id = structure.attributes["name"].id
    if product.entity is None and (name_id, 0) not in values:
        _promote_view(structure, values, name_id)

    product.values = dict.fromkeys(product.stored) | kind.defaults | values
    for place, default in kind.defaults.items():
        if product.values[place] is None and place[0] in {one.id for one in kind.required}:
            product.values[place] = default


def _promote_view(structure: Structure, values: dict[Place, Stored], name_id: int) -> None:
    """A product that is made in one store view takes that view's values as its defaults."""
    view = next((store for attribute, store in values if attribute == name_id), None)
    store = structure.store(view) if view else None
    if store is None:
        return

    siblings = [one.id for one in structure.stores if one.website_id == store.website_id]
    for attribute_id, store_id in list(values):
        if store_id == view and (attribute_id, 0) not in values:
            value = values[attribute_id, 0] = values[attribute_id, store_id]
            for sibling in siblings:
                if values.get((attribute_id, sibling), value) == value:
                    values.pop((attribute_id, sibling), None)


def _check_required(structure: Structure, kind: Kind, product: Product) -> None:
    for attribute in kind.required:
        place = (attribute.id, 0)
        value = product.values.get(place)
        if value is not None and not (type(value) is str and value.isspace()):
            continue
        if not (product.starts_afresh or place in product.values):
            continue
        if _is_excused(structure, attribute, product):
            continue

        if product.entity is None and _only_updates(product.change):
            needs = " and ".join(one.code for one in kind.required)
            raise Refused(unknown_sku(f"Check the SKU. A new product needs {needs}."))
        cause = "A product needs this value, and " + (
            "none is given." if product.starts_afresh else "it cannot be cleared."
        )
        raise refusal("missing_value", attribute.code, cause, "Fill it in.")


def _is_excused(structure: Structure, attribute: Attribute, product: Product) -> bool:
    """A parent takes its price, and the options that its variants differ by, from its children."""
    if product.type_id == "configurable":
        axes = product.change.axes.put if product.change.axes else []
        return attribute.code == "price" or any(axis.attribute == attribute.id for axis in axes)

    if product.type_id == "bundle" and attribute.code == "price":
        return product.value((structure.attributes["price_type"].id, 0)) != 1
    return False


def _only_updates(change: ProductChange) -> bool:
    return change.type_id is None and change.attribute_set is None
