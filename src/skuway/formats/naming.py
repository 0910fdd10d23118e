"""Puts names in place of ids, so that a change means the same in any shop and to any reader."""

from collections.abc import Callable
from datetime import datetime
from functools import lru_cache, partial
from typing import TypeVar
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from skuway.product.change import (
    Axis,
    Category,
    CategoryReference,
    FixedTax,
    Members,
    ProductChange,
    Reference,
    TierPrice,
    Value,
    Variant,
)
from skuway.product.problem import Refused
from skuway.product.structure import Attribute, Structure
from skuway.product.values import normaliser

Member = TypeVar("Member")

_TEXTS = ("text", "textarea")
_BY_NUMBER = ("status", "shipment_type")
"""Selects that Magento's files do not write by label."""


class Naming:
    """An id stays where the shop does not have it, or where its name would find another thing."""

    def __init__(self, structure: Structure) -> None:
        self._structure = structure
        self._namers = {code: self._namer(one) for code, one in structure.attributes.items()}
        self._texts = {
            code
            for code, one in structure.attributes.items()
            if one.input in _TEXTS and one.backend in ("varchar", "text")
        }
        # A catalog names the same few categories and options over and over.
        self._path = lru_cache(maxsize=10_000)(self._find_path)

    def named(self, change: ProductChange) -> ProductChange:
        return replace(
            change,
            attribute_set=self.attribute_set(change.attribute_set),
            values={store: self._values(one) for store, one in change.values.items() if one},
            websites=_each(change.websites, self.website),
            categories=_each(change.categories, self._category),
            tier_prices=_each(change.tier_prices, self._tier_price),
            fixed_taxes=_each(change.fixed_taxes, self._fixed_tax),
            axes=_each(change.axes, self._axis),
            variants=_each(change.variants, self._variant),
        )

    def _values(self, values: dict[str, Value]) -> dict[str, Value]:
        named = dict(values)
        for code, value in values.items():
            if value is None or value == "":
                named[code] = None
            elif code in self._namers and not (code in self._texts and type(value) is str):
                try:
                    named[code] = self._namers[code](value)
                except Refused:
                    continue  # It goes on as it is, to be refused where it is written.
        return named

    def _namer(self, attribute: Attribute) -> Callable[[Value], Value]:
        normalise = normaliser(attribute)
        if attribute.input == "datetime":
            return lambda value: self._in_shop_time(str(normalise(value)))
        if attribute.input in ("select", "multiselect") and attribute.code not in _BY_NUMBER:
            return _remembering(lambda value: _labels(attribute, normalise(value)))
        return normalise

    def _in_shop_time(self, text: str) -> str:
        moment = datetime.fromisoformat(text)
        if moment.tzinfo is None:
            return text
        local = moment.astimezone(ZoneInfo(self._structure.timezone))
        # The hour that comes twice in autumn can only be told by its offset.
        return text if local.fold else str(local.replace(tzinfo=None))

    def attribute_set(self, reference: Reference | None) -> Reference | None:
        found = None if reference is None else self._structure.attribute_set(reference)
        return found.name if found else reference

    def website(self, reference: Reference) -> Reference:
        found = self._structure.website(reference)
        return found.code if found else reference

    def _category(self, category: Category) -> Category:
        return Category(self._path(category.reference), category.position)

    def _find_path(self, reference: CategoryReference) -> CategoryReference:
        found = self._structure.category(reference)
        return found.path if found and self._structure.category(found.path) is found else reference

    def _tier_price(self, tier: TierPrice) -> TierPrice:
        group = tier.group
        if isinstance(group, int):
            group = self._structure.customer_groups.get(group, group)
        return replace(tier, website=self.website(tier.website), group=group)

    def _fixed_tax(self, tax: FixedTax) -> FixedTax:
        rates = [replace(rate, website=self.website(rate.website)) for rate in tax.rates]
        return replace(tax, rates=rates, replaces_in=list(map(self.website, tax.replaces_in)))

    def _axis(self, axis: Axis) -> Axis:
        found = self._structure.attribute(axis.attribute)
        return replace(axis, attribute=found.code) if found else axis

    def _variant(self, variant: Variant) -> Variant:
        attributes = self._structure.attributes
        options = {
            code: _label(attributes[code], option) if code in attributes else option
            for code, option in variant.options.items()
        }
        return Variant(variant.product, options)


def _each(
    members: Members[Member] | None, name: Callable[[Member], Member]
) -> Members[Member] | None:
    if members is None:
        return None
    return Members(list(map(name, members.put)), list(map(name, members.remove)), members.exact)


def _remembering(name: Callable[[Value], Value]) -> Callable[[Value], Value]:
    remembered = lru_cache(maxsize=1000)(name)
    return lambda value: remembered(value) if type(value) is int else name(value)


def _labels(attribute: Attribute, value: Value) -> Value:
    if isinstance(value, list):
        return list(map(partial(_label, attribute), value))
    return _label(attribute, value) if isinstance(value, int | str) else value


def _label(attribute: Attribute, reference: Reference) -> Reference:
    option = attribute.option(reference)
    if option and option.label.strip() and attribute.option(option.label) is option:
        return option.label.strip()
    return reference
