"""Checking a change against the shop's structure, and spelling it the catalog's one way.

In canonical form, sets, websites, categories and options are ids, attributes and store views
are codes, and each value stands in every scope where the shop will store it.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from msgspec.structs import replace

from skuway.hub.catalog.fields import flatten
from skuway.product import values
from skuway.product.change import (
    ADMIN,
    Action,
    Axis,
    Category,
    Image,
    Members,
    ProductChange,
    Reference,
    TierPrice,
    Value,
    Variant,
)
from skuway.product.encoding import to_json
from skuway.product.problem import Problem, Refused
from skuway.product.structure import Attribute, Scope, Store, Structure

Member = TypeVar("Member")

PRODUCT_TYPES = ("simple", "virtual", "configurable", "bundle", "grouped", "downloadable")
LINK_TYPES = ("related", "crosssell", "upsell", "associated")

_STOCK_FLAG_PREFIXES = ("is_", "use_config_", "manage_", "enable_")


class Canonical:
    def __init__(self, structure: Structure) -> None:
        self._structure = structure
        self._normalisers = {
            code: values.normaliser(attribute) for code, attribute in structure.attributes.items()
        }
        self._member_checks: dict[str, Callable[[Any], Any]] = {
            "websites": self._website,
            "categories": self._category,
            "images": self._image,
            "tier_prices": self._tier_price,
            "axes": self._axis,
            "variants": self._variant,
        }

    def __call__(self, change: ProductChange) -> ProductChange:
        """Return a copy without the parts that are wrong, and with a problem for each."""
        found: list[Problem] = []
        result = replace(change, values={}, stock={}, links={})
        result.sku = _attempt(found, values.checked_sku, change.sku) or change.sku.strip()

        if change.action is not Action.DELETE:
            self._fill(result, change, found)
            _attempt(found, _check_storable, result)

        result.problems = [
            replace(problem, sku=result.sku or None, origin=problem.origin or change.origin)
            for problem in (*change.problems, *found)
        ]
        return result

    def _fill(self, result: ProductChange, change: ProductChange, found: list[Problem]) -> None:
        if change.type_id is not None:
            result.type_id = _attempt(found, _one_of, "type_id", change.type_id, PRODUCT_TYPES)
        if change.attribute_set is not None:
            result.attribute_set = _attempt(found, self._attribute_set, change.attribute_set)

        for store_code, given in change.values.items():
            if store := _attempt(found, self._store, store_code):
                self._add_values(result, store, given, found)

        for column, value in change.stock.items():
            if (amount := _attempt(found, _stock_value, column, value)) is not None:
                result.stock[column] = amount

        for link_type, links in change.links.items():
            if _attempt(found, _one_of, "link_type", link_type, LINK_TYPES):
                result.links[link_type] = links

        for name, check in self._member_checks.items():
            if (members := getattr(change, name)) is not None:
                setattr(result, name, _checked_members(members, partial(_attempt, found, check)))

    def _add_values(
        self, result: ProductChange, store: Store, given: dict[str, Value], found: list[Problem]
    ) -> None:
        attributes = self._structure.attributes
        checked: dict[str, Value] = {}
        for code, value in given.items():
            try:
                code = code if code in attributes else self._attribute(code).code
                is_empty = value is None or value == ""
                checked[code] = None if is_empty else self._normalisers[code](value)
            except Refused as refused:
                found.append(refused.problem)

        if store.code == ADMIN:
            result.values.setdefault(ADMIN, {}).update(checked)
            return

        for code, value in checked.items():
            if attributes[code].scope is not Scope.GLOBAL:
                for sharing in self._stores_sharing(attributes[code], store):
                    result.values.setdefault(sharing, {})[code] = value
            elif value is not None:
                result.values.setdefault(ADMIN, {}).setdefault(code, value)

    def _stores_sharing(self, attribute: Attribute, store: Store) -> list[str]:
        if attribute.scope is Scope.STORE:
            return [store.code]
        return [one.code for one in self._structure.stores if one.website_id == store.website_id]

    def _attribute(self, reference: Reference) -> Attribute:
        if attribute := self._structure.attribute(reference):
            return attribute
        raise _unknown("attribute", str(reference), reference, list(self._structure.attributes))

    def _attribute_set(self, reference: Reference) -> int:
        if attribute_set := self._structure.attribute_set(reference):
            return attribute_set.id
        names = [one.name for one in self._structure.attribute_sets]
        raise _unknown("attribute_set", "attribute_set", reference, names)

    def _store(self, reference: Reference) -> Store:
        if store := self._structure.store(reference):
            return store
        raise _unknown("store", "store", reference, [one.code for one in self._structure.stores])

    def _website(self, reference: Reference) -> int:
        if website := self._structure.website(reference):
            return website.id
        codes = [one.code for one in self._structure.websites]
        raise _unknown("website", "websites", reference, codes)

    def _category(self, category: Category) -> Category:
        if node := self._structure.category(category.reference):
            return Category(node.id, category.position)
        reference = category.reference
        written = reference if isinstance(reference, int) else "/".join(reference)
        paths = ["/".join(one.path) for one in self._structure.categories]
        raise _unknown("category", "categories", written, paths)

    def _image(self, image: Image) -> Image:
        for role in image.roles or ():
            if self._attribute(role).input != "media_image":
                cause = f"{values.shown(role)} is not a role that an image can have."
                raise values.refusal("unknown_image_role", "images", cause)
        return replace(image, store=self._store(image.store).code)

    def _tier_price(self, tier: TierPrice) -> TierPrice:
        group_ids = {name.casefold(): key for key, name in self._structure.customer_groups.items()}
        group = tier.group
        if isinstance(group, str):
            group = group_ids.get(group.casefold(), group)
        return replace(tier, website=self._website(tier.website), group=group)

    def _axis(self, axis: Axis) -> Axis:
        return replace(axis, attribute=self._attribute(axis.attribute).code)

    def _variant(self, variant: Variant) -> Variant:
        options: dict[str, Any] = {}
        for code, option in variant.options.items():
            attribute = self._attribute(code)
            options[attribute.code] = values.normalise(attribute, option)
        return Variant(variant.product, options)


def _attempt(found: list[Problem], check: Callable[..., Member], *given: object) -> Member | None:
    try:
        return check(*given)
    except Refused as refused:
        found.append(refused.problem)
        return None


def _checked_members(
    members: Members[Member], check: Callable[[Member], Member | None]
) -> Members[Member]:
    put = [member for member in map(check, members.put) if member is not None]
    remove = [member for member in map(check, members.remove) if member is not None]
    return Members(put, remove, members.exact)


def _check_storable(change: ProductChange) -> None:
    """PostgreSQL holds no NUL in text."""
    if b"\\u0000" in to_json(change):
        for field, value in flatten(change).items():
            if b"\\u0000" in to_json(value).replace(b"\\\\", b"") or "\0" in field:
                cause = "The text holds a NUL character."
                raise values.refusal("not_text", field.replace("\0", ""), cause, "Take it out.")


def _stock_value(column: str, value: Value) -> Value:
    if value is None or (type(value) is int and value in (0, 1)):
        return value
    if column.startswith(_STOCK_FLAG_PREFIXES):
        return values.yes_or_no(column, value)
    return values.number(column, value, signed=True)


def _one_of(field: str, given: str, known: tuple[str, ...]) -> str:
    if given in known:
        return given
    cause = f"{values.shown(given)} is not known."
    raise values.refusal(f"unknown_{field}", field, cause, f"Give one of {', '.join(known)}.")


def _unknown(kind: str, field: str, reference: Reference, known: list[str]) -> Refused:
    cause = f"The shop has no {kind.replace('_', ' ')} {values.shown(reference)}."
    return values.refusal(f"unknown_{kind}", field, cause, values.choices(known))
