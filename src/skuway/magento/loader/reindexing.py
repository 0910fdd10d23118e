"""Making sure that Magento's indexers, and through them its page cache, learn of a batch.

An indexer on schedule gets a changelog row where no trigger adds one. An indexer on save is
marked invalid only if the batch changed something that its index holds.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from skuway.magento import caches
from skuway.magento.database.indexers import (
    DEPEND_ON_STOCK_STATUS,
    FILTERS,
    FLAT_PRODUCTS,
    PRICE,
    PRODUCT_CATEGORIES,
    RULES,
    SEARCH,
    SOURCES,
    STOCK,
    Indexers,
    has_active_rules,
)
from skuway.magento.loader.aspects.carts import PRICED_ATTRIBUTES
from skuway.magento.loader.aspects.relations import CHILD_ASPECTS
from skuway.magento.loader.aspects.stock_status import ASPECT
from skuway.magento.loader.batch import Batch, PendingProduct
from skuway.magento.salability.stock_index import enabled_ids

PAGES = PRICE
"""The price indexer cleans the cached pages of the products that it takes in."""

_OF_A_PARENT = (STOCK, PRICE, SEARCH, PRODUCT_CATEGORIES, FILTERS, RULES)
_OF_A_NEW_PRODUCT = (*_OF_A_PARENT, FLAT_PRODUCTS)

# By aspect, the indexers that a trigger tells and those that none does.
_WATCHED = {
    "categories": (PRODUCT_CATEGORIES, SEARCH, RULES),
    "websites": (PRODUCT_CATEGORIES, PRICE, SEARCH, FILTERS, FLAT_PRODUCTS),
    "attribute_set": (PAGES, RULES, FLAT_PRODUCTS),
    "sku": (PAGES, SEARCH, RULES, FLAT_PRODUCTS),
    "type_id": (PRICE, SEARCH, FLAT_PRODUCTS),
    "tier_prices": (PRICE,),
}
_UNWATCHED = {
    **dict.fromkeys(("values", "stock", "sources", ASPECT, "categories", "attribute_set"), ()),
    **dict.fromkeys(CHILD_ASPECTS, _OF_A_PARENT),
    **dict.fromkeys(("custom_options", "download_links"), (PRICE, SEARCH)),
    "websites": (RULES,),
    "sku": (PAGES, SEARCH),
    "type_id": (STOCK,),
    "tier_prices": (SEARCH,),
}
_ONLY_SHOWN = (PAGES,)

_THRESHOLD_SETTING = "cataloginventory/options/stock_threshold_qty"
_FLAT_SETTING = "catalog/frontend/flat_catalog_product"


def request_reindex(batch: Batch, parents_of_deleted: set[int]) -> None:
    changed = [product for product in batch.products if product.changed]
    if batch.context.shop.access.command and any(
        product.entity and "images" in product.changed for product in changed
    ):
        batch.connection.stale_caches |= caches.GALLERIES
    if changed or batch.deleted or batch.flipped:
        _ReindexPlan(batch, changed).make(parents_of_deleted)


def _may_escape_triggers(product: PendingProduct) -> bool:
    """Triggers compare text without letter case, accents or trailing spaces."""
    for place in product.changed_values:
        old, new = product.stored.get(place), product.values[place]
        if isinstance(old, str) and isinstance(new, str):
            old, new = old.rstrip(" "), new.rstrip(" ")
            if len(old) == len(new) and all(map(_may_be_same_letter, old, new)):
                return True
    return False


def _may_be_same_letter(one: str, other: str) -> bool:
    return one.lower() == other.lower() or not (one + other).isascii()


class _ReindexPlan:
    def __init__(self, batch: Batch, changed: list[PendingProduct]) -> None:
        self._batch = batch
        self._changed = changed
        self._existing = [product for product in changed if product.entity]
        self._indexers = Indexers(batch.connection, batch.context.shop.tables)

    def make(self, parents_of_deleted: set[int]) -> None:
        unwatched = self._unwatched(parents_of_deleted)
        if RULES in unwatched and not self._has_rules:
            del unwatched[RULES]
        for indexer, ids in sorted(unwatched.items()):
            self._indexers.add_to_changelog(indexer, ids)

        indexers = {*_OF_A_PARENT, SOURCES, *([FLAT_PRODUCTS] if self._uses_flat_tables else [])}
        if on_save := indexers & self._indexers.valid_on_save:
            stale = {*unwatched, *self._watched()}
            if RULES in stale:
                stale = stale | {PRICE, SEARCH} if self._has_rules else stale - {RULES}
            self._indexers.invalidate(stale & on_save)

    def _unwatched(self, parents_of_deleted: set[int]) -> dict[str, set[int]]:
        batch = self._batch
        ids: dict[str, set[int]] = defaultdict(set)
        for product in self._existing:
            for aspect in product.changed:
                for indexer in _UNWATCHED.get(aspect, _ONLY_SHOWN):
                    ids[indexer].add(product.id)
            # A text value's trigger reaches only the rule and search indexers, and of these only
            # the rule indexer cleans cached pages.
            if product.changed_values and RULES not in self._indexers.on_schedule:
                ids[PAGES].add(product.id)
            if _may_escape_triggers(product):
                ids[PAGES].add(product.id)
                ids[SEARCH].add(product.id)

        for indexer in DEPEND_ON_STOCK_STATUS:
            ids[indexer] |= batch.flipped
        # The rows that a foreign key deletes fire no trigger.
        for indexer in _OF_A_PARENT:
            ids[indexer] |= parents_of_deleted
        ids[PRODUCT_CATEGORIES].update(product.id for product in batch.deleted)
        return {indexer: some for indexer, some in ids.items() if some}

    def _watched(self) -> Iterator[str]:
        batch = self._batch
        new = [product for product in self._changed if product.entity is None]
        if new:
            yield from _OF_A_NEW_PRODUCT
        if batch.context.inventory.other_stock_ids and any("sources" in p.changed for p in new):
            yield SOURCES
        if batch.deleted:
            yield from (PAGES, SEARCH, FLAT_PRODUCTS)

        aspects = set().union(*(product.changed for product in self._existing))
        for aspect in aspects:
            yield from _WATCHED.get(aspect, ())
        if "values" in aspects:
            yield from self._of_values()
        if not aspects.isdisjoint(("stock", "sources")):
            yield from self._of_stock()

    def _of_values(self) -> Iterator[str]:
        ids = {place[0] for product in self._existing for place in product.changed_values}
        yield from (PAGES, FLAT_PRODUCTS)
        for code, kind, is_searched, is_filter, in_rules in self._batch.connection.rows(
            "SELECT attribute_code, frontend_input, is_searchable + used_for_sort_by,"
            " is_filterable + is_filterable_in_search + is_visible_in_advanced_search,"
            " is_used_for_promo_rules"
            " FROM {eav_attribute} JOIN {catalog_eav_attribute} USING (attribute_id)"
            " WHERE attribute_id IN ?",
            ids,
        ):
            if code == "status":
                yield from _OF_A_PARENT
            if code == "visibility":
                yield from (PRODUCT_CATEGORIES, SEARCH, FILTERS)
            if is_searched or is_filter or code in PRICED_ATTRIBUTES:
                yield SEARCH
            if is_filter and code != "price" and kind in ("select", "multiselect", "price"):
                yield FILTERS
            if in_rules or code == "price":
                yield RULES

    def _of_stock(self) -> Iterator[str]:
        """The batch has written the stock indexes, so they are stale only in these cases."""
        batch = self._batch
        if enabled_ids(batch.connection, batch.context.inventory, batch.unindexed):
            yield from (STOCK, *DEPEND_ON_STOCK_STATUS)
        # A rebuild that is under way will replace the rows.
        yield from self._indexers.working & {STOCK, SOURCES}
        if batch.context.config.get(_THRESHOLD_SETTING, "0") not in ("", "0"):
            # Pages say "Only 2 left".
            yield PAGES

    @cached_property
    def _has_rules(self) -> bool:
        return has_active_rules(self._batch.connection, self._batch.context.shop.tables)

    @property
    def _uses_flat_tables(self) -> bool:
        config = self._batch.context.config
        return config.is_guess(_FLAT_SETTING) or config.get(_FLAT_SETTING, "0") == "1"
