"""A shop that is read and written through its database. `Destination` describes each method."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from datetime import datetime
from typing import Self

from skuway.magento import loader, reader, salability
from skuway.magento.database import indexers
from skuway.magento.database.shop import Shop
from skuway.magento.load_options import LoadOptions
from skuway.magento.loader.unchanged import find_unchanged
from skuway.magento.reader import watching
from skuway.magento.reader.observing import Observer
from skuway.magento.salability.tally import NotForSaleCounts, NotForSaleTally
from skuway.magento.structure.reading import read_structure
from skuway.magento.structure.reading.details import DetailReader
from skuway.product.change import ProductChange
from skuway.product.columns import PartColumn, ProductColumns, ValueColumn
from skuway.product.observation import Observation
from skuway.product.outcome import Outcome
from skuway.product.structure import Attribute, Structure
from skuway.product.structure_change import StructureChange


class DatabaseDestination:
    """The structure writer is imported late: it is slow to load, and most runs do not need it."""

    def __init__(self, shop: Shop) -> None:
        self.shop = shop
        self.name = shop.name
        self.stale_caches = shop.stale_caches

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.shop.close()

    def read_structure(self) -> Structure:
        return read_structure(self.shop)

    def store_codes(self) -> set[str]:
        with self.shop.connect() as connection:
            return {code for (code,) in connection.rows("SELECT code FROM {store}")}

    def detail_reader(self) -> DetailReader:
        return DetailReader(self.shop)

    def write_structure(
        self, changes: Sequence[StructureChange], options: LoadOptions
    ) -> tuple[list[Outcome], Structure]:
        from skuway.magento.structure.writing import write_structure
        from skuway.magento.structure.writing.category_images import place_category_images

        place_category_images(changes, options)
        return write_structure(self.shop, changes, dry_run=options.dry_run)

    def create_categories(self, paths: Iterable[tuple[str, ...]]) -> list[int]:
        from skuway.magento.structure.writing import create_categories

        return create_categories(self.shop, paths)

    def create_options(self, attribute: Attribute, labels: Iterable[str]) -> list[int]:
        from skuway.magento.structure.writing import create_options

        return create_options(self.shop, attribute, labels)

    def read_products(
        self,
        structure: Structure,
        skus: Iterable[str] | None = None,
        *,
        attributes: Collection[str] | None = None,
        aspects: Collection[str] = reader.ASPECTS,
    ) -> Iterator[reader.ShopProduct]:
        return reader.read_products(
            self.shop, structure, skus, attributes=attributes, aspects=aspects
        )

    def find_products(self, skus: Collection[str]) -> dict[str, int]:
        return reader.find_products(self.shop, skus)

    def split_by_size(self, skus: Sequence[str]) -> Iterator[list[str]]:
        return reader.split_by_size(self.shop, skus)

    def skus_by_id(self, ids: Collection[int]) -> dict[int, str]:
        return watching.skus_by_id(self.shop, ids)

    def load(self, changes: Iterable[ProductChange], options: LoadOptions) -> Iterator[Outcome]:
        return loader.load(self.shop, changes, options)

    def find_unchanged(
        self,
        file: str,
        columns: Sequence[ValueColumn | PartColumn],
        batches: Iterator[ProductColumns],
        options: LoadOptions,
    ) -> Iterator[Outcome]:
        return find_unchanged(self.shop, file, columns, batches, options)

    def count_not_for_sale(
        self, tally: NotForSaleTally, structure: Structure | None = None
    ) -> NotForSaleCounts:
        return tally.count(self.shop, structure)

    def free_stranded(self, product_ids: Collection[int]) -> set[int]:
        return salability.free_stranded(self.shop, product_ids)

    def observer(
        self, structure: Structure, *, asks_indexers: bool = False
    ) -> Callable[[Collection[str]], list[Observation]]:
        return Observer(self.shop, structure, asks_indexers=asks_indexers).observe

    def start_look(
        self,
        previous: watching.Look | None,
        known_ids: watching.KnownIds,
        also: Iterable[int] = (),
        *,
        everything: bool = False,
        sweeps: bool = True,
    ) -> watching.Look:
        return watching.start_look(
            self.shop, previous, known_ids, also, everything=everything, sweeps=sweeps
        )

    def indexers_progress(self) -> list[object]:
        tables = self.shop.tables
        with self.shop.connect() as connection:
            return indexers.progress(connection, tables)

    def unindexed_ids(self) -> set[int]:
        tables = self.shop.tables
        with self.shop.connect() as connection:
            return {id_ for _, ids in indexers.backlogs(connection, tables, None) for id_ in ids}

    def skus_updated_since(self, moment: datetime) -> list[str]:
        return watching.skus_updated_since(self.shop, moment)
