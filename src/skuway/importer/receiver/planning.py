"""Deciding which of a line's changes to apply, given the shop's current values. No I/O."""

from collections.abc import Sequence
from datetime import datetime
from functools import reduce

from msgspec import Struct
from msgspec.structs import replace

from skuway.product.change import Action, ProductChange
from skuway.product.comparing import agrees
from skuway.product.counts import OUTDATED, quantities_of
from skuway.product.fields import COUNTS, Fields, flatten, names_counts, only, without
from skuway.product.folding import fold
from skuway.product.message import Message
from skuway.product.pending import PendingChange, after_change, for_existing
from skuway.product.problem import Problem

LOST = Problem(
    "lost_in_shop",
    Message(
        "The shop no longer has this product, and this change is not enough to create it again."
    ),
    Message("Send the whole product."),
    "sku",
)
_LINK_FIELDS = ("links.related", "links.crosssell", "links.upsell")


class EarlierTry(Struct):
    """An attempt at a line that may have committed, and the product before that attempt."""

    version: int
    before: ProductChange | None


class Circumstances(Struct):
    in_shop: ProductChange | None
    """The product in the shop, with only the fields that the changes name."""
    earlier_try: EarlierTry | None = None
    restored_at: datetime | None = None
    outdated_before: datetime | None = None
    """The moment of a restored backup, if the product has changed in the shop since."""


class Plan(Struct):
    changes: list[ProductChange] = []
    problems: list[Problem] = []


def plan(due: Sequence[PendingChange], circumstances: Circumstances) -> Plan:
    result, product = Plan(), circumstances.in_shop
    for pending in due:
        change = pending.change
        if circumstances.outdated_before and pending.arrived_at < circumstances.outdated_before:
            result.problems.append(replace(OUTDATED, warning=True))
            continue
        if product is None and change.action is not Action.DELETE and not pending.can_create:
            result.problems.append(LOST)
            continue

        if product is not None and change.action is Action.UPSERT:
            change = _without_conflicts(pending, product, circumstances, result.problems)
            change = replace(change, must_exist=True)
        change = replace(change, version=pending.version if names_counts(change) else None)
        result.changes.append(change)
        if pending is not due[-1]:
            product = after_change(product, change)
    return result


def joined(changes: list[ProductChange]) -> ProductChange:
    """Return the one change that has the effect of all."""
    return reduce(_join, changes)


def _join(earlier: ProductChange, later: ProductChange) -> ProductChange:
    both = replace(fold(earlier, later), new_sku=later.new_sku or earlier.new_sku)
    if names_counts(later):
        # The later quantity expects the earlier one, so check against what that one expects.
        first = earlier if names_counts(earlier) and later.expected_quantities else later
        both = replace(both, expected_quantities=first.expected_quantities)
    return both


def _without_conflicts(
    pending: PendingChange,
    product: ProductChange,
    circumstances: Circumstances,
    problems: list[Problem],
) -> ProductChange:
    change, earlier_try = for_existing(pending.change), circumstances.earlier_try
    was_tried = earlier_try is not None and pending.version <= earlier_try.version
    was_created = earlier_try and earlier_try.before is None and circumstances.in_shop
    if was_tried and was_created and pending.can_create:
        # That try created the product. Only its links to later products may be missing.
        return only(change, _LINK_FIELDS)

    named, now = flatten(change), flatten(product)
    seen = flatten(pending.before) if pending.before else {}
    is_restored = circumstances.restored_at and pending.arrived_at < circumstances.restored_at
    expected = seen if is_restored else {name: seen.get(name) for name in pending.only_if_unchanged}
    changed = [
        name for name in named if name in expected and not agrees(expected[name], now.get(name))
    ]
    if earlier_try and was_tried and earlier_try.before and circumstances.in_shop:
        changed += _changed_between(earlier_try.before, circumstances.in_shop, named)

    if not COUNTS.isdisjoint(changed):
        changed += [name for name in named if name in COUNTS]
    elif pending.before and not COUNTS.isdisjoint(expected):
        change = replace(change, expected_quantities=quantities_of(pending.before) or None)

    problems += [
        _changed_in_shop(name)
        for name in dict.fromkeys(changed)
        if not agrees(named[name], now.get(name))
    ]
    return without(change, changed) if changed else change


def _changed_between(before: ProductChange, now: ProductChange, named: Fields) -> list[str]:
    """List the fields changed since the earlier attempt. The loader checks stock itself."""
    first, second = flatten(before), flatten(now)
    return [
        name
        for name in named
        if name not in COUNTS and name not in _LINK_FIELDS and first.get(name) != second.get(name)
    ]


def _changed_in_shop(field: str) -> Problem:
    cause = Message("It has been changed in the shop meanwhile, and that was kept.")
    return Problem("changed_in_shop", cause, field=field, warning=True)
