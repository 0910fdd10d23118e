"""A product as the API lists it."""

from collections.abc import Iterable
from datetime import datetime
from urllib.parse import urlencode

from fastapi import Request
from msgspec import Struct

from skuway.hub.catalog.records import State
from skuway.hub.catalog.search.fields import Field, find_field, value_in
from skuway.hub.catalog.search.finder import Finder, Found
from skuway.hub.catalog.search.stock import stock_value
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
    not_for_sale: list[str]
    """Why a shopper cannot buy it, as the shop was last seen. Empty if one can."""
    is_indexed: bool
    """False while Magento's indexers have yet to take its last change in."""
    has_suggestions: bool
    supplier: list[str]
    """The suppliers that have delivered it."""
    missing_from: list[str]
    """Those of them whose last delivery lacked it."""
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


def shown_fields(finder: Finder, names: Iterable[str]) -> dict[str, Field]:
    """Return those of the named fields that go in `values`."""
    found = ((name, find_field(finder.fields, finder.structure, name)) for name in names)
    return {name: field for name, field in found if field and field.is_attribute}


def product_row(
    request: Request, tenant: Tenant, finder: Finder, found: Found, fields: dict[str, Field]
) -> ProductRow:
    product, document = found.product, found.product.document
    values = {name: _value(document, one, finder.store) for name, one in fields.items()}
    categories = document.categories.put if document.categories else []

    return ProductRow(
        sku=document.sku,
        version=product.version,
        publication=product.state,
        problems=translated(request, product.problems),
        not_for_sale=product.not_for_sale,
        is_indexed=product.is_indexed,
        has_suggestions=found.has_suggestions,
        supplier=sorted(found.suppliers),
        missing_from=sorted(name for name, is_missing in found.suppliers.items() if is_missing),
        magento_id=product.magento_id,
        url=product.url,
        type_id=document.type_id or "simple",
        attribute_set_id=document.attribute_set or finder.structure.default_attribute_set_id,
        category_ids=[one.reference for one in categories if isinstance(one.reference, int)],
        website_ids=document.websites.put if document.websites else [],
        completeness=found.completeness,
        updated_at=found.updated_at,
        thumbnail=_thumbnail(tenant, document),
        values={name: value for name, value in values.items() if value is not None},
        inherited=[name for name, one in fields.items() if _inherits(document, one, finder.store)],
    )


def _value(product: ProductChange, field: Field, store: str) -> Value:
    if field.stock_column:
        has_it = not field.applies_to or (product.type_id or "simple") in field.applies_to
        return stock_value(product, field.stock_column, field.source) if has_it else None
    value = value_in(product, field.store or store, field.code)
    return ENABLED if value is None and field.code == "status" else value


def _inherits(product: ProductChange, field: Field, store: str) -> bool:
    store = field.store or store
    can_differ = store != ADMIN and field.scope is not Scope.GLOBAL
    return can_differ and product.values.get(store, {}).get(field.code) is None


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
