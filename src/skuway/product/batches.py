"""Cutting products into batches by count and by bytes, so that long texts cannot fill memory."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from skuway.product import limits
from skuway.product.change import ProductChange

Item = TypeVar("Item")

BATCH_BYTES = 4 * limits.MEGABYTE
"""A batch is held several times over while it is compared, written and kept for undo."""
_IMAGE_DISCOUNT = 4
"""An image's bytes are held only once, so they count for less than text."""


def sized_batches(
    items: Iterable[Item], count: int, bytes_of: Callable[[Item], int]
) -> Iterator[list[Item]]:
    """End a batch at `count` items, or with the item that takes it past BATCH_BYTES."""
    batch: list[Item] = []
    size = 0
    for item in items:
        batch.append(item)
        size += bytes_of(item)
        if len(batch) >= count or size > BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def change_bytes(change: ProductChange) -> int:
    """Estimate a change's size from the parts that can be large: its texts and its images."""
    size = 0
    for values in change.values.values():
        for value in values.values():
            if type(value) is str:
                size += len(value)
    if change.images:
        size += sum(len(image.content or b"") for image in change.images.put) // _IMAGE_DISCOUNT
    return size
