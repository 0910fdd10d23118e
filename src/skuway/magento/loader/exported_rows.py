"""Rows of our own export: an existing product takes their edits, a missing one all of them."""

from collections.abc import Iterable, Iterator
from itertools import islice

from msgspec.structs import replace

from skuway.magento.database.shop import Shop
from skuway.magento.reader import find_products
from skuway.product.change import ProductChange, sku_key


def resolve(shop: Shop, changes: Iterable[ProductChange], size: int) -> Iterator[ProductChange]:
    remaining = iter(changes)
    for first in remaining:
        if first.edits is None:
            yield first
            continue

        some = [first, *islice(remaining, size - 1)]
        existing = find_products(shop, [change.sku for change in some if change.edits])
        for change in some:
            if change.edits and sku_key(change.sku) in existing:
                yield replace(change.edits, must_exist=True)
            else:
                yield replace(change, edits=None)
