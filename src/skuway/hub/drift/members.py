"""Comparing a collection that the hub holds, in whole or in part, with the shop's."""

from collections import defaultdict
from collections.abc import Hashable
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import asdict

from skuway.product.change import BundleSelection, Members, sku_key
from skuway.product.folding import member_key


class Unmatched(NamedTuple):
    """The members that each side has and the other lacks, or has otherwise."""

    ours: list[Any]
    theirs: list[Any]


def unmatched(ours: Members[Any], theirs: Members[Any]) -> Unmatched:
    left = defaultdict(list)
    for member in theirs.put:
        left[identity(member)].append(member)

    missing = []
    for member in ours.put:
        alike = left[identity(member)]
        if (match := next((one for one in alike if _holds(member, one)), None)) is None:
            missing.append(member)
        else:
            alike.remove(match)

    named = {identity(member) for member in (*missing, *ours.remove)}
    extra = [one for key, alike in left.items() if ours.exact or key in named for one in alike]
    return Unmatched(missing, extra)


def identity(member: Any) -> Hashable:
    return sku_key(member.sku) if isinstance(member, BundleSelection) else member_key(member)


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
        case "roles":
            return set(ours) <= set(theirs or ())
        case "selections" | "choices":
            return not any(unmatched(Members(ours, exact=True), Members(theirs)))
        case "options":
            # A variant's options are compared on the variant itself.
            return True
        case _:
            return bool(ours == theirs or not (ours or theirs))
