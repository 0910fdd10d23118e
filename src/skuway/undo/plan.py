"""Planning the change that undoes a job's writes to one product. No I/O."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from skuway.product.change import ProductChange, sku_key
from skuway.product.comparing import agrees, is_same
from skuway.product.counts import as_plain_count
from skuway.product.fields import (
    COUNTS,
    FieldChange,
    Fields,
    flatten,
    reverting,
    split_field,
    unflatten,
)
from skuway.product.message import Message
from skuway.product.netting import Write, net_changes
from skuway.product.outcome import Result
from skuway.product.pending import DISABLED
from skuway.product.problem import Problem


class Plan(NamedTuple):
    sku: str
    change: ProductChange | None
    kept: list[Problem]
    effect: str = "restored"


def plan_undo(sku: str, writes: Sequence[Write], current: ProductChange | None) -> Plan:
    """A field goes back only if it still holds what the job gave it."""
    created, deleted = writes[0].before is None, writes[-1].after is None
    if created and (deleted or current is None):
        return Plan(sku, None, [])
    if deleted and current:
        return Plan(
            sku, None, [_kept(sku, None, Message("The product has been created again since."))]
        )
    if not deleted and current is None:
        return Plan(sku, None, [_kept(sku, None, Message("The product has been deleted since."))])

    changes = net_changes(writes, has_gaps=True)
    if current is None:
        whole = (writes[-1].before or {}) | {
            one.field: one.before for one in changes if one.was_known
        }
        held = {field: value for field, value in whole.items() if value is not None}
        return Plan(sku, as_plain_count(unflatten(sku, held)), [])

    if created:
        statuses = [one for one in changes if split_field(one.field)[0] == "status"]
        changes = [FieldChange(one.field, DISABLED, one.after) for one in statuses]
    return _revert(sku, changes, flatten(current), "disabled" if created else "restored")


def tally(plans: Iterable[Plan], results: Iterable[tuple[str, Result]]) -> Counter[str]:
    """Count each product once: restored, disabled, refused, kept or unchanged."""
    by_key = {sku_key(sku): result for sku, result in results}
    counts: Counter[str] = Counter()
    for plan in plans:
        result = by_key.get(sku_key(plan.sku), Result.UNCHANGED)
        if result is Result.UNCHANGED:
            counts["kept" if plan.kept else result] += 1
        else:
            counts[result if result is Result.REFUSED else plan.effect] += 1
    return counts


def _revert(sku: str, changes: list[FieldChange], current: Fields, effect: str) -> Plan:
    """Stock goes back only as a whole, and only if none of it has moved."""
    moved = [one for one in changes if not agrees(one.after, current.get(one.field))]
    has_sold = any(one.field in COUNTS for one in moved)

    untouched, kept = [], []
    for change in changes:
        if is_same(current.get(change.field), change.before) and change.was_known:
            continue
        if change in moved:
            kept.append(_kept(sku, change.field, Message("It has been changed again since.")))
        elif not change.was_known:
            kept.append(
                _kept(sku, change.field, Message("The hub did not know its earlier value."))
            )
        elif not (has_sold and change.field in COUNTS):
            untouched.append(change)
    return Plan(sku, as_plain_count(reverting(sku, untouched)) if untouched else None, kept, effect)


def _kept(sku: str, field: str | None, cause: str) -> Problem:
    return Problem(
        "changed_since", cause, Message("It was left as it is."), field, sku, warning=True
    )
