"""The images that a product has in the shop's media, which the hub knows only by their paths."""

from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256
from io import BytesIO

from msgspec.structs import replace

from skuway.exchange import ExchangeUnavailable, Tree, open_tree
from skuway.hub.catalog.rows import get_products
from skuway.product.change import Image, ProductChange, sku_key
from skuway.product.stored_images import mark_in_name, stored_digest
from skuway.runtime.storage.installation import Tenant


def is_in_media(source: str) -> bool:
    return source.startswith("/") and ".." not in source and source.isprintable()


def media_content(media: Tree, source: str) -> bytes:
    content = BytesIO()
    media.download(f"catalog/product{source}", content)
    return content.getvalue()


def name_as_in_shop(tenant: Tenant, changes: Sequence[ProductChange]) -> None:
    """Where a product already has an image's content, name the image by its path in the shop.

    Without the shop's media, the loader finds the twin, and the hub follows it.
    """
    bringing = [
        change
        for change in changes
        if change.images and any(stored_digest(one.source) for one in change.images.put)
    ]
    if not (bringing and tenant.shop_media):
        return

    products = get_products(tenant, [change.sku for change in bringing])
    paths = {
        key: found
        for key, product in products.items()
        if (found := _paths_without_digest(product.present))
    }
    if not paths:
        return

    with suppress(ExchangeUnavailable), open_tree(tenant.shop_media) as media:
        for change in bringing:
            by_digest: dict[str | None, str] = {}
            for path in paths.get(sku_key(change.sku), ()):
                with suppress(FileNotFoundError):
                    by_digest.setdefault(sha256(media_content(media, path)).hexdigest(), path)
            if by_digest and (images := change.images):
                change.images = replace(
                    images,
                    put=_renamed(images.put, by_digest),
                    remove=_renamed(images.remove, by_digest),
                )


def _paths_without_digest(product: ProductChange | None) -> list[str]:
    """The files that Skuway put in the shop have their digest in their names."""
    sources = (one.source for one in (product.images.put if product and product.images else ()))
    return [one for one in dict.fromkeys(sources) if is_in_media(one) and not mark_in_name(one)]


def _renamed(images: list[Image], by_digest: dict[str | None, str]) -> list[Image]:
    renamed: dict[tuple[str, str], Image] = {}
    for image in images:
        source = by_digest.get(stored_digest(image.source), image.source)
        renamed.setdefault((source, image.store), replace(image, source=source))
    return list(renamed.values())
