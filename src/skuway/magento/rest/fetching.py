"""Asking the API for products. No one route gives a whole product."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from math import ceil

from skuway.magento.rest.api import Api, ApiRefused, Json, among, segment
from skuway.magento.rest.structure_rows import custom_attributes, extensions, stock_item_page
from skuway.product.change import ADMIN
from skuway.product.pending import DISABLED
from skuway.product.skus import shop_key
from skuway.product.structure import Store, Structure
from skuway.product.validation.fixed_taxes import tax_attributes
from skuway.product.website_prices import has_website_prices

UNFINISHED = "skuway-unfinished-"
"""Starts the URL key of a new product until the last of its calls."""

_PRICED_TYPES = ("simple", "virtual", "downloadable")
"""The types that every list of prices takes."""
PRICE_ROUTES = {
    "price": ("products/base-prices", "price"),
    "special_price": ("products/special-price", "price"),
    "cost": ("products/cost", "cost"),
}
"""By attribute: the route, and the field that holds the amount."""

_OF_ADOBE_COMMERCE = {"giftcard_type", "is_returnable", "gift_wrapping_available"}
_STOCK_PAGE = 500
_CALLS_PER_STOCK_PAGE = 3
"""A page costs the shop about as much as asking for this many items one by one."""


@dataclass
class Fetched:
    """One product, as the API gives it."""

    default: Json
    views: dict[int, Json] = field(default_factory=dict)
    """By store view. A view's own values cannot be told from defaults that they equal."""
    own_prices: list[tuple[str, int, object]] = field(default_factory=list)
    """The attribute, store view and amount of each price that a view has of its own."""
    stock_item: Json | None = None

    @property
    def id(self) -> int:
        return int(self.default["id"])

    @property
    def sku(self) -> str:
        return str(self.default["sku"])


class Fetcher:
    def __init__(self, api: Api) -> None:
        self.api = api
        self._stock_pages: dict[int, int] = {}
        """By product id, the page on which its stock item last stood."""
        self._stock_page_count: int | None = None

    def listed(self, field: str, values: Iterable[object], store: str = ADMIN) -> list[Json]:
        """Return the products whose `field` has one of these values, the oldest first."""
        found = self.api.search_among("products", field, _searchable(values), "entity_id", store)
        return sorted(found, key=lambda product: product["id"])

    def source_items(self, skus: Iterable[str]) -> list[Json]:
        path = "inventory/source-items"
        return self.api.search_among(path, "sku", _searchable(skus), "source_item_id")

    def completed(
        self, structure: Structure, listed: list[Json], views: Sequence[Store], with_stock: bool
    ) -> list[Fetched]:
        products = {one["id"]: Fetched(one) for one in listed}
        if not products:
            return []

        def in_view(store: Store) -> list[Json]:
            return self.listed("entity_id", products, store.code)

        for store, found in zip(views, self.api.map(in_view, views), strict=True):
            for one in found:
                products[one["id"]].views[store.id] = one
        if views and has_website_prices(structure):
            self._add_own_prices(structure, products.values())
        self._add_fixed_taxes(structure, products.values())
        if with_stock:
            self._add_stock_items(products)
        return list(products.values())

    def _add_own_prices(self, structure: Structure, products: Collection[Fetched]) -> None:
        by_key = {
            shop_key(one.sku): one for one in products if one.default["type_id"] in _PRICED_TYPES
        }
        skus = [one.sku for one in by_key.values()]

        def read(code: str) -> None:
            route, amount = PRICE_ROUTES[code]
            for start in range(0, len(skus), 200):
                for one in self.api.ask(
                    f"{route}-information", {"skus": skus[start : start + 200]}
                ):
                    if one["store_id"] and one.get(amount) is not None:
                        price = (code, one["store_id"], one[amount])
                        by_key[shop_key(str(one["sku"]))].own_prices.append(price)

        self.api.map(read, listed_prices(structure, "simple"))

    def _add_fixed_taxes(self, structure: Structure, products: Collection[Fetched]) -> None:
        """A list of products leaves them out."""
        codes = {one.code for one in tax_attributes(structure)}
        sets = {one.id for one in structure.attribute_sets if one.codes & codes}

        def read(product: Fetched) -> None:
            with suppress(ApiRefused):
                whole = self.api.get(f"products/{segment(product.sku)}")
                product.default["custom_attributes"] = whole["custom_attributes"]
                product.stock_item = extensions(whole).get("stock_item")

        self.api.map(read, [one for one in products if one.default["attribute_set_id"] in sets])

    def _add_stock_items(self, products: dict[int, Fetched]) -> None:
        lacking = [id_ for id_, product in products.items() if product.stock_item is None]
        for items in self.api.map(self._stock_page, self._pages_worth_reading(lacking)):
            for item in items:
                if product := products.get(item["product_id"]):
                    product.stock_item = item

        def read(product: Fetched) -> None:
            with suppress(ApiRefused):
                item = self.api.get(f"stockItems/{segment(product.sku)}")
                product.stock_item = item if item.get("item_id") else None

        self.api.map(read, [one for one in products.values() if one.stock_item is None])

    def _pages_worth_reading(self, ids: list[int]) -> Iterable[int]:
        """The list of stock items has no filter, so it is read whole once to learn their places."""
        if len(ids) <= _CALLS_PER_STOCK_PAGE:
            return ()
        if self._stock_page_count is None:
            self._stock_page_count = ceil(stock_item_page(self.api, 1, 1)[1] / _STOCK_PAGE)

        by_page: dict[int, int] = defaultdict(int)
        for id_ in ids:
            by_page[self._stock_pages.get(id_, 0)] += 1
        if by_page.pop(0, 0) > self._stock_page_count * _CALLS_PER_STOCK_PAGE:
            return range(1, self._stock_page_count + 1)
        return [page for page, wanted in by_page.items() if wanted > _CALLS_PER_STOCK_PAGE]

    def _stock_page(self, number: int) -> list[Json]:
        items = stock_item_page(self.api, number, _STOCK_PAGE)[0]
        self._stock_pages.update((item["product_id"], number) for item in items)
        return items

    def gallery_contents(self, sku: str) -> dict[str, str]:
        """Return a product's images in Base64, by file. One lost file makes Magento give none."""
        try:
            entries = self.api.get(f"products/{segment(sku)}/media")
        except ApiRefused:
            return {}
        return {
            one["file"]: one["content"]["base64_encoded_data"]
            for one in entries
            if one.get("content")
        }

    def count(self, field: str, values: Iterable[object]) -> int:
        """Count products without reading them."""
        first_page = partial(self.api.page, "products", size=1)
        return sum(self.api.map(lambda one: first_page([one])[1], among(field, values)))


def listed_prices(structure: Structure, type_id: str | None) -> list[str]:
    """Name the prices of a product type that are read and written by lists.

    In Adobe Commerce, the list of special prices schedules an update for a later date.
    """
    if type_id not in _PRICED_TYPES:
        return []
    is_commerce = not _OF_ADOBE_COMMERCE.isdisjoint(structure.attributes)
    return [code for code in PRICE_ROUTES if not (is_commerce and code == "special_price")]


def is_unfinished(product: Json) -> bool:
    """Tell a product whose creation was cut off. It counts as absent, and is made again."""
    url_key = custom_attributes(product).get("url_key") or ""
    return product.get("status") == DISABLED and url_key.startswith(UNFINISHED)


def children_of(product: Json) -> tuple[list[int], list[str]]:
    """Return the ids of a product's variants, and the SKUs of its other children."""
    own = extensions(product)
    skus = [
        link["sku"]
        for option in own.get("bundle_product_options", ())
        for link in option.get("product_links", ())
    ]
    links = product.get("product_links", ())
    skus += [one["linked_product_sku"] for one in links if one["link_type"] == "associated"]
    return list(own.get("configurable_product_links", ())), skus


def _searchable(values: Iterable[object]) -> list[str]:
    """MySQL will not even compare an emoji with a column that cannot hold one."""
    texts = (str(value).strip() for value in values)
    return [
        text
        for text in texts
        if 0 < len(text) <= 255
        and all(" " <= one < "\ud800" or "\ue000" <= one <= "\uffff" for one in text)
    ]
