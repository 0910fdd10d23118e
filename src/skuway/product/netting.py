"""The net effect of several writes to one product, for history and undo."""

from collections.abc import Iterable
from typing import NamedTuple

from skuway.product.comparing import agrees, is_same
from skuway.product.fields import FieldChange, Fields, differing


class Write(NamedTuple):
    """A product's fields around one write. None stands for a product that does not exist."""

    before: Fields | None
    after: Fields | None
    is_whole: bool = False
    """Whether a field that `before` lacks was empty, and not merely unknown."""


def net_changes(writes: Iterable[Write], *, has_gaps: bool = False) -> list[FieldChange]:
    """Return each changed field with its first and last value.

    With `has_gaps`, others may have written in between, and a field starts from their value.
    """
    changes: dict[str, FieldChange] = {}
    for write in writes:
        before, after = write.before or {}, write.after or {}
        for field in differing(before, after):
            change = changes.get(field)
            if change is None or (has_gaps and not agrees(change.after, before.get(field))):
                is_known = write.is_whole or field in before
                change = changes[field] = FieldChange(field, before.get(field), was_known=is_known)
            change.after = after.get(field)
    return [change for change in changes.values() if not is_same(change.before, change.after)]
