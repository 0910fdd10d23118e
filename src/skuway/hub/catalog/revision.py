"""Applying a validated change to a product, and listing the differences. No I/O."""

from typing import Any

from skuway.hub.catalog.records import Product, Saved
from skuway.product.change import ADMIN, Action, Members, ProductChange
from skuway.product.comparing import is_same
from skuway.product.fields import Fields, flatten, split_field
from skuway.product.outcome import Result
from skuway.product.pending import after_change
from skuway.product.problem import Problem, Refused
from skuway.product.structure import Structure
from skuway.product.values import normalise


def compare(
    structure: Structure, current: Product | None, change: ProductChange
) -> tuple[Saved, ProductChange | None]:
    """Return the change's result and differences, and the whole product after it."""
    old = current.present if current else None
    new = after_change(old, change)
    saved = Saved(old.sku if old else change.sku, Result.UNCHANGED, change.origin, change.problems)
    saved.product = current

    if current is None or old is None or new is None:
        saved.before, saved.after = (flatten(one) if one else {} for one in (old, new))
        if old or new:
            saved.result = Result.CREATED if new else Result.DELETED
        return saved, new

    before, after = flatten(old), flatten(new)
    for field in flatten(change) if change.action is Action.UPSERT else {**after, **before}:
        value = after.get(field)
        held = before if field in before else _implied_value(structure, current, field, value)
        if field not in held or not is_same(held[field], value):
            saved.after[field] = value
            if field in held:
                saved.before[field] = held[field]
    if saved.after:
        saved.result = Result.UPDATED
    return saved, new


def refused(change: ProductChange, current: Product | None, problems: list[Problem]) -> Saved:
    return Saved(change.sku.strip(), Result.REFUSED, change.origin, problems, current)


def _implied_value(structure: Structure, product: Product, field: str, value: Any) -> Fields:
    """Say what the shop holds in a field that the document lacks, if that can be known."""
    is_read = product.seen_at is not None and product.in_shop is not None
    if not is_read and product.in_shop is not None:
        return {}
    if isinstance(value, Members):
        return {field: Members(exact=True)}
    return {field: None} if is_read else _filled_in_by_shop(structure, field)


def _filled_in_by_shop(structure: Structure, field: str) -> Fields:
    """The product is on its way to being created, and the shop will give it defaults."""
    if field == "product.type_id":
        return {field: "simple"}
    if field == "product.attribute_set":
        return {field: structure.default_attribute_set_id}

    code, store = split_field(field)
    attribute = structure.attributes.get(code) if store == ADMIN else None
    try:
        return {field: normalise(attribute, attribute.default) if attribute else None}
    except Refused:
        return {}
