"""All that the product page shows of a product."""

from typing import Any

from fastapi import Request
from msgspec import Struct
from msgspec.structs import asdict

from skuway.hub.catalog.completeness import Completeness
from skuway.hub.catalog.search.finder import Finder, Selection
from skuway.hub.follow.catching_up import is_indexed_now
from skuway.hub.follow.renames import pending_rename
from skuway.product.change import ADMIN, Link, Value
from skuway.runtime.storage.installation import Tenant
from skuway.web.errors import ApiError
from skuway.web.products.lists import lists_of
from skuway.web.products.rows import ProductRow, gallery, image_address, product_row, shown_fields
from skuway.web.translation import N_


class ImageShown(Struct):
    source: str
    label: str
    roles: list[str]
    preview: str | None


class ProductDetails(ProductRow):
    defaults: dict[str, Value]
    """The default values, which the store view has where it has none of its own."""
    new_sku: str | None
    """The SKU that the shop has been asked to give it."""
    missing: list[str]
    """What it lacks to be complete."""
    images: list[ImageShown]
    links: dict[str, list[str]]
    axes: list[str]
    variants: list[str]
    tier_prices: list[dict[str, Any]]
    """This and the lists below are in the form that PATCH takes."""
    fixed_taxes: list[dict[str, Any]]
    custom_options: list[dict[str, Any]]
    bundle: list[dict[str, Any]]
    download_links: list[dict[str, Any]]
    download_samples: list[dict[str, Any]]


def product_details(request: Request, tenant: Tenant, sku: str, store: str) -> ProductDetails:
    finder = Finder(tenant, Selection(store=store, skus=[sku]))
    found = next(iter(finder.page().found), None)
    if found is None:
        raise no_such_product()

    found.product.is_indexed = is_indexed_now(tenant, found.product)
    product = found.product.document
    rename = pending_rename(found.product)
    completeness = Completeness(tenant.settings.completeness, finder.structure)
    images = [
        ImageShown(
            one.source, one.label or "", one.roles or [], image_address(tenant, one.source, "large")
        )
        for one in gallery(product)
    ]
    return ProductDetails(
        **asdict(product_row(request, tenant, finder, found, shown_fields(finder, finder.fields))),
        **lists_of(product),
        defaults=product.values.get(ADMIN, {}),
        new_sku=rename.change.new_sku if rename else None,
        missing=completeness.missing(product, finder.store),
        images=images,
        links={kind: _in_order(links.put) for kind, links in product.links.items() if links.put},
        axes=[str(axis.attribute) for axis in product.axes.put] if product.axes else [],
        variants=[str(one.product) for one in product.variants.put] if product.variants else [],
    )


def no_such_product() -> ApiError:
    return ApiError(404, "unknown_product", N_("No product has this SKU."))


def _in_order(links: list[Link]) -> list[str]:
    return [link.sku for link in sorted(links, key=lambda link: link.position or 0)]
