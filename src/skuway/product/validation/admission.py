"""The checks that depend on a product's type and set, and on whether it exists."""

from copy import copy
from typing import Any, NamedTuple

from msgspec.structs import replace

from skuway.product.change import Action, Members, ProductChange
from skuway.product.message import Message
from skuway.product.problem import Refused
from skuway.product.spreadsheet_damage import damage, is_row_of_totals, row_of_totals
from skuway.product.store_rows import only_a_store_view
from skuway.product.structure import Attribute, Structure
from skuway.product.types import PARENT_TYPES
from skuway.product.validation.candidate import Candidate
from skuway.product.validation.fixed_taxes import drop_foreign_taxes
from skuway.product.validation.places import (
    VALUE_BACKENDS,
    Place,
    SharedValue,
    Stored,
    stored_default,
)
from skuway.product.validation.prices import PriceWarnings
from skuway.product.validation.scopes import Scopes
from skuway.product.values import refusal

_TYPE_OF_PART = {
    "axes": "configurable",
    "variants": "configurable",
    "bundle": "bundle",
    "download_links": "downloadable",
    "download_samples": "downloadable",
}
_NEVER_EMPTY = ("status", "visibility")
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


class Admission:
    def __init__(self, structure: Structure) -> None:
        self._structure = structure
        self._kinds: dict[tuple[int, str], Kind] = {}
        self._scopes = Scopes(structure)
        self._prices = PriceWarnings(structure)
        self._name = (structure.attributes["name"].id, 0)
        self._never_empty = {(structure.attributes[code].id, 0): code for code in _NEVER_EMPTY}

    def admit(self, product: Candidate, old_type: str | None, shared: list[SharedValue]) -> None:
        """Complete the product, or raise Refused. A new one has no `old_type`."""
        structure, is_new = self._structure, old_type is None
        product.set_id = product.set_id or structure.default_attribute_set_id
        key = (product.set_id, product.type_id)
        kind = self._kinds.get(key) or self._kinds.setdefault(key, _kind(structure, *key))

        if is_new:
            _refuse_what_is_no_product(product.change.sku, product.values.get(self._name))
        _check_type(product, old_type)
        if shared:
            self._scopes.check(product, shared, is_new)
        self._keep_status_and_visibility(product)
        if product.type_id in PARENT_TYPES:
            _drop_what_children_have(product)
        _drop_foreign_values(structure, kind, product)
        if product.change.fixed_taxes:
            drop_foreign_taxes(structure, product)
        if product.starts_afresh:
            _start_afresh(structure, kind, product, is_new)
        _check_required(structure, kind, product, is_new)
        self._prices.check(product)

    def _keep_status_and_visibility(self, product: Candidate) -> None:
        """Magento does not require them, yet a product without one vanishes from the shop."""
        for place, code in self._never_empty.items():
            if product.values.get(place, 0) is None:
                del product.values[place]
                if not product.starts_afresh:
                    cause = Message("Every product needs this value, so it was not cleared.")
                    product.warn("not_cleared", code, cause)


def _refuse_what_is_no_product(sku: str, name: Stored) -> None:
    if problem := damage(sku, is_sku=True):
        raise Refused(replace(problem, field="sku"))
    if is_row_of_totals(sku, str(name or "")):
        raise Refused(row_of_totals())


def _kind(structure: Structure, set_id: int, type_id: str) -> Kind:
    attribute_set = structure.attribute_set(set_id)
    attributes = [
        attribute
        for code, attribute in structure.attributes.items()
        if attribute_set
        and code in attribute_set.codes
        and attribute.backend in VALUE_BACKENDS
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


def _check_type(product: Candidate, old_type: str | None) -> None:
    change = product.change
    if old_type and old_type != product.type_id:
        _leave_type(product, old_type)

    for name, type_id in _TYPE_OF_PART.items():
        members = getattr(change, name)
        if members is not None and members.put and type_id != product.type_id:
            raise _wrong_type(product, name, type_id)

    grouped = change.links.get("associated")
    if grouped and grouped.put and product.type_id != "grouped":
        raise _wrong_type(product, "associated", "grouped")


def _leave_type(product: Candidate, old_type: str) -> None:
    """Take out what only the old type can have. A parent's children never go by mistake."""
    change = product.change = copy(product.change)
    if old_type in PARENT_TYPES and change.action is not Action.REPLACE:
        raise refusal(
            "type_change",
            "product_type",
            Message(
                "The product is %(old_type)s, and would lose its children as %(type_id)s.",
                old_type=old_type,
                type_id=product.type_id,
            ),
            Message("Correct the type, or import it in replace mode."),
        )

    for name, type_id in _TYPE_OF_PART.items():
        if type_id == old_type:
            setattr(change, name, Members[Any](exact=True))


def _wrong_type(product: Candidate, field: str, type_id: str) -> Refused:
    cause = Message(
        "Only a %(type_id)s product can have this, and this one is %(other)s.",
        type_id=type_id,
        other=product.type_id,
    )
    return refusal(
        "wrong_type", field, cause, Message("Set the product type to %(type_id)s.", type_id=type_id)
    )


def _drop_what_children_have(product: Candidate) -> None:
    change, type_id = product.change, product.type_id
    has_sources = change.sources and change.sources.put
    has_tiers = type_id != "bundle" and change.tier_prices and change.tier_prices.put
    if not (has_sources or has_tiers or "qty" in change.stock):
        return

    change = product.change = copy(change)
    change.stock = {name: value for name, value in change.stock.items() if name != "qty"}
    if has_sources:
        change.sources = None
        cause = Message(
            "A %(type_id)s product has no stock of its own, so its sources were left out.",
            type_id=type_id,
        )
        product.warn("not_for_this_type", "sources", cause, Message("Give them to its children."))
    if has_tiers:
        change.tier_prices = None
        cause = Message(
            "A %(type_id)s product has no tier prices, so they were left out.", type_id=type_id
        )
        product.warn(
            "not_for_this_type", "tier_prices", cause, Message("Give them to its children.")
        )


def _drop_foreign_values(structure: Structure, kind: Kind, product: Candidate) -> None:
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
                Message(
                    'The set "%(name)s" lacks this attribute, so its value was left out.',
                    name=attribute_set.name,
                ),
                Message("Add the attribute to the set."),
            )
        else:
            cause = Message(
                "A %(type_id)s product has no such value, so it was left out.",
                type_id=product.type_id,
            )
            product.warn("not_for_this_type", attribute.code, cause)


def _start_afresh(structure: Structure, kind: Kind, product: Candidate, is_new: bool) -> None:
    values = product.values
    name_id = structure.attributes["name"].id
    if is_new and (name_id, 0) not in values:
        _promote_view(structure, values, name_id)
    elif (name_id, 0) not in values and any(place[0] == name_id for place in values):
        raise Refused(only_a_store_view(Action.REPLACE))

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


def _check_required(structure: Structure, kind: Kind, product: Candidate, is_new: bool) -> None:
    for attribute in kind.required:
        place = (attribute.id, 0)
        value = product.values.get(place)
        if value is not None and not (type(value) is str and value.isspace()):
            continue
        if not (product.starts_afresh or place in product.values):
            continue
        if _is_excused(structure, attribute, product):
            continue

        if is_new and _only_updates(product.change):
            needs = " and ".join(one.code for one in kind.required)
            raise unknown_sku(Message("Check the SKU. A new product needs %(needs)s.", needs=needs))
        cause = (
            Message("A product needs this value, and none is given.")
            if product.starts_afresh
            else Message("A product needs this value, and it cannot be cleared.")
        )
        raise refusal("missing_value", attribute.code, cause, Message("Fill it in."))


def _is_excused(structure: Structure, attribute: Attribute, product: Candidate) -> bool:
    """A parent takes its price, and the options that its variants differ by, from its children."""
    if product.type_id == "configurable":
        axes = product.change.axes.put if product.change.axes else []
        return attribute.code == "price" or any(axis.attribute == attribute.id for axis in axes)

    if product.type_id == "bundle" and attribute.code == "price":
        return product.value((structure.attributes["price_type"].id, 0)) != 1
    return False


def unknown_sku(remedy: str) -> Refused:
    return refusal("unknown_sku", "sku", Message("The shop has no product with this SKU."), remedy)


def _only_updates(change: ProductChange) -> bool:
    return change.type_id is None and change.attribute_set is None
