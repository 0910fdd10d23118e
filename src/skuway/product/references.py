"""The other products that a product names: its link targets, variants and bundle selections."""

from collections.abc import Container
from typing import Any

from msgspec.structs import replace

from skuway.product.change import Members, ProductChange, sku_key
from skuway.product.fields import only

CHILD_FIELDS = {
    "product.variants": "variants",
    "product.bundle": "bundle",
    "links.associated": "associated",
}
"""The fields that name a parent's children, each with the name that problems give it."""


def referenced_keys(product: ProductChange) -> set[str]:
    return set(map(sku_key, _referenced_skus(product)))


def children_of(product: ProductChange) -> dict[str, str]:
    """Return by SKU where each child is named."""
    if not (product.variants or product.bundle or "associated" in product.links):
        return {}
    return {
        sku: name
        for field, name in CHILD_FIELDS.items()
        for sku in _referenced_skus(only(product, [field]))
    }


def _referenced_skus(product: ProductChange) -> list[str]:
    skus = [link.sku for links in product.links.values() for link in links.put]
    if product.variants:
        skus += [one.product for one in product.variants.put if isinstance(one.product, str)]
    if product.bundle:
        skus += [one.sku for option in product.bundle.put for one in option.selections]
    return skus


def without_references(product: ProductChange, keys: Container[str]) -> ProductChange:
    """Return a whole product as the shop holds it once these others are deleted."""

    def remaining(members: list[Any], name: str = "sku") -> list[Any]:
        return [one for one in members if sku_key(str(getattr(one, name))) not in keys]

    links = {kind: replace(one, put=remaining(one.put)) for kind, one in product.links.items()}
    rest = replace(product, links=links)
    if variants := product.variants:
        rest.variants = replace(variants, put=remaining(variants.put, "product"))
    if bundle := product.bundle:
        options = [replace(one, selections=remaining(one.selections)) for one in bundle.put]
        rest.bundle = replace(bundle, put=options)
    return rest


def references_to(product: ProductChange, key: str) -> ProductChange:
    """Return the change that adds a product's references to one other product back."""
    others = without_references(product, referenced_keys(product) - {key})
    change = ProductChange(product.sku)
    change.links = {kind: Members(one.put) for kind, one in others.links.items() if one.put}
    if others.variants and others.variants.put:
        change.variants = Members(others.variants.put)
    if options := [one for one in (others.bundle or Members()).put if one.selections]:
        change.bundle = Members([replace(option, whole=False) for option in options])
    return change
