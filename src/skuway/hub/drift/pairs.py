"""Reading each product from both sides.

The hub is read first. So if a product's row there is still the same when something is
written about it, no publication has come between, and the shop's half is no older than the hub's.
"""

from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import NamedTuple, TypeVar

from sqlalchemy import select

from skuway.hub.catalog.records import Product, State
from skuway.hub.catalog.rows import get_products, lock_catalog
from skuway.hub.catalog.tables import products
from skuway.hub.structure import reaches_shop, refresh_structure
from skuway.magento.reader import ShopProduct, find_products, list_products, read_batch
from skuway.magento.shop import Shop, open_shop
from skuway.product.change import sku_key
from skuway.product.problem import Problem, Refused
from skuway.product.structure import Structure
from skuway.runtime.installation import Tenant

Item = TypeVar("Item")


class Pair(NamedTuple):
    key: str
    ours: Product | None
    theirs: ShopProduct | None

    @property
    def is_settled(self) -> bool:
        """Whether the shop has confirmed all that the hub holds, so that the two should agree."""
        return self.ours is None or self.ours.state is State.LIVE


class Stretch(NamedTuple):
    """Some of the shop's products, in the order of their ids."""

    pairs: list[Pair]
    last_id: int
    repeated: list[Problem]


class Sides:
    def __init__(self, tenant: Tenant, shop: Shop, structure: Structure) -> None:
        self.tenant = tenant
        self.shop = shop
        self.structure = structure

    def of_skus(self, skus: Collection[str]) -> list[Pair]:
        ours = get_products(self.tenant, skus)
        theirs = self._read(find_products(self.shop, skus).values())
        keys = dict.fromkeys(map(sku_key, skus))
        return [Pair(key, ours.get(key), theirs.get(key)) for key in keys]

    def of_the_shop(self, after_id: int) -> Iterator[Stretch]:
        """Yield all the shop's products. The next stretch is read while this one is used."""
        return _ahead(map(self._stretch, list_products(self.shop, after_id)))

    def url(self, product: ShopProduct) -> str | None:
        for store in sorted(self.structure.stores, key=lambda store: not store.is_default):
            if path := product.url_paths.get(store.code):
                return store.base_url + path
        return None

    def still_current(self, pairs: list[Pair]) -> list[Pair]:
        """Keep those whose hub half has not changed. They stay so until the transaction ends."""
        query = select(products.c.sku_key, products.c.version).filter_by(tenant=self.tenant.name)
        query = query.where(products.c.sku_key.in_([pair.key for pair in pairs]))
        with self.tenant.database.write() as connection:
            lock_catalog(connection, self.tenant)
            versions = dict(connection.execute(query).all())
        return [one for one in pairs if versions.get(one.key) == (one.ours and one.ours.version)]

    def _stretch(self, skus: dict[int, str]) -> Stretch:
        ours = get_products(self.tenant, skus.values())
        oldest = find_products(self.shop, skus.values())
        first = {id_: oldest.get(sku_key(sku), id_) for id_, sku in skus.items()}

        theirs = self._read([id_ for id_ in skus if first[id_] == id_])
        return Stretch(
            [Pair(key, ours.get(key), product) for key, product in theirs.items()],
            max(skus),
            [_repeated(sku, id_, first[id_]) for id_, sku in skus.items() if first[id_] != id_],
        )

    def _read(self, ids: Collection[int]) -> dict[str, ShopProduct]:
        found = self.shop.transact(
            lambda connection: read_batch(connection, self.structure, ids), read_only=True
        )
        for product in found:
            # A child's options are its own values. Held on the parent too, they would go stale.
            for variant in product.change.variants.put if product.change.variants else ():
                variant.options = {}
        return {sku_key(product.change.sku): product for product in reversed(found)}


@contextmanager
def open_sides(tenant: Tenant) -> Iterator[Sides]:
    require_shop(tenant)
    structure = refresh_structure(tenant)
    with open_shop(tenant.shop) as shop:
        yield Sides(tenant, shop, structure)


def require_shop(tenant: Tenant) -> None:
    if not reaches_shop(tenant):
        cause = "This hub runs apart from the shop, and cannot read its products."
        remedy = "Set shop.database; an account that may only read is enough."
        raise Refused(Problem("shop_out_of_reach", cause, remedy))


def _repeated(sku: str, product_id: int, first_id: int) -> Problem:
    cause = f"The shop has this SKU twice, as products {first_id} and {product_id}."
    remedy = "The older is used. Rename or delete the other in the shop."
    return Problem("repeated_sku", cause, remedy, sku=sku, warning=True)


def _ahead(items: Iterator[Item]) -> Iterator[Item]:
    with ThreadPoolExecutor(1, "read-ahead") as pool:
        coming = pool.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = pool.submit(next, items, None)
            yield item
