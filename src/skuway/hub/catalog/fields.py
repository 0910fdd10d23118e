"""A product as a flat set of fields, for comparing, history, conflicts and undo.

A field's name is one of:

    price, name@fr        an attribute's default value, and its value in a store view
    stock.qty             a column of the stock item
    links.related         the links of one type, as `Members`
    product.categories    any other part of a `ProductChange`, by its name there

A field that is absent is one the hub does not hold. None is a cleared value.
"""

from collections.abc import Container, Iterable
from typing import Any, TypeAlias

from msgspec import Struct

from skuway.product.change import ADMIN, Members, ProductChange
from skuway.product.folding import COLLECTIONS, member_key, member_keys

Fields: TypeAlias = dict[str, Any]

_PARTS = {name: f"product.{name}" for name in ("type_id", "attribute_set", *COLLECTIONS)}


class FieldChange(Struct):
    field: str
    before: Any = None
    after: Any = None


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
    product = ProductChange(sku)
    for field, value in fields.items():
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


def without(change: ProductChange, fields: Container[str]) -> ProductChange:
    """Return the change as it would be had it not named these fields."""
    kept = {name: value for name, value in flatten(change).items() if name not in fields}
    rest = unflatten(change.sku, kept)
    rest.action, rest.origin, rest.problems = change.action, change.origin, change.problems
    return rest


def reverting(sku: str, changes: Iterable[FieldChange]) -> ProductChange:
    """Return the change that takes these fields from `after` back to `before`."""
    fields: Fields = {}
    for change in changes:
        if isinstance(change.after, Members):
            fields[change.field] = _earlier_members(change.before or Members(), change.after)
        elif change.before is not None or not change.field.startswith("stock."):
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
