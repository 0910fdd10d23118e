"""The titles that store views, and the prices that websites, give to options and downloads."""

from collections.abc import Callable
from decimal import Decimal

from skuway.product.change import StoreTitles, WebsitePrice, WebsitePrices
from skuway.product.message import Message
from skuway.product.structure import Structure
from skuway.product.validation.placement import website_id
from skuway.product.validation.places import find_store
from skuway.product.validation.text import storable_text
from skuway.product.values import refusal


def checked_titles(structure: Structure, table: str, field: str, given: StoreTitles) -> StoreTitles:
    titles = {}
    for code, title in given.items():
        store = find_store(structure, code)
        if not store.id:
            raise _not_the_default(field)
        titles[store.code] = storable_text(structure, table, field, title) if title else None
    return titles


def checked_prices(
    structure: Structure, field: str, given: WebsitePrices, amount: Callable[[Decimal], Decimal]
) -> WebsitePrices:
    codes = {website.id: website.code for website in structure.websites} if given else {}
    prices = {}
    for code, price in given.items():
        if not (id_ := website_id(structure, code, field)):
            raise _not_the_default(field)
        prices[codes[id_]] = price and WebsitePrice(amount(price.amount), price.is_percent)
    return prices


def _not_the_default(field: str) -> Exception:
    cause = Message('The scope "admin" holds the default title and price.')
    return refusal("default_as_scope", field, cause, Message("Give them without a scope."))
