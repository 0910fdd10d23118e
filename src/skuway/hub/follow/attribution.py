"""Telling others' changes in the shop from the effects of the hub's own. No I/O."""

from collections.abc import Hashable, Sequence
from typing import Any

from msgspec.structs import replace

from skuway.hub.catalog.records import Product
from skuway.product.change import Action, Members, ProductChange
from skuway.product.comparing import agrees, is_same
from skuway.product.fields import COUNTS, FieldChange, Fields, flatten, split_field
from skuway.product.folding import member_keys
from skuway.product.observation import OwnWrite
from skuway.product.pending import PendingChange, after_changes, for_existing
from skuway.product.slug import slug
from skuway.product.stored_images import image_identity, stored_digest


def others_changes(
    earlier: ProductChange, now: ProductChange, ours: Sequence[PendingChange]
) -> list[FieldChange]:
    """Compare two readings of a product, between which any of `ours` may have been written."""
    before, after = flatten(earlier), flatten(now)
    stages = [flatten(after_changes(earlier, ours[:n]) or now) for n in range(1, len(ours) + 1)]
    return [
        FieldChange(field, before.get(field), after.get(field))
        for field in {**after, **before}
        if field not in COUNTS
        and not is_same(before.get(field), after.get(field))
        and not _is_shop_default(field, earlier, before)
        and not _is_our_write(field, after.get(field), before.get(field), stages)
    ]


def plain_contradictions(partial: ProductChange, now: ProductChange) -> list[FieldChange]:
    """List the values that clearly differ, ignoring defaults and what the shop leaves out."""
    after = flatten(now)
    return [
        FieldChange(field, ours, after[field])
        for field, ours in flatten(partial).items()
        if field not in COUNTS and ours is not None and _contradicts(field, ours, after.get(field))
    ]


def edited_since_creation(now: ProductChange, ours: Sequence[PendingChange]) -> set[str]:
    """List the single values that `ours` created a product with, and that match none of them."""
    held, sent = flatten(now), [flatten(one.change) for one in ours]
    return {
        field
        for field, value in sent[0].items()
        # The shop may make a URL key unique.
        if field != "url_key"
        and not isinstance(value, Members)
        and not any(agrees(one[field], held.get(field)) for one in sent if field in one)
    }


def not_taken(
    expected: ProductChange, now: ProductChange, answered: Sequence[PendingChange]
) -> list[FieldChange]:
    """List the values that were sent and answered, but that the shop does not hold."""
    wanted, held = flatten(expected), flatten(now)
    named = {field for one in answered for field in flatten(for_existing(one.change))}
    return [
        FieldChange(field, wanted.get(field), held.get(field))
        for field in sorted(named - COUNTS)
        if not agrees(wanted.get(field), held.get(field))
    ]


def skipped_values(pending: PendingChange, now: ProductChange) -> set[str]:
    """List the single values that the shop holds neither as a change expected nor as it set."""
    expected, held = flatten(pending.before) if pending.before else {}, flatten(now)
    return {
        field
        for field, value in flatten(for_existing(pending.change)).items()
        if field in expected
        and field not in COUNTS
        and not isinstance(value, Members)
        and not any(agrees(one, held.get(field)) for one in (value, expected[field]))
    }


def reshapes(pending: PendingChange) -> bool:
    """Tell whether a change also alters fields that it does not name."""
    change = for_existing(pending.change)
    return change.action is not Action.UPSERT or change.type_id is not None


def own_write_of(change: FieldChange, writes: Sequence[OwnWrite]) -> OwnWrite | None:
    for write in reversed(writes):
        values = flatten(write.values)
        if change.field in values:
            return write if values[change.field] == change.after else None
        if write.whole or change.field in write.parts:
            return write
    return None


def with_stored_images(theirs: ProductChange, product: Product) -> ProductChange:
    """Replace the shop's paths of our images by their names in our file store."""
    if not (theirs.images and theirs.images.put):
        return theirs

    documents = (product.in_shop, product.document)
    images = (image for one in documents if one and one.images for image in one.images.put)
    stored = {image_identity(one.source): one.source for one in images if stored_digest(one.source)}
    renamed = [
        replace(image, source=stored.get(image_identity(image.source), image.source))
        for image in theirs.images.put
    ]
    return replace(theirs, images=replace(theirs.images, put=renamed))


def _is_shop_default(field: str, earlier: ProductChange, before: Fields) -> bool:
    """Any write gives a product a URL key and a stock item, if it lacks them."""
    return field not in before and (
        field == "url_key" or (field.startswith("stock.") and not earlier.stock)
    )


def _is_our_write(field: str, value: Any, before: Any, stages: list[Fields]) -> bool:
    ours = [stage.get(field) for stage in stages if stage.get(field) != before]
    if not ours:
        return False
    if not any(isinstance(one, Members) for one in ours):
        return value in ours or (field == "url_key" and None in ours)

    # The shop fills in positions, and leaves out a link or an image that it cannot find.
    versions = [_keys(one) for one in (before, *ours)]
    return set.intersection(*versions) <= _keys(value) <= set.union(*versions)


def _contradicts(field: str, ours: Any, theirs: Any) -> bool:
    if theirs is None or ours == theirs:
        return False
    if isinstance(ours, Members):
        return ours.exact and not _keys(theirs) <= _keys(ours)
    return split_field(field)[0] != "url_key" or slug(str(ours)) != theirs


def _keys(members: Members[Any] | None) -> set[Hashable]:
    return set(member_keys(members.put)) if members else set()
