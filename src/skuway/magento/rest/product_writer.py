"""The saves that bring one product to its new state, around the traps of Magento's save."""

from collections.abc import Callable, Mapping
from hashlib import sha256
from pathlib import Path
from typing import Any

from skuway.magento.reader.relations import LINK_TYPES
from skuway.magento.rest import gallery, payloads
from skuway.magento.rest.api import Api, ApiRefused, Json, SaveFailed, segment
from skuway.magento.rest.fetching import UNFINISHED
from skuway.magento.rest.payloads import PART_FIELDS, listed
from skuway.magento.rest.plan import Plan
from skuway.magento.rest.product_rows import gallery_details, shown_values
from skuway.magento.rest.structure_rows import extensions
from skuway.product.compounds import parts
from skuway.product.message import Message
from skuway.product.pending import DISABLED, ENABLED
from skuway.product.skus import shop_key
from skuway.product.structure import Store, Structure

_GALLERY = "media_gallery_entries"
_DELETIONS = {
    "bundle": "bundle-products/{sku}/options/{id}",
    "download_links": "products/downloadable-links/{id}",
    "download_samples": "products/downloadable-links/samples/{id}",
}


class ProductWriter:
    """Call `start`, send the plan's lists, then call `finish`. Only that puts a product on sale."""

    def __init__(
        self,
        api: Api,
        structure: Structure,
        views: list[Store],
        plan: Plan,
        held: Json,
        media: Path,
        keeps_old_urls: bool,
        before_write: Callable[[], None],
    ) -> None:
        self.plan = plan
        self.held = held
        """The product in the default scope, as Magento last gave it. Empty until it exists."""
        self.has_written = False
        self._api = api
        self._structure = structure
        self._views = views
        self._media = media
        self._keeps_old_urls = keeps_old_urls and not plan.is_new
        self._before_write = before_write
        self._sku = plan.after.product.sku
        self._planned_files: dict[str, str] = {}
        self._last_values: dict[str, Any] = {}
        self._other_links = [
            one
            for one in held.get("product_links", ())
            if one["link_type"] not in LINK_TYPES.values()
        ]

    def give_up_url_key(self) -> None:
        """Make room for a product that is about to give its own key to this one."""
        self._save({"url_key": f"moving-{self._mark()}", "save_rewrites_history": False})

    def start(self, ids: Mapping[str, int], absent: set[str]) -> None:
        """`absent` has the keys of its link targets that are not made yet."""
        plan = self.plan
        values, fields = plan.values.copy(), plan.fields.copy()
        if "configurable_product_links" in fields:
            children = fields["configurable_product_links"]
            fields["configurable_product_links"] = [ids[shop_key(sku)] for sku in children]
        if absent:
            links = fields["product_links"]
            fields["product_links"] = [
                one for one in links if shop_key(one["linked_product_sku"]) not in absent
            ]

        if plan.has_more_than_a_save or absent or self._removed_files():
            if plan.is_new:
                self._last_values = {code: values[code] for code in ("status", "url_key")}
                values |= {"status": DISABLED, "url_key": UNFINISHED + self._mark()}
            elif values.get("status") == ENABLED:
                self._last_values = {"status": values.pop("status")}

        if plan.renames:
            self._save({}, {"id": self.held["id"]})
        if plan.changes_gallery:
            self._save_with_gallery(values, fields)
        elif values or fields:
            self._save(values, fields)
        self._after_the_save()

    def _after_the_save(self) -> None:
        plan = self.plan
        for name in plan.emptied:
            for member in plan.before.parts[name]:
                self._write("DELETE", _DELETIONS[name].format(sku=segment(self._sku), id=member.id))
        if plan.stock_item:
            # Magento finds the item by the SKU, and ignores its id.
            path = f"products/{segment(self._sku)}/stockItems/1"
            self._write("PUT", path, {"stockItem": plan.stock_item | self._parent_flag()})
        for store in self._views:
            codes = plan.view_codes.get(store.id, set()) - self._enabling(store)
            self._bring_view(store, codes, plan.view_parts.get(store.id, set()))

    def finish(self, links: list[Json] | None = None) -> None:
        plan = self.plan
        fields: Json = {} if links is None else {"product_links": links}
        if plan.is_new and plan.is_configurable:
            fields["stock_item"] = plan.fields["stock_item"]
        # On "update on save", only a save indexes a restocked product for search, with its parents.
        is_unindexed = plan.is_restocked and not self._api.indexers_on_schedule
        if self._last_values or fields or plan.saves_for_parents or is_unindexed:
            self._save(self._last_values, fields)
        elif plan.reprices_by_list and not self._api.indexers_on_schedule:
            # Likewise for catalog rules, which would go on discounting the old price.
            self._save_unchanged(self._sku)
        for store in self._views:
            self._bring_view(store, self._enabling(store), set())

        if plan.follows_variants and (variants := listed(plan.after.product.variants)):
            # Saving a variant makes Magento work out again whether its parent is in stock.
            self._save_unchanged(str(variants[0].product))

    def take_back(self) -> None:
        """Leave nothing of a new product that Magento refused halfway."""
        if self.plan.is_new and self.held:
            self._write("DELETE", f"products/{segment(self._sku)}")
            self.has_written = False

    def _save_unchanged(self, sku: str) -> None:
        held = self._api.get(f"products/{segment(sku)}")
        values = shown_values(self._structure, held)
        guard = payloads.date_guard("special_price" in values, values.get("special_from_date"))
        websites = {"website_ids": extensions(held).get("website_ids", [])}
        self._write("POST", "products", payloads.product_payload(sku, guard, websites))

    def _parent_flag(self) -> Json:
        """Saved as out of stock, a parent would count as taken out by a person, and stay out."""
        return {"is_in_stock": True} if self.plan.follows_variants else {}

    def _enabling(self, store: Store) -> set[str]:
        is_enabled = self.plan.after.shown("status", store) == ENABLED
        return self.plan.view_codes.get(store.id, set()) & {"status"} if is_enabled else set()

    def _mark(self) -> str:
        return sha256(self._sku.encode()).hexdigest()[:16]

    def _save(
        self, values: Mapping[str, Any], fields: Json | None = None, store: Store | None = None
    ) -> None:
        store = store or self._structure.stores[0]
        before, after = self.plan.before, self.plan.after
        special_price = (("special_price", store.id) in state.values for state in (before, after))
        guard = payloads.date_guard(any(special_price), after.shown("special_from_date", store))
        values = {**values, **guard}
        if "url_key" in values:
            values.setdefault("save_rewrites_history", self._keeps_old_urls)

        # Without websites, a new product joins them all, and an old one has every list saved again.
        fields = {"website_ids": listed(after.product.websites), **(fields or {})}
        if flag := self._parent_flag():
            fields["stock_item"] = fields.get("stock_item", {}) | flag
        if "category_links" in fields and not self.plan.is_new:
            # On "update on save", Magento indexes a product's categories only if this changes.
            values["category_ids"] = [one["category_id"] for one in fields["category_links"]]
        if "product_links" in fields:
            fields["product_links"] = [*fields["product_links"], *self._other_links]

        body = payloads.product_payload(self._sku, values, fields)
        saved = self._write("POST", "products", body, store.code)
        if shop_key(saved["sku"]) != shop_key(self._sku):
            # Magento numbers a SKU that another writer has just taken.
            self._write("DELETE", f"products/{segment(saved['sku'])}")
            raise SaveFailed(Message("Another writer made this product at the same time."))
        if not store.id:
            self.held = saved

    def _write(self, method: str, path: str, body: Json | None = None, store: str = "admin") -> Any:
        self._before_write()
        had_written, self.has_written = self.has_written, True
        try:
            return self._api.write(method, path, body, store)
        except ApiRefused:
            self.has_written = had_written
            raise

    def _removed_files(self) -> set[str]:
        return (
            gallery.images_in(self.plan.before).keys() - gallery.images_in(self.plan.after).keys()
        )

    def _entries(self, held: Json, store: Store) -> list[Json]:
        entries = held.get(_GALLERY, [])
        return gallery.entries(
            self._structure, self.plan.after, store, entries, self._planned_files
        )

    def _save_with_gallery(self, values: dict[str, Any], fields: Json) -> None:
        """A save that brings a new image removes none, so doing both takes two."""
        after, default = self.plan.after, self._structure.stores[0]
        old, removed = gallery.images_in(self.plan.before), self._removed_files()
        new = [image for file, image in gallery.images_in(after).items() if file not in old]
        if new:
            kept = self._entries(self.held, default)
            added = [gallery.new_entry(self._structure, after, one, self._media) for one in new]
            self._save(values, fields | {_GALLERY: kept + added})
            stored = [
                one for one in self.held[_GALLERY] if one["id"] not in {e["id"] for e in kept}
            ]
            stored.sort(key=lambda one: one["id"])
            self._planned_files = {
                e["file"]: one.source for e, one in zip(stored, new, strict=False)
            }
            if not removed:
                return
            values, fields = {}, {}

        def save_the_rest() -> bool:
            rest = [one for one in self._entries(self.held, default) if one["file"] not in removed]
            self._save(values, fields | {_GALLERY: rest})
            return removed.isdisjoint(one["file"] for one in self.held.get(_GALLERY, ()))

        if not save_the_rest():
            # Magento keeps an image that has a role in a store view, even one that cannot be seen.
            for store in self._views:
                shown = shown_values(self._structure, self._read_in(store))
                roles = [
                    code
                    for code in gallery.role_codes(self._structure)
                    if shown.get(code) in removed
                ]
                if roles:
                    self._save(dict.fromkeys(roles), store=store)
            values, fields = {}, {}
            if not save_the_rest():
                raise ApiRefused(400, Message("It keeps an image that has a role in a store view."))

    def _read_in(self, store: Store) -> Json:
        shown: Json = self._api.get(f"products/{segment(self._sku)}", store.code)
        return shown

    def _bring_view(self, store: Store, codes: set[str], names: set[str]) -> None:
        """Save in a store view only if it does not show what it should: each save leaves copies."""
        if not (codes or names):
            return

        after, view = self.plan.after, self._read_in(store)
        shown = shown_values(self._structure, view)
        stored_as = {planned: file for file, planned in self._planned_files.items()}
        values: dict[str, Any] = {}
        for code in codes:
            wanted, own = after.shown(code, store), after.values.get((code, store.id))
            # A new product's default status and URL key are not yet what they will be.
            if shown.get(code) != stored_as.get(str(wanted), wanted) or code in self._last_values:
                values[code] = stored_as.get(str(own), own)
            elif (code, store.id) in self.plan.before.values and own is None:
                values[code] = None

        fields: Json = {}
        if "images" in names:
            entries = self._entries(view, store)
            if list(map(gallery_details, entries)) != list(
                map(gallery_details, view.get(_GALLERY, ()))
            ):
                fields[_GALLERY] = entries
        for name in names & PART_FIELDS.keys():
            members = (view | extensions(view)).get(PART_FIELDS[name], [])
            if self._put_right(name, members, after.parts[name], store):
                fields[PART_FIELDS[name]] = members

        if values or fields:
            self._save(values, fields, store)

    def _put_right(self, name: str, shown: list[Json], wanted: list[Any], store: Store) -> bool:
        """Give a view's options their titles and prices, and tell whether any lacked them."""
        website = self._structure.website(store.website_id)
        assert website

        def order(one: Json) -> tuple[int, int]:
            id_ = one.get("option_type_id") or one.get("id") or one["option_id"]
            return one.get("sort_order", one.get("position")) or 0, int(id_)

        has_changed = False
        for one, member in zip(sorted(shown, key=order), wanted, strict=False):
            is_priced = payloads.is_priced(name, member, self.plan.after)
            fields = payloads.scoped_fields(member, store.code, website.code, is_priced)
            has_changed |= any(one.get(key, value) != value for key, value in fields.items())
            one.update(fields)
            inner = one.get("values") or one.get("product_links") or []
            has_changed |= self._put_right(name, inner, parts(member), store)
        return has_changed
