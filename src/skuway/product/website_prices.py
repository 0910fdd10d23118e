"""Whether a shop's websites have prices of their own."""

from skuway.product.structure import Scope, Structure


def has_website_prices(structure: Structure) -> bool:
    return structure.attributes["price"].scope is not Scope.GLOBAL
