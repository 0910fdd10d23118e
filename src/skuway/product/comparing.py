"""Comparing a field's values: exactly, or as far as a change says anything of them."""

from collections import defaultdict
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import asdict, replace

from skuway.product.change import (
    Category,
    Image,
    Members,
    SourceItem,
    TierPrice,
    Variant,
    sku_key,
)
from skuway.product.folding import member_key
from skuway.product.stored_images import image_identity

_UNORDERED = (int, Category, SourceItem, TierPrice, Variant)


class Unmatched(NamedTuple):
    """The members that each side has and the other lacks, or has otherwise."""

    ours: list[Any]
    theirs: list[Any]


def is_same(one: Any, other: Any) -> bool:
    """Tell whether two values of a field are equal. None equals an empty collection."""
    if one == other:
        return True
    if not (isinstance(one, Members) or isinstance(other, Members)):
        return False
    first, second = (_comparable(members.put if members else []) for members in (one, other))
    return bool(first == second)


def agrees(ours: Any, theirs: Any) -> bool:
    """Tell whether the shop's value is what ours leads to. The shop fills in what ours omits."""
    if ours == theirs:
        return True
    if not (isinstance(ours, Members) or isinstance(theirs, Members)):
        return False
    return not any(unmatched(ours or Members(exact=True), theirs or Members()))


def _comparable(members: list[Any]) -> object:
    if members and isinstance(members[0], _UNORDERED):
        return {member_key(member): member for member in members}
    return [
        replace(one, source=image_identity(one.source), roles=sorted(one.roles or ()))
        if isinstance(one, Image)
        else one
        for one in members
    ]


def unmatched(ours: Members[Any], theirs: Members[Any]) -> Unmatched:
    left = defaultdict(list)
    for member in theirs.put:
        left[member_key(member)].append(member)

    missing = []
    for member in ours.put:
        alike = left[member_key(member)]
        if (match := next((one for one in alike if _holds(member, one)), None)) is None:
            missing.append(member)
        else:
            alike.remove(match)

    named = {member_key(member) for member in (*missing, *ours.remove)}
    extra = [one for key, alike in left.items() if ours.exact or key in named for one in alike]
    return Unmatched(missing, extra)


def _holds(ours: Any, theirs: Any) -> bool:
    """Whether theirs has all that ours says. What ours leaves unsaid is the shop's to fill."""
    if not isinstance(ours, Struct):
        return bool(ours == theirs)
    return all(
        same_part(name, part, getattr(theirs, name))
        for name, part in asdict(ours).items()
        if part is not None
    )


def same_part(name: str, ours: Any, theirs: Any) -> bool:
    match name:
        case "sku" | "product":
            return sku_key(str(ours)) == sku_key(str(theirs or ""))
        case "source":
            return image_identity(ours) == image_identity(theirs)
        case "whole" | "unsaid" | "id":
            return True
        case "titles" | "prices":
            return all(theirs.get(scope) == one for scope, one in ours.items())
        case "roles":
            return set(ours) <= set(theirs or ())
        case "selections" | "choices" | "rates":
            return not any(unmatched(Members(ours, exact=True), Members(theirs)))
        case "options":
            # A variant's options are compared on the variant itself.
            return True
        case _:
            return bool(ours == theirs or not (ours or theirs))
