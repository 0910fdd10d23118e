"""Folding a change's options and downloads into those that the shop holds.

Afterwards each of these collections is exact, and a member that exists carries its row's id.
"""

from collections.abc import Callable
from copy import copy
from typing import Any

from skuway.magento.loader.aspects import fixed_taxes
from skuway.magento.loader.batch import Batch, PendingProduct
from skuway.magento.reader import extras, relations
from skuway.magento.reader.scopes import Scopes
from skuway.product.change import sku_key
from skuway.product.compounds import parts, with_parts
from skuway.product.shop_config import PRICE_SCOPE
from skuway.product.validation.completion import completed

_READERS: dict[str, Callable[[Scopes, list[int]], dict[int, Any]]] = {
    "custom_options": extras.custom_options,
    "bundle": relations.bundle_options,
    "download_links": extras.download_links,
    "download_samples": extras.download_samples,
}


def complete(batch: Batch) -> None:
    fixed_taxes.find_regions(batch)
    named = [
        product
        for product in batch.products
        if (change := product.change).custom_options
        or change.bundle
        or change.download_links
        or change.download_samples
    ]
    if not named:
        return

    _read_stored(batch, named)
    deleted = {sku_key(product.sku) for product in batch.deleted}

    def fold(product: PendingProduct) -> None:
        if product.stored_members:
            product.change = copy(product.change)
        for field, stored in product.stored_members.items():
            if field == "bundle" and deleted:
                stored = [_without_selections(option, deleted) for option in stored]
            given = getattr(product.change, field)
            members = completed(batch.structure, field, stored if product.entity else None, given)
            if _website_prices(members.put) - _website_prices(stored):
                batch.context.config.require(PRICE_SCOPE, field)
            setattr(product.change, field, members)

    batch.admit(fold)


def _read_stored(batch: Batch, products: list[PendingProduct]) -> None:
    scopes = Scopes(batch.connection, batch.structure)
    has_downloads = "downloadable_link" in batch.context.shop.tables
    for field, read in _READERS.items():
        if field.startswith("download") and not has_downloads:
            continue
        named = [product for product in products if getattr(product.change, field)]
        ids = [product.id for product in named if product.entity]
        stored = read(scopes, ids) if ids else {}
        for product in named:
            product.stored_members[field] = stored.get(product.id, [])


def _website_prices(members: list[Any]) -> set[tuple[object, ...]]:
    return {
        (one.id, website, price.amount, price.is_percent)
        for member in members
        for one in (member, *parts(member))
        for website, price in getattr(one, "prices", {}).items()
    }


def _without_selections(option: Any, skus: set[str]) -> Any:
    return with_parts(option, [one for one in parts(option) if sku_key(one.sku) not in skus])
