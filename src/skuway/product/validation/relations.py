"""Links to other products, and a configurable product's axes and variants."""

from functools import partial

from msgspec.structs import replace

from skuway.product.change import (
    Axis,
    Link,
    Members,
    ProductChange,
    Reference,
    Variant,
)
from skuway.product.message import Message
from skuway.product.problem import Problem
from skuway.product.skus import shop_key
from skuway.product.structure import Attribute, Scope, Structure
from skuway.product.types import LINK_TYPES
from skuway.product.validation.amounts import optional_count
from skuway.product.validation.members import mapped
from skuway.product.validation.text import storable_sku, storable_text
from skuway.product.values import (
    normalise,
    number,
    refusal,
    shown,
)

_AXIS_LABELS = "catalog_product_super_attribute_label"


def check_links(structure: Structure, change: ProductChange, warnings: list[Problem]) -> None:
    def checked(kind: str, link: Link) -> Link:
        quantity = None if link.quantity is None else number(kind, link.quantity)
        position = optional_count(kind, link.position, signed=True)
        return Link(storable_sku(structure, link.sku, kind), position, quantity)

    links = {}
    for kind, members in change.links.items():
        if kind not in LINK_TYPES:
            cause = Message("%(kind)s is not a kind of link.", kind=shown(kind))
            raise refusal(
                "unknown_link_type",
                "links",
                cause,
                Message("Use %(link_types)s.", link_types=", ".join(LINK_TYPES)),
            )
        links[kind] = members = mapped(members, partial(checked, kind))

        others = [link for link in members.put if shop_key(link.sku) != shop_key(change.sku)]
        if len(others) < len(members.put):
            members.put = others
            cause = Message("A product cannot link to itself, so that link was left out.")
            warnings.append(Problem("link_to_itself", cause, field=kind, warning=True))
    change.links = links


def check_variants(structure: Structure, change: ProductChange) -> None:
    def checked_axis(axis: Axis) -> Axis:
        label = storable_text(structure, _AXIS_LABELS, "axes", axis.label) if axis.label else None
        position = optional_count("axes", axis.position)
        attribute = _axis_attribute(structure, axis.attribute)
        return replace(axis, attribute=attribute.id, label=label, position=position)

    axes = mapped(change.axes or Members(), checked_axis)
    if change.variants is not None:
        change.variants = mapped(change.variants, partial(_checked_variant, structure))
        named = {axis.attribute for axis in axes.put}
        codes = dict.fromkeys(code for variant in change.variants.put for code in variant.options)
        ids = (structure.attributes[code].id for code in codes)
        axes.put += [Axis(id_) for id_ in ids if id_ not in named]
    change.axes = axes


def _axis_attribute(structure: Structure, reference: Reference) -> Attribute:
    attribute = structure.attribute(reference)
    if attribute is None:
        raise refusal(
            "unknown_attribute",
            "variants",
            Message("%(reference)s is not an attribute.", reference=shown(reference)),
        )
    if attribute.input not in ("select", "boolean") or attribute.scope is not Scope.GLOBAL:
        cause = Message("Variants cannot differ by %(code)s.", code=attribute.code)
        raise refusal(
            "bad_axis", "variants", cause, Message("Use a dropdown attribute of global scope.")
        )
    return attribute


def _checked_variant(structure: Structure, variant: Variant) -> Variant:
    options: dict[str, Reference] = {}
    for code, option in variant.options.items():
        attribute = _axis_attribute(structure, code)
        value = normalise(attribute, option)
        options[attribute.code] = value if isinstance(value, int | str) else ""

    product = variant.product
    if isinstance(product, str):
        product = storable_sku(structure, product, "variants")
    return Variant(product, options)
