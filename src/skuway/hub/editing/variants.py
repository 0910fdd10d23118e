"""Making a configurable product's variants, one for each combination of chosen options."""

from collections.abc import Mapping, Sequence
from itertools import product as combinations
from math import prod

from skuway.hub.catalog.records import Cause, Kind, Saved
from skuway.hub.catalog.rows import get_product, get_products, lock_catalog
from skuway.hub.catalog.search.fields import Field
from skuway.hub.catalog.search.filters import known_option
from skuway.hub.editing.edits import Edit, Editing, unknown_product
from skuway.product import limits
from skuway.product.change import (
    ADMIN,
    Axis,
    Members,
    ProductChange,
    Reference,
    Value,
    Variant,
    sku_key,
)
from skuway.product.message import Message
from skuway.product.outcome import Result
from skuway.product.pending import ENABLED
from skuway.product.problem import Refused
from skuway.product.structure import Option
from skuway.product.values import refusal, shown

NOT_VISIBLE_INDIVIDUALLY = 1

_INHERITED = ("tax_class_id", "weight")
"""A variant takes these from its parent, and whatever else its attribute set requires."""


def make_variants(
    editing: Editing,
    sku: str,
    options: Mapping[str, Sequence[Reference]],
    given: dict[str, Value],
    who: str,
) -> list[Saved]:
    """Create those that the parent lacks, with the values `given`: all of them, or none."""
    tenant, catalog = editing.catalog.tenant, editing.catalog
    axes = {code: _axis(editing, code) for code in options}
    chosen = [_options(field, options[code]) for code, field in axes.items()]
    if not chosen or not 0 < prod(map(len, chosen)) <= limits.NEW_VARIANTS:
        cause = Message("Choose options for 1 to %(most)s variants.", most=limits.NEW_VARIANTS)
        raise refusal("bad_variants", "options", cause)

    codes = [field.code for field in axes.values()]
    editing.look_at_shop([sku])
    parent = _parent(editing, sku, list(axes.values()))
    children: dict[tuple[Value, ...], ProductChange] = {
        tuple(one.value for one in some): _child(editing, parent, codes, some, given)
        for some in combinations(*chosen)
    }
    editing.look_at_shop([child.sku for child in children.values()])

    with tenant.database.write() as connection:
        lock_catalog(connection, tenant)
        parent = _parent(editing, sku, list(axes.values()))
        siblings = [str(one.product) for one in (parent.variants or Members()).put]
        for sibling in get_products(tenant, siblings).values():
            defaults = sibling.document.values.get(ADMIN, {})
            children.pop(tuple(defaults.get(code) for code in codes), None)
        _refuse_taken_skus(editing, [child.sku for child in children.values()])

        joining = ProductChange(parent.sku, must_exist=True)
        joining.variants = Members([Variant(child.sku) for child in children.values()])
        if not siblings:
            in_order = [Axis(code, position=place) for place, code in enumerate(codes)]
            joining.axes = Members(in_order, exact=True)

        results = catalog.save([*children.values(), joining], Cause(Kind.EDIT, who))
        for saved in results:
            if saved.result is Result.REFUSED:
                raise Refused(next(one for one in saved.problems if not one.warning))
        return results[:-1]


def _axis(editing: Editing, code: str) -> Field:
    field = editing.known_field(code)
    if not field.can_be_axis:
        cause = Message("Variants cannot differ by %(attribute)s.", attribute=field.code)
        remedy = Message("Use a dropdown attribute of global scope.")
        raise refusal("bad_axis", "options", cause, remedy)
    return field


def _options(field: Field, references: Sequence[Reference]) -> list[Option]:
    wanted = {known_option(field, str(reference)) for reference in references}
    return [option for option in field.options if option.value in wanted]


def _parent(editing: Editing, sku: str, axes: list[Field]) -> ProductChange:
    product = get_product(editing.catalog.tenant, sku)
    if product is None or product.deleted:
        raise Refused(unknown_product(sku))
    parent = product.document
    if parent.type_id != "configurable":
        raise refusal("wrong_type", "options", Message("Only a configurable product has variants."))

    as_child = ProductChange(sku, attribute_set=parent.attribute_set)
    for field in axes:
        if not field.suits(as_child, editing.catalog.structure):
            cause = Message("The product's attribute set lacks %(field)s.", field=field.label)
            raise refusal("bad_axis", "options", cause, Message("Change its attribute set."))

    held = [str(axis.attribute) for axis in parent.axes.put] if parent.axes else []
    if parent.variants and parent.variants.put and set(held) != {field.code for field in axes}:
        cause = Message("The product's variants differ by %(axes)s.", axes=", ".join(held))
        raise refusal("bad_axis", "options", cause, Message("Choose options for just these."))
    return parent


def _child(
    editing: Editing,
    parent: ProductChange,
    codes: list[str],
    options: Sequence[Option],
    given: dict[str, Value],
) -> ProductChange:
    defaults, labels = parent.values.get(ADMIN, {}), [option.label for option in options]
    inherited = {
        code: value
        for code, value in defaults.items()
        if (field := editing.fields.get(code)) and (field.required or code in _INHERITED)
    }
    own: dict[str, Value] = {
        "name": f"{defaults.get('name') or parent.sku} - {', '.join(labels)}",
        "status": ENABLED,
        "visibility": NOT_VISIBLE_INDIVIDUALLY,
    }
    chosen = {code: option.value for code, option in zip(codes, options, strict=True)}

    sku = "-".join([parent.sku, *("-".join(label.split()) for label in labels)])
    child = editing.change(Edit(sku, {**inherited, **own, **given, **chosen}))
    child.type_id, child.attribute_set = "simple", parent.attribute_set
    child.websites = Members(list(parent.websites.put if parent.websites else ()))
    return child


def _refuse_taken_skus(editing: Editing, skus: list[str]) -> None:
    held = get_products(editing.catalog.tenant, skus)
    taken = {key for key, product in held.items() if not product.deleted}
    for sku in skus:
        if sku_key(sku) in taken:
            cause = Message("Another product has the SKU %(sku)s.", sku=shown(sku))
            remedy = Message("Add that product as a variant, or rename it.")
            raise refusal("sku_taken", "sku", cause, remedy)
        taken.add(sku_key(sku))
