"""What differs between a product's two states, sorted by the route that carries it."""

from collections import defaultdict
from typing import Any, NamedTuple

from skuway.magento.reader.relations import LINK_TYPES
from skuway.magento.rest import gallery, payloads
from skuway.magento.rest.api import Json
from skuway.magento.rest.fetching import PRICE_ROUTES, listed_prices
from skuway.magento.rest.payloads import PART_FIELDS, listed
from skuway.magento.rest.product_rows import computed_codes
from skuway.magento.rest.states import State
from skuway.product.change import DEFAULT_SOURCE, ProductChange
from skuway.product.compounds import parts
from skuway.product.skus import shop_key
from skuway.product.stock_fields import NEW_ITEM
from skuway.product.structure import Scope, Store, Structure
from skuway.product.types import PARENT_TYPES
from skuway.product.validation.places import Stored

_MAGENTOS_OWN = ("url_path", "quantity_and_stock_status")
_DATES = {"special_from_date": "price_from", "special_to_date": "price_to"}
_COUNT = {"qty", "is_in_stock"}


class Route(NamedTuple):
    """A route that takes a list."""

    method: str
    path: str
    key: str = "prices"

    @property
    def needs_reindex(self) -> bool:
        return "base-prices" in self.path or "special-price" in self.path


BASE_PRICES = Route("POST", PRICE_ROUTES["price"][0])
TIER_PRICES = Route("PUT", "products/tier-prices")
NO_SPECIAL_PRICES = Route("POST", "products/special-price-delete")
SOURCE_ITEMS = Route("POST", "inventory/source-items", "sourceItems")
NO_SOURCE_ITEMS = Route("POST", "inventory/source-items-delete", "sourceItems")


def child_skus(product: ProductChange) -> list[str]:
    return [
        *(str(one.product) for one in listed(product.variants)),
        *(one.sku for option in listed(product.bundle) for one in option.selections),
        *(one.sku for one in listed(product.links.get("associated"))),
    ]


class Plan:
    def __init__(
        self,
        structure: Structure,
        views: list[Store],
        before: State | None,
        after: State,
        held_sources: list[Json],
        named: ProductChange,
    ) -> None:
        self.is_new = before is None
        self.before = before or State(ProductChange(after.product.sku), stock=NEW_ITEM)
        self.after = after
        self.values: dict[str, Stored | list[Json]] = {}
        """The default values that go by a product save."""
        self.fields: Json = {}
        """The other things that go by that save."""
        self.emptied: list[str] = []
        """The lists that lose their last member, which a save cannot do."""
        self.lists: dict[Route, list[Json]] = defaultdict(list)
        self.stock_item: Json = {}
        self.is_configurable = after.product.type_id == "configurable"
        self.follows_variants = self.is_configurable and bool(
            after.stock.get("stock_status_changed_auto") and not after.stock.get("is_in_stock")
        )
        """It is out of stock only because its variants are."""
        self.view_codes: dict[int, set[str]] = defaultdict(set)
        """By store view, the attributes in which it may not show what it should."""
        self.view_parts: dict[int, set[str]] = defaultdict(set)
        """Likewise `images`, and the names in PART_FIELDS."""

        self._structure = structure
        self._views = views
        self._listed_prices = listed_prices(structure, after.product.type_id)
        self._sku = after.product.sku
        self.changes_gallery = self._plan_gallery()
        self._plan_fields()
        self._plan_tier_prices()
        self._plan_stock(held_sources)
        self._plan_values(named)

    @property
    def has_save(self) -> bool:
        return bool(
            self.is_new or self.renames or self.values or self.fields or self.changes_gallery
        )

    @property
    def has_more_than_a_save(self) -> bool:
        # Magento puts a new configurable product out of stock until its variants are indexed.
        return (self.is_new and self.is_configurable) or bool(
            self.lists or self.stock_item or self.emptied or self.view_codes or self.view_parts
        )

    @property
    def escapes_changelogs(self) -> bool:
        return self.is_restocked or (not self.is_new and "website_ids" in self.fields)

    @property
    def reprices_by_list(self) -> bool:
        return BASE_PRICES in self.lists and bool(listed(self.after.product.websites))

    @property
    def view_of_new_price(self) -> Store | None:
        """A store view that sells it, if a list changes its default price."""
        if all(entry["store_id"] for entry in self.lists.get(BASE_PRICES, ())):
            return None
        return next((one for one in self._structure.stores if one.id and self._sells_in(one)), None)

    @property
    def indexed_through(self) -> str:
        """Its SKU, or a child's: lists take no parent, and indexers add a child's parents."""
        return next(iter(child_skus(self.after.product)), self._sku)

    def _plan_fields(self) -> None:
        before, after = self.before, self.after

        def put(name: str, old: object, new: object) -> None:
            if old != new:
                self.fields[name] = new

        self.renames = before.product.sku != after.product.sku
        put("type_id", before.product.type_id, after.product.type_id)
        put("attribute_set_id", before.product.attribute_set, after.product.attribute_set)
        put("website_ids", listed(before.product.websites), listed(after.product.websites))
        put("category_links", payloads.category_links(before), payloads.category_links(after))
        if any(
            listed(before.product.links.get(kind)) != listed(after.product.links.get(kind))
            for kind in LINK_TYPES.values()
        ):
            self.fields["product_links"] = payloads.product_links(after)

        children = [[one.product for one in listed(s.product.variants)] for s in (before, after)]
        if set(children[0]) != set(children[1]):
            self.fields["configurable_product_links"] = children[1]
        if listed(before.product.axes) != listed(after.product.axes):
            self.fields["configurable_product_options"] = payloads.axes(self._structure, after)

        for code in before.taxes | after.taxes:
            if before.taxes.get(code) != after.taxes.get(code):
                self.values[code] = after.taxes.get(code, [])
        for name in PART_FIELDS:
            self._plan_part(name)

    def _plan_part(self, name: str) -> None:
        before, after = self.before, self.after
        old, new = (payloads.part(name, state, before) for state in (before, after))
        if old != new and (new or name == "custom_options"):
            self.fields[PART_FIELDS[name]] = new
        elif old != new:
            self.emptied.append(name)

        for store in self._views:
            own = [self._own_in(store, state.parts[name]) for state in (before, after)]
            # A save in a view leaves it copies of all titles and prices, which must follow.
            if own[0] != own[1] or (old != new and old and new and self._sells_in(store)):
                self.view_parts[store.id].add(name)

    def _own_in(self, store: Store, members: list[Any]) -> list[object]:
        website = self._structure.website(store.website_id)
        found: list[object] = []
        for one in (one for member in members for one in (member, *parts(member))):
            title = getattr(one, "titles", {}).get(store.code)
            price = getattr(one, "prices", {}).get(website.code if website else "")
            found += [(one.id, title, price)] if title or price else []
        return found

    def _plan_gallery(self) -> bool:
        def shown(state: State, store: Store) -> dict[str, Json]:
            images = gallery.images_in(state, store.code)
            return {file: gallery.details(image) for file, image in images.items()}

        default = self._structure.stores[0]
        old, new = shown(self.before, default), shown(self.after, default)
        is_restyled = any(old[file] != new[file] for file in old.keys() & new.keys())
        for store in self._views:
            was, will = shown(self.before, store), shown(self.after, store)
            has_own = any(will[file] != was.get(file, new[file]) for file in will)
            if (has_own or is_restyled) and (self._sells_in(store) or will != new):
                self.view_parts[store.id].add("images")

        roles = gallery.role_codes(self._structure)
        return old != new or any(
            self.before.default(one) != self.after.default(one) for one in roles
        )

    def _plan_values(self, named: ProductChange) -> None:
        before, after = self.before, self.after
        changed = [
            place
            for place in before.values | after.values
            if before.values.get(place) != after.values.get(place) and self._is_writable(*place)
        ]
        defaults = {code for code, store_id in changed if not store_id}
        roles = gallery.role_codes(self._structure)
        by_list = {code for code in defaults if self._list_for(code, 0)}
        if defaults - by_list or self.has_save:
            self.values |= {code: after.default(code) for code in defaults if code not in roles}
            changed = [place for place in changed if place[1]]

        for code, store_id in changed:
            if found := self._list_for(code, store_id):
                route, entry = found
                self.lists[route] += [] if entry in self.lists[route] else [entry]
            else:
                self._check_in_view(code, store_id)

        # A view's own value cannot be seen until the default moves away from it.
        for store in self._views if not self.is_new else ():
            copied = (
                {"special_from_date"} if after.values.get(("special_price", store.id)) else set()
            )
            for code in defaults & (named.values.get(store.code, {}).keys() | copied):
                if code not in self._listed_prices:
                    self._check_in_view(code, store.id)

    def _check_in_view(self, code: str, store_id: int) -> None:
        """One save gives a website's value to all its views."""
        store = self._structure.store(store_id)
        if store and self._structure.attributes[code].scope is Scope.WEBSITE:
            siblings = (one.id for one in self._views if one.website_id == store.website_id)
            store_id = next(siblings, store_id)
        self.view_codes[store_id].add(code)

    def _is_writable(self, code: str, store_id: int) -> bool:
        after = self.after
        if code in _MAGENTOS_OWN:
            return False
        if code.endswith("_label") and code[:-6] in gallery.role_codes(self._structure):
            # Each save gives a role the label of its image.
            image = gallery.images_in(after).get(str(after.default(code[:-6])))
            return not (image and image.label) and not store_id
        defaults = {name: after.default(name) for name in ("price_type", "weight_type")}
        return self.is_new or code not in computed_codes(after.product.type_id, defaults)

    def _list_for(self, code: str, store_id: int) -> tuple[Route, Json] | None:
        """Return the list route that can carry a value, with the entry for it."""
        if ("special_price" if code in _DATES else code) not in self._listed_prices:
            return None

        def value(name: str, state: State = self.after) -> Stored:
            return state.values.get((name, store_id))

        entry: Json = {"sku": self._sku, "store_id": store_id}
        dates = {key: value(name) for name, key in _DATES.items() if value(name)}
        if code in ("special_price", *_DATES):
            if value("special_price") is not None and value(code) is not None:
                route = Route("POST", PRICE_ROUTES["special_price"][0])
                return route, entry | dates | {"price": value("special_price")}
            if value("special_price") is None and not dates and value("special_price", self.before):
                # It takes the dates with it.
                return NO_SPECIAL_PRICES, entry | {"price": 0}
        elif value(code) is not None:
            path, amount = PRICE_ROUTES[code]
            return Route("POST", path), entry | {amount: value(code)}
        return None

    def _plan_tier_prices(self) -> None:
        old, new = payloads.tier_prices(self.before), payloads.tier_prices(self.after)
        if old == new:
            return
        # The route that deletes them overlooks their websites.
        if self.is_new or not new:
            self.fields["tier_prices"] = new
        else:
            self.lists[TIER_PRICES] = payloads.listed_tier_prices(self._structure, self.after)

    def _plan_stock(self, held_sources: list[Json]) -> None:
        stock = self.after.stock
        held = {one["source_code"]: (one["quantity"], one["status"]) for one in held_sources}
        wanted = {
            one.source: (one.quantity, int(one.in_stock))
            for one in listed(self.after.product.sources)
        }
        figures = (stock.get("qty"), stock.get("is_in_stock"))

        changes = payloads.stock_changes(self.before.stock, stock)
        sources = [] if self.after.product.type_id in PARENT_TYPES else self._structure.sources
        if self.is_new:
            # Unless it is told so, Magento takes a new item's stock as not managed.
            named = (*_COUNT, "use_config_manage_stock")
            self.fields["stock_item"] = changes | {name: stock[name] for name in named}
        elif "is_in_stock" in changes and not self._structure.sources:
            self.fields["stock_item"] = changes
        else:
            is_in_list = wanted.get(DEFAULT_SOURCE) == figures != held.get(DEFAULT_SOURCE)
            spared = {*_COUNT} if is_in_list else set()
            if stock.get("is_in_stock"):
                spared.add("stock_status_changed_auto")
            self.stock_item = {name: one for name, one in changes.items() if name not in spared}

        has_flipped = bool(sources and not self.is_new and "is_in_stock" in changes)
        comes_back = any(all(wanted[one]) and not all(held.get(one, [0])) for one in wanted)
        self.is_restocked = not self.is_new and bool(
            comes_back or ("is_in_stock" in changes and stock["is_in_stock"])
        )
        # Parents follow the list of source items only in a shop with one source.
        self.saves_for_parents = has_flipped and len(sources) > 1

        # Magento makes the default source of a stock item that it saves.
        if "stock_item" in self.fields and sources and (any(figures) or DEFAULT_SOURCE in held):
            held[DEFAULT_SOURCE] = figures

        if shop_key(self.before.product.sku) != shop_key(self._sku) and held_sources:
            # Magento copies them to the new SKU, and leaves them under the old.
            self.lists[NO_SOURCE_ITEMS] += held_sources
        for code in held | wanted:
            if held.get(code) != wanted.get(code):
                quantity, status = wanted.get(code, (0, 0))
                item = {
                    "sku": self._sku,
                    "source_code": code,
                    "quantity": quantity,
                    "status": status,
                }
                self.lists[SOURCE_ITEMS if code in wanted else NO_SOURCE_ITEMS].append(item)

    def _sells_in(self, store: Store) -> bool:
        return store.website_id in listed(self.after.product.websites)
