"""A guest in one store view, who reads Luma's pages and buys through the guest cart API."""

from decimal import Decimal
from typing import NamedTuple

import httpx
from lxml import html

ADDRESS = {
    "firstname": "Storefront",
    "lastname": "Check",
    "email": "check@example.com",
    "street": ["1 Main Street"],
    "city": "New York",
    "region_code": "NY",
    "postcode": "10001",
    "country_id": "US",
    "telephone": "5550100",
}


def _with_class(name):
    return f'*[contains(concat(" ", @class, " "), " {name} ")]'


def _texts(element, path):
    return [" ".join(found.text_content().split()) for found in element.xpath(path)]


def _price(element):
    amounts = element.xpath('.//*[@data-price-type!="oldPrice"]/@data-price-amount')
    return round(Decimal(amounts[0]), 2) if amounts else None


class Page:
    def __init__(self, response):
        self.status = response.status_code
        self.redirect = response.headers.get("location")
        self.source = response.text
        self._document = html.fromstring(response.text or "<p/>")

    @property
    def name(self):
        return "".join(_texts(self._document, "//h1"))

    @property
    def text(self):
        return " ".join(_texts(self._document, "//main"))

    @property
    def price(self):
        boxes = self._document.xpath(f"//{_with_class('product-info-main')}")
        return _price(boxes[0]) if boxes else None

    @property
    def in_stock(self):
        path = f"//{_with_class('product-info-main')}//{_with_class('stock')}/@class"
        return any("available" in classes.split() for classes in self._document.xpath(path))

    @property
    def products(self):
        """The price of each listed product, by name."""
        return {
            _texts(item, f".//{_with_class('product-item-link')}")[0]: _price(item)
            for item in self._document.xpath(
                f"//{_with_class('products-grid')}//{_with_class('product-item-info')}"
            )
        }

    @property
    def filters(self):
        """The link of each choice in the filters, by its label."""
        links = self._document.xpath(f"//{_with_class('filter-options-content')}//a")
        return {link.text.strip(): link.get("href") for link in links}

    @property
    def menu(self):
        return _texts(self._document, f"//nav[{_with_class('navigation')[2:-1]}]//a")


class CartRefused(Exception):
    pass


class Shopper:
    def __init__(self, url, store):
        self.store = store
        self._http = httpx.Client(base_url=url, cookies={"store": store}, timeout=300)

    def close(self):
        self._http.close()

    def open(self, path):
        return Page(self._http.get(path))

    def search(self, word):
        """Magento caches the plain page of a popular search, and no save of its own cleans it."""
        return self.open(f"/catalogsearch/result/?q={word}&product_list_limit=36").products

    def download(self, url):
        return self._http.get(url, follow_redirects=True)

    def new_cart(self):
        return Cart(self, f"guest-carts/{self.call('POST', 'guest-carts')}")

    def call(self, method, route, body=None):
        response = self._http.request(method, f"/rest/{self.store}/V1/{route}", json=body)
        if response.is_client_error:
            raise CartRefused(response.json()["message"])
        return response.raise_for_status().json()


class Cart(NamedTuple):
    shopper: Shopper
    route: str

    def add(self, sku, quantity=1, **choices):
        """`choices` are the extension attributes of the item's `product_option`."""
        item = {"sku": sku, "qty": quantity, "quote_id": self.route.partition("/")[2]}
        if choices:
            item["product_option"] = {"extension_attributes": choices}
        self.shopper.call("POST", f"{self.route}/items", {"cartItem": item})
        return self

    def totals(self):
        return self.shopper.call("GET", f"{self.route}/totals")

    def order(self):
        """Pay by cheque, and return the order's id."""
        shipping = {
            "shipping_address": ADDRESS,
            "billing_address": ADDRESS,
            "shipping_carrier_code": "flatrate",
            "shipping_method_code": "flatrate",
        }
        call = self.shopper.call
        call("POST", f"{self.route}/shipping-information", {"addressInformation": shipping})
        payment = {"email": ADDRESS["email"], "paymentMethod": {"method": "checkmo"}}
        return int(call("POST", f"{self.route}/payment-information", payment))
