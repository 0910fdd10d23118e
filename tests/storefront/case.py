"""What a case works with: products and a category of its own, shoppers, and checks."""

from dataclasses import dataclass, field
from enum import IntEnum

from tests.storefront.shopper import CartRefused
from tests.storefront.writers import FILTER

CASES = []
NOT_SHOWN_BY_REST = {"all_reserved", "not_visible", "no_salable_parent", "stranded"}


class Round(IntEnum):
    """A case yields the round in which its changes are to be written and indexed.

    Changes that clean every cached page have rounds of their own, so that they cannot hide a
    page that another change leaves stale.
    """

    CREATE = 1
    STOCK = 2
    RESTOCK = 3
    CHANGE = 4
    CHANGE_BACK = 5
    ADD_CATEGORY = 6
    RENAME_CATEGORY = 7
    MOVE_CATEGORY = 8
    ADD_OPTION = 9


def case(function=None, *, only=None, locked=False, needs_database=False):
    """Register a generator as a case. `only` names the one writer that it is for."""

    def register(function):
        function.only, function.locked, function.needs_database = only, locked, needs_database
        CASES.append(function)
        return function

    return register(function) if function else register


@dataclass
class Item:
    sku: str
    name: str
    path: str


@dataclass
class Case:
    tag: str
    """A word that no other product of the shop has, so that search finds only this case's."""
    magento: object
    writer: object
    shoppers: list
    image_url: str
    without_command: object
    """An installation that has the shop's database, but cannot run `bin/magento`."""
    suffix: str
    changes: object = None
    checks: int = 0
    failures: list = field(default_factory=list)
    expected_refusals: set = field(default_factory=set)
    visited: set = field(default_factory=set)
    _has_category: bool = False
    _listing_query: str = ""

    @property
    def through_rest(self):
        return self.writer.skuway.tenant.settings.shop.api is not None

    @property
    def category(self):
        return f"{self.magento.sites[0].root_category}/{self.tag}"

    def add_category(self, path, **values):
        self.changes.structure.append({"path": path, "include_in_menu": 0, **values})

    def category_id(self, name):
        return self.magento.sql(
            "SELECT entity_id FROM {catalog_category_entity_varchar} WHERE value = ?", name
        )[0][0]

    def product_id(self, item):
        statement = "SELECT entity_id FROM {catalog_product_entity} WHERE sku = ?"
        return self.magento.sql(statement, item.sku)[0][0]

    def create(self, label="item", *, undoable=False, **cells):
        """A simple product in the case's category on the first website, unless told otherwise."""
        if not self._has_category:
            self.add_category(self.category)
            self._has_category = True

        sku = f"{self.tag}-{label}"
        item = Item(sku, f"{self.tag} {label}", f"/{sku}{self.suffix}")
        defaults = {
            "product_type": "simple",
            "attribute_set_code": "Default",
            "product_websites": self.magento.sites[0].website,
            "categories": self.category,
            "name": item.name,
            "url_key": sku,
        }
        if cells.get("product_type") not in ("configurable", "bundle", "grouped"):
            defaults |= {"price": 10, "qty": 5, "is_in_stock": 1, FILTER: "Matt"}
        self.change(item, undoable=undoable, **(defaults | cells))
        return item

    def change(self, item, *, undoable=False, **cells):
        rows = self.changes.undoable_rows if undoable else self.changes.rows
        rows.append({"sku": item.sku, **cells})

    def open(self, path, site=0):
        self.visited.add((site, path))
        return self.shoppers[site].open(path)

    def fill_page_cache(self):
        for site, path in sorted(self.visited):
            self.shoppers[site].open(path)

    def listing(self, site=0):
        return self.open(f"/{self.tag}.html{self._listing_query}", site)

    @property
    def on_save_through_rest(self):
        """Magento's own save then leaves some category pages behind, as it does in its admin."""
        return self.through_rest and self.magento.indexer_mode() == "realtime"

    def pass_by_category_cache_through_rest(self):
        if self.on_save_through_rest:
            self._listing_query = "?product_list_limit=36"

    def cart(self, site=0):
        return self.shoppers[site].new_cart()

    def expect(self, what, found, wanted):
        self.checks += 1
        if found != wanted:
            self.failures.append(f"{what}: {found!r}, not {wanted!r}")

    def expect_page(self, item, site=0, **wanted):
        page = self.open(item.path, site)
        for name, value in ({"status": 200} | wanted).items():
            self.expect(f"{item.sku}: the page's {name}", getattr(page, name), value)
        return page

    def expect_listed(self, prices, site=0):
        """The category and the search show just these names, at these prices."""
        self.expect("the category", self.listing(site).products, prices)
        self.expect("the search", self.shoppers[site].search(self.tag), prices)

    def expect_cart(self, item, subtotal, site=0, quantity=1, **choices):
        """A subtotal of None means that the cart refuses the product."""
        try:
            found = self.cart(site).add(item.sku, quantity, **choices).totals()["subtotal"]
        except CartRefused as refusal:
            found = None if subtotal is None else str(refusal)
        self.expect(f"{item.sku}: the cart's subtotal", found, subtotal)

    def expect_open_cart(self, cart, subtotal):
        """Magento's API marks no cart to be added up again."""
        if not self.through_rest:
            self.expect("the open cart", cart.totals()["subtotal"], subtotal)

    def expect_reasons(self, item, *reasons):
        if self.through_rest and not NOT_SHOWN_BY_REST.isdisjoint(reasons):
            return
        found = self.writer.skuway.not_for_sale(item.sku)
        self.expect(f"{item.sku}: not_for_sale", found, list(reasons))

    def expect_for_sale(self, item, price, site=0):
        self.expect_page(item, site, name=item.name, price=price, in_stock=True)
        self.expect_listed({item.name: price}, site)
        self.expect_cart(item, price, site)
        self.expect_reasons(item)

    def expect_sold_out(self, item, reason="out_of_stock", site=0):
        self.expect_page(item, site, in_stock=False)
        self.expect_listed({}, site)
        self.expect_cart(item, None, site)
        self.expect_reasons(item, reason)

    def expect_gone(self, item, site=0):
        self.expect_page(item, site, status=404)
        self.expect_listed({}, site)
        self.expect_cart(item, None, site)

    def look(self, item, site=0):
        """Have the product's page and its category cached before the next change."""
        self.visited |= {(site, item.path), (site, f"/{self.tag}.html")}
