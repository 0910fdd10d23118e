"""A product as the API lists it."""

from collections.abc import Collection
from datetime import datetime
from urllib.parse import urlencode

from fastapi import Request
from msgspec import Struct

from skuway.hub.catalog.records import State
from skuway.hub.catalog.search.finder import Finder, Found
from skuway.hub.catalog.thumbnails import can_show
from skuway.product.change import ADMIN, Image, ProductChange, Reference, Value
from skuway.product.pending import ENABLED
from skuway.product.problem import Problem
from skuway.product.structure import Scope
from skuway.runtime.storage.installation import Tenant
from skuway.web.translation import translated


class ProductRow(Struct):
    sku: str
    version: int
    publication: State
    """How far this version has come: saved, held, sent, live or refused."""
    problems: list[Problem]
    """Why it is held or refused, or the shop's warnings."""
    magento_id: int | None
    url: str | None
    type_id: str
    attribute_set_id: Reference
    category_ids: list[Reference]
    website_ids: list[Reference]
    completeness: int
    updated_at: datetime
    thumbnail: str | None
    values: dict[str, Value]
    """As the store view shows them."""
    inherited: list[str]
    """The codes for which the store view could have its own value, and has none."""


def product_row(
    request: Request, tenant: Tenant, finder: Finder, found: Found, codes: Collection[str]
) -> ProductRow:
    product, document = found.product, found.product.document
    fields = [one for one in map(finder.fields.get, codes) if one and one.is_attribute]
    own = {
        code: value
        for code, value in document.values.get(finder.store, {}).items()
        if value is not None
    }
    shown = {"status": ENABLED} | document.values.get(ADMIN, {}) | own
    categories = document.categories.put if document.categories else []

    return ProductRow(
        sku=document.sku,
        version=product.version,
        publication=product.state,
        problems=translated(request, product.problems),
        magento_id=product.magento_id,
        url=product.url,
        type_id=document.type_id or "simple",
        attribute_set_id=document.attribute_set or finder.structure.default_attribute_set_id,
        category_ids=[one.reference for one in categories if isinstance(one.reference, int)],
        website_ids=document.websites.put if document.websites else [],
        completeness=found.completeness,
        updated_at=found.updated_at,
        thumbnail=_thumbnail(tenant, document),
        values={one.code: shown[one.code] for one in fields if shown.get(one.code) is not None},
        inherited=[
            one.code
            for one in fields
            if finder.store != ADMIN and one.scope is not Scope.GLOBAL and one.code not in own
        ],
    )


def gallery(product: ProductChange) -> list[Image]:
    """Return the images in their order, without what store views say of them."""
    images = [one for one in product.images.put if one.store == ADMIN] if product.images else []
    return sorted(images, key=lambda image: (image.position is None, image.position))


def image_address(tenant: Tenant, source: str, size: str) -> str | None:
    query = urlencode({"source": source, "size": size})
    return f"/api/images?{query}" if can_show(tenant, source) else None


def _thumbnail(tenant: Tenant, product: ProductChange) -> str | None:
    images = sorted(gallery(product), key=lambda image: "thumbnail" not in (image.roles or ()))
    return image_address(tenant, images[0].source, "small") if images else None
