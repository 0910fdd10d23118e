"""The one way to a shop: read its structure and products, load changes, and watch it."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from datetime import datetime
from typing import Protocol, Self

from skuway.magento.access import AddressOnly, ShopAccess
from skuway.magento.database.shop import ShopUnavailable, open_shop
from skuway.magento.database_destination import DatabaseDestination
from skuway.magento.load_options import LoadOptions
from skuway.magento.reader import ASPECTS, ShopProduct, named_by
from skuway.magento.reader.watching import BATCH, BATCHES_PER_TURN, SWEEP, KnownIds, Look, id_ranges
from skuway.magento.salability.tally import NotForSaleCounts, NotForSaleTally
from skuway.magento.structure.reading.details import DetailReader
from skuway.product.change import ProductChange, sku_key
from skuway.product.columns import PartColumn, ProductColumns, ValueColumn
from skuway.product.observation import Observation
from skuway.product.outcome import Outcome
from skuway.product.structure import Attribute, Structure
from skuway.product.structure_change import StructureChange

__all__ = [
    "BATCH",
    "BATCHES_PER_TURN",
    "SWEEP",
    "Destination",
    "DetailReader",
    "LoadOptions",
    "Look",
    "NotForSaleCounts",
    "NotForSaleTally",
    "ShopAccess",
    "ShopProduct",
    "ShopUnavailable",
    "id_ranges",
    "open_destination",
    "read_named",
]


class Destination(Protocol):
    """An open shop. Threads may share it. Any method may raise ShopUnavailable."""

    @property
    def name(self) -> str:
        """Where the shop is, without user or password."""

    @property
    def stale_caches(self) -> set[str]:
        """Magento's cache types that the writes so far have made stale. It grows in place."""

    def __enter__(self) -> Self: ...

    def __exit__(self, *_: object) -> None: ...

    def read_structure(self) -> Structure: ...

    def store_codes(self) -> set[str]:
        """Cheaper than the whole structure."""

    def detail_reader(self) -> DetailReader:
        """Return a reader of categories and options in full. Raises Refused where none can be."""

    def write_structure(
        self, changes: Sequence[StructureChange], options: LoadOptions
    ) -> tuple[list[Outcome], Structure]:
        """Return an outcome for each change, and the structure after them, in a dry run too."""

    def create_categories(self, paths: Iterable[tuple[str, ...]]) -> list[int]:
        """Return the ids of the categories at `paths`, making what is missing of each."""

    def create_options(self, attribute: Attribute, labels: Iterable[str]) -> list[int]:
        """Return the ids of the options with these default labels, making the missing ones."""

    def read_products(
        self,
        structure: Structure,
        skus: Iterable[str] | None = None,
        *,
        attributes: Collection[str] | None = None,
        aspects: Collection[str] = ASPECTS,
    ) -> Iterator[ShopProduct]:
        """Yield every product, the oldest first, or those of `skus` that the shop has."""

    def find_products(self, skus: Collection[str]) -> dict[str, int]:
        """Return ids by `sku_key`. Of two products with one SKU, the older is meant."""

    def split_by_size(self, skus: Sequence[str]) -> Iterator[list[str]]:
        """Cut SKUs into groups whose products fit in memory together."""

    def skus_by_id(self, ids: Collection[int]) -> dict[int, str]: ...

    def load(self, changes: Iterable[ProductChange], options: LoadOptions) -> Iterator[Outcome]:
        """Yield one outcome for each change, once its effect exists."""

    def find_unchanged(
        self,
        file: str,
        columns: Sequence[ValueColumn | PartColumn],
        batches: Iterator[ProductColumns],
        options: LoadOptions,
    ) -> Iterator[Outcome]:
        """Yield in order the outcomes of rows that need no loading. It may miss any of them."""

    def count_not_for_sale(
        self, tally: NotForSaleTally, structure: Structure | None = None
    ) -> NotForSaleCounts: ...

    def free_stranded(self, product_ids: Collection[int]) -> set[int]:
        """Put on sale those that only a stale stock index keeps off it, and return their ids."""

    def observer(
        self, structure: Structure, *, asks_indexers: bool = False
    ) -> Callable[[Collection[str]], list[Observation]]:
        """Return a function that gives an observation for each SKU, also for a missing one."""

    def start_look(
        self,
        previous: Look | None,
        known_ids: KnownIds,
        also: Iterable[int] = (),
        *,
        everything: bool = False,
        sweeps: bool = True,
    ) -> Look:
        """Find what may have changed since the previous look. A sweep adds the next in turn."""

    def indexers_progress(self) -> list[object]:
        """Return values that move whenever `unindexed_ids` does."""

    def unindexed_ids(self) -> set[int]:
        """Return the products whose last change Magento's indexers have yet to take in."""

    def skus_updated_since(self, moment: datetime) -> list[str]: ...


def open_destination(access: ShopAccess | str) -> Destination:
    """Open `tenant.shop`, or a shop of which only the address is known."""
    if isinstance(access, str):
        access = AddressOnly(access)
    if access.api:
        # Its HTTP client is slow to import, and a database needs none.
        from skuway.magento.rest.destination import RestDestination

        return RestDestination(access, access.api)
    return DatabaseDestination(open_shop(access))


def read_named(
    shop: Destination, structure: Structure, changes: Iterable[ProductChange]
) -> dict[str, ProductChange]:
    """Read the products of canonical changes by `sku_key`, at least as far as those name them."""
    skus, codes, aspects = named_by(changes)
    products = shop.read_products(structure, skus, attributes=codes, aspects=aspects)
    return {sku_key(product.change.sku): product.change for product in products}
