"""A product as a flat set of fields, for comparing, history, conflicts and undo.

A field's name is one of:

    price, name@fr        an attribute's default value, and its value in a store view
    stock.qty             a column of the stock item
    links.related         the links of one type, as `Members`
    product.categories    any other part of a `ProductChange`, by its name there

A field that is absent is one that is not named, or not known. None is a cleared value.
"""

from collections.abc import Container, Iterable
from typing import Any, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from skuway.product.change import ADMIN, Members, ProductChange
from skuway.product.compounds import as_whole
from skuway.product.folding import COLLECTIONS, member_key, member_keys

Fields: TypeAlias = dict[str, Any]

_PARTS = {name: f"product.{name}" for name in ("type_id", "attribute_set", *COLLECTIONS)}

COUNTS = frozenset({"stock.qty", "stock.is_in_stock", "product.sources"})
"""Quantity and availability. Every sale changes them."""


class FieldChange(Struct):
    field: str
    before: Any = None
    after: Any = None
    was_known: bool = True
    """False where nobody knows what the field held before."""


def value_field(code: str, store: str = ADMIN) -> str:
    return code if store == ADMIN else f"{code}@{store}"


def split_field(field: str) -> tuple[str, str]:
    """Return a field's name without its store view, and the store view."""
    name, _, store = field.partition("@")
    return name, store or ADMIN


def flatten(product: ProductChange) -> Fields:
    fields: Fields = dict(product.values.get(ADMIN, ()))
    for store, values in product.values.items():
        if store != ADMIN:
            fields.update({f"{code}@{store}": value for code, value in values.items()})

    for column, value in product.stock.items():
        fields[f"stock.{column}"] = value
    for link_type, members in product.links.items():
        fields[f"links.{link_type}"] = members
    for name, field in _PARTS.items():
        if (part := getattr(product, name)) is not None:
            fields[field] = part
    return fields


def unflatten(sku: str, fields: Fields) -> ProductChange:
    product, defaults = ProductChange(sku), None
    for field, value in fields.items():
        if "." not in field and "@" not in field:
            defaults = defaults or product.values.setdefault(ADMIN, {})
            defaults[field] = value
            continue

        group, _, name = field.partition(".")
        if not name:
            code, store = split_field(field)
            product.values.setdefault(store, {})[code] = value
        elif group == "stock":
            product.stock[name] = value
        elif group == "links":
            product.links[name] = value
        else:
            setattr(product, name, value)
    return product


def differing(before: Fields, after: Fields) -> list[str]:
    """Name the fields that are not the same on both sides."""
    changed = [name for name, value in after.items() if name not in before or before[name] != value]
    return changed + [name for name in before if name not in after]


def names_counts(change: ProductChange) -> bool:
    return "qty" in change.stock or "is_in_stock" in change.stock or change.sources is not None


def only(change: ProductChange, fields: Container[str]) -> ProductChange:
    """Return the change as it would be had it named just these of its fields."""
    return with_fields(
        change, {name: one for name, one in flatten(change).items() if name in fields}
    )


def without(change: ProductChange, fields: Container[str]) -> ProductChange:
    """Return the change as it would be had it not named these fields."""
    kept = {name: value for name, value in flatten(change).items() if name not in fields}
    return with_fields(change, kept)


def with_fields(change: ProductChange, fields: Fields) -> ProductChange:
    """Return a change of these fields, with the origin and the options of another."""
    named = unflatten(change.sku, fields)
    parts = {name: getattr(named, name) for name in ("values", "stock", "links", *_PARTS)}
    return replace(change, new_only=[one for one in change.new_only if one in fields], **parts)


def reverting(sku: str, changes: Iterable[FieldChange]) -> ProductChange:
    """Return the change that takes these fields from `after` back to `before`, where known."""
    fields: Fields = {}
    for change in (one for one in changes if one.was_known):
        if isinstance(change.before, Members) or isinstance(change.after, Members):
            before = change.before or Members(exact=True)
            earlier = _earlier_members(before, change.after or Members())
            fields[change.field] = replace(earlier, put=list(map(as_whole, earlier.put)))
        else:
            fields[change.field] = change.before
    return unflatten(sku, fields)


def _earlier_members(before: Members[Any], after: Members[Any]) -> Members[Any]:
    if before.exact:
        return before
    # The hub held only some of the members: the shop's others are not ours to take out.
    earlier = set(member_keys(before.put))
    now = zip(member_keys(after.put), after.put, strict=True)
    added = [member for key, member in now if key not in earlier]
    was_gone = {member_key(member) for member in (*before.remove, *before.put)}
    removed = [member for member in after.remove if member_key(member) not in was_gone]
    return Members(put=[*before.put, *removed], remove=added)
