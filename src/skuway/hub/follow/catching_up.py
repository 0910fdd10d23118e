"""Bringing products up to date: from the shop's database, or from the shop side's reports."""

import logging
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, cached_property, partial

from msgspec import DecodeError
from sqlalchemy import select

from skuway.exchange import ExchangeUnavailable, Tree, open_tree
from skuway.exchange.inbox import local_copy
from skuway.formats.shop_reports import ID_LIST_ENDING, PATTERN, IdList, read_report
from skuway.hub.catalog.records import Cause, Product
from skuway.hub.catalog.structure import current_structure, reaches_shop
from skuway.hub.catalog.tables import products, references
from skuway.hub.catalog.writing import Catalog
from skuway.hub.follow.after_restore import catch_up_with_restore, request_every_product
from skuway.hub.follow.follower import follow
from skuway.hub.follow.renames import with_new_skus
from skuway.magento.destination import BATCH, Destination, Look, ShopUnavailable, open_destination
from skuway.product.batches import change_bytes, sized_batches
from skuway.product.change import sku_key
from skuway.product.encoding import from_json
from skuway.product.observation import Observation
from skuway.product.outcome import Result
from skuway.product.references import referenced_keys
from skuway.runtime.sharing.looks import stored_look
from skuway.runtime.sharing.own_writes import with_own_writes
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.storage.many_rows import among

log = logging.getLogger(__name__)


class ShopView:
    """Use it outside a transaction, and close it. A hub that runs apart has no `shop`."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self._tenant = tenant = catalog.tenant
        self._stack = ExitStack()
        catch_up_with_restore(tenant)
        self.shop: Destination | None = None
        if reaches_shop(tenant):
            self.shop = self._stack.enter_context(open_destination(tenant.shop))
        else:
            take_reports(catalog)

    def __enter__(self) -> "ShopView":
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    @property
    def is_current(self) -> bool:
        """Whether `refresh` gives the shop as it is now, and not as it was last reported."""
        return self.shop is not None

    def refresh(self, skus: Sequence[str]) -> None:
        """Follow these products, and adopt those that only the shop has."""
        for some in self.shop.split_by_size(skus) if self.shop else ():
            with self.reading(some) as observations:
                for observation in observations:
                    observation.is_first_look = True
                follow(self.catalog, observations)

    def look_at(
        self, skus: Sequence[str], look: Look, pull: Cause | None = None
    ) -> Counter[Result]:
        results = Counter[Result]()
        for some in self.shop.split_by_size(skus) if self.shop else ():
            with self.reading(some) as observations:
                for observation in observations:
                    observation.changed_after = look.changed_after
                    observation.is_first_look = look.changed_after is None
                results += follow(self.catalog, observations, pull)
        return results

    @contextmanager
    def reading(
        self, skus: Sequence[str], answered: Mapping[str, int] | None = None
    ) -> Iterator[list[Observation]]:
        """Yield observations for the caller to `follow`. `answered` has versions by `sku_key`."""
        if self.shop is None or not skus:
            yield []
            return

        look, skus = stored_look(self._tenant, "hub", Look), with_new_skus(self._tenant, skus)
        with with_own_writes(self._tenant, skus, partial(self._observe, skus)) as observations:
            for observation in observations:
                observation.changed_after = look.last_complete if look else None
                observation.answered_version = (answered or {}).get(sku_key(observation.sku), 0)
            yield observations

    @cached_property
    def _observer(self) -> Callable[[Collection[str]], list[Observation]]:
        assert self.shop
        return self.shop.observer(self.catalog.structure)

    def _observe(self, skus: Sequence[str]) -> list[Observation]:
        """Where a product has lost a link, its target may have been deleted."""
        read = self._observer
        observations = read(skus)
        present = {sku_key(one.sku): one.product for one in observations if one.product}
        query = select(references.c.sku_key, references.c.target_key)
        query = query.filter_by(tenant=self._tenant.name).where(
            among(references.c.sku_key, present)
        )
        targets = cache(lambda key: referenced_keys(present[key]))
        lagging = select(products.c.sku_key).filter_by(tenant=self._tenant.name)
        lagging = lagging.where(among(products.c.sku_key, present), ~products.c.is_indexed)
        with self._tenant.database.read() as connection:
            dropped = {one for key, one in connection.execute(query) if one not in targets(key)}
            unindexed = set(connection.scalars(lagging))

        # The indexers were not asked: `skuway.hub.follow.index_lag` does that.
        for observation in observations:
            observation.is_indexed = sku_key(observation.sku) not in unindexed
        dropped -= {sku_key(one.sku) for one in observations}
        return [*observations, *(one for one in read(dropped) if one.product is None)]


def refresh_if_possible(catalog: Catalog, skus: Sequence[str]) -> bool:
    """For a person's change, which must not wait for the shop. Say if the products are current."""
    try:
        if not reaches_shop(catalog.tenant):
            catch_up_with_restore(catalog.tenant)
            return False
        with ShopView(catalog) as view:
            view.refresh(skus)
    except (ShopUnavailable, ExchangeUnavailable):
        return False
    return True


def observe_now(tenant: Tenant, sku: str) -> Observation | None:
    """Read one product and its indexers' progress, storing nothing. None if out of reach."""
    if not reaches_shop(tenant):
        return None
    try:
        with open_destination(tenant.shop) as shop:
            return shop.observer(current_structure(tenant), asks_indexers=True)([sku])[0]
    except ShopUnavailable:
        return None


def is_indexed_now(tenant: Tenant, product: Product) -> bool:
    """Ask the shop's database. Only a hub that runs apart stores this, from the shop's reports."""
    can_ask = tenant.settings.shop.database and product.magento_id
    seen = observe_now(tenant, product.document.sku) if can_ask else None
    return seen.is_indexed if seen else product.is_indexed


def take_reports(catalog: Catalog, pull: Cause | None = None) -> Counter[Result]:
    """Follow the shop side's reports, the oldest first. Taking one twice does no harm."""
    tenant, results = catalog.tenant, Counter[Result]()
    folder = tenant.settings.menzzo.reports_folder
    with open_tree(tenant.settings.exchange) as tree:
        for name in sorted(entry.name for entry in tree.files(folder, PATTERN)):
            # Another of the hub's jobs may take it first.
            with suppress(FileNotFoundError):
                results += _take_report(catalog, tree, f"{folder}/{name}", pull)
                tree.remove(f"{folder}/{name}")
    return results


def _take_report(catalog: Catalog, tree: Tree, path: str, pull: Cause | None) -> Counter[Result]:
    results = Counter[Result]()
    with local_copy(tree, path) as copy, copy.path.open("rb") as file:
        try:
            if path.endswith(ID_LIST_ENDING):
                observations = _missing_from(catalog.tenant, from_json(file.read(), IdList))
            else:
                observations = read_report(file)
            for some in sized_batches(observations, BATCH, _size):
                with with_own_writes(catalog.tenant, [one.sku for one in some], some.copy):
                    results += follow(catalog, some, pull)
        except DecodeError as error:
            log.warning("%s is damaged, so every product is asked for again: %s", path, error)
            request_every_product(catalog.tenant, tree)
    return results


def _missing_from(tenant: Tenant, id_list: IdList) -> Iterator[Observation]:
    query = select(products.c.sku, products.c.magento_id).filter_by(tenant=tenant.name)
    query = query.where(products.c.magento_id.is_not(None), products.c.seen_at < id_list.read_at)
    with tenant.database.read() as connection:
        skus = [sku for sku, magento_id in connection.execute(query) if magento_id not in id_list]
    return (Observation(sku, id_list.read_at) for sku in skus)


def _size(observation: Observation) -> int:
    return change_bytes(observation.product) if observation.product else 0
