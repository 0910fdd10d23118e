"""A shop that is read and written through its REST API. `Destination` describes each method."""

import dataclasses
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack
from datetime import UTC, datetime
from functools import cache
from itertools import islice
from threading import Lock
from typing import Self

from msgspec.structs import replace

from skuway.exchange import open_tree
from skuway.magento import reader
from skuway.magento.access import ApiAccess, ShopAccess
from skuway.magento.load_options import LoadOptions
from skuway.magento.loader.attribute_files import place_files
from skuway.magento.media import FOLDER, is_url, read_from_folder, read_from_media
from skuway.magento.reader.observing import Observer
from skuway.magento.reader.watching import KnownIds, Look
from skuway.magento.rest import watching
from skuway.magento.rest.api import Filter, Json
from skuway.magento.rest.batch import UNKNOWABLE
from skuway.magento.rest.fetching import is_unfinished
from skuway.magento.rest.loading import Load
from skuway.magento.rest.shop import RestShop
from skuway.magento.rest.structure_writer import Editor, editing, write_through_api
from skuway.magento.salability import not_for_sale, read_inventory
from skuway.magento.salability.tally import NotForSaleCounts, NotForSaleTally, counts_of
from skuway.magento.structure import writing
from skuway.magento.structure.reading.details import DetailReader
from skuway.magento.structure.writing.category_images import place_category_images
from skuway.product.batches import sized_batches
from skuway.product.change import ProductChange, sku_key
from skuway.product.message import Message
from skuway.product.not_for_sale import NotForSale
from skuway.product.observation import Observation
from skuway.product.outcome import Outcome
from skuway.product.problem import Problem, Refused
from skuway.product.secrets import without_passwords
from skuway.product.structure import Attribute, Scope, Store, Structure
from skuway.product.structure_change import StructureChange
from skuway.product.structure_details import NO_SHOP

_SAME_IN_ALL_VIEWS = {
    "websites",
    "categories",
    "stock",
    "sources",
    "tier_prices",
    "links",
    "variants",
    "fixed_taxes",
    "values",
}


class RestDestination:
    def __init__(self, access: ShopAccess, api: ApiAccess) -> None:
        self.name = without_passwords(api.url).rstrip("/")
        self.stale_caches: set[str] = set()
        """Stays empty: Magento cleans its caches after its own saves."""
        self._shop = RestShop(access, api)
        self._fetcher = self._shop.fetcher

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._shop.api.close()

    def read_structure(self) -> Structure:
        return self._shop.read_structure().structure

    def store_codes(self) -> set[str]:
        return {one["code"] for one in self._shop.api.get("store/storeViews")}

    def detail_reader(self) -> DetailReader:
        cause = Message("Magento's API shows neither swatches nor the URLs of categories.")
        remedy = Message("Set shop.database to edit them here, or upload a structure file.")
        raise Refused(Problem(NO_SHOP, cause, remedy))

    def write_structure(
        self, changes: Sequence[StructureChange], options: LoadOptions
    ) -> tuple[list[Outcome], Structure]:
        place_category_images(changes, options)
        return write_through_api(self._shop, changes, options.dry_run)

    def create_categories(self, paths: Iterable[tuple[str, ...]]) -> list[int]:
        with editing(self._shop, groups=False, category_values=True) as editor:
            ids = writing.create_categories(editor.mirror.shop, paths)
            _send_or_refuse(editor)
            return [editor.category_ids[id_] for id_ in ids]

    def create_options(self, attribute: Attribute, labels: Iterable[str]) -> list[int]:
        labels = list(labels)
        with editing(self._shop, groups=False, category_values=False) as editor:
            writing.create_options(editor.mirror.shop, attribute, labels)
            _send_or_refuse(editor)
        # All are there now, so this only looks them up.
        with self._shop.mirror() as mirror:
            return writing.create_options(mirror.shop, attribute, labels)

    def read_products(
        self,
        structure: Structure,
        skus: Iterable[str] | None = None,
        *,
        attributes: Collection[str] | None = None,
        aspects: Collection[str] = reader.ASPECTS,
    ) -> Iterator[reader.ShopProduct]:
        self._shop.go_by(structure)
        views = self._views_for(structure, attributes, aspects)
        with_stock = "stock" in aspects or "sources" in aspects
        for listed in self._listed(skus):
            with self._shop.mirror() as mirror:
                mirror.fetch(
                    (), listed, views, with_stock=with_stock, with_children="variants" in aspects
                )
                own = [one["sku"] for one in listed if not is_unfinished(one)]
                found = list(
                    reader.read_products(
                        mirror.shop, mirror.structure, own, attributes=attributes, aspects=aspects
                    )
                )
            yield from found

    def find_products(self, skus: Collection[str]) -> dict[str, int]:
        wanted = set(map(sku_key, skus))
        found = reversed(self._finished("sku", skus))
        return {key: one["id"] for one in found if (key := sku_key(one["sku"])) in wanted}

    def split_by_size(self, skus: Sequence[str]) -> Iterator[list[str]]:
        """The API cannot tell a product's size before it is read."""
        yield list(skus)

    def skus_by_id(self, ids: Collection[int]) -> dict[int, str]:
        return {one["id"]: one["sku"] for one in self._finished("entity_id", ids)}

    def load(self, changes: Iterable[ProductChange], options: LoadOptions) -> Iterator[Outcome]:
        self._shop.go_by(options.structure)
        with ExitStack() as stack:
            if options.read_image:
                mirror = stack.enter_context(self._shop.mirror())
                changes = place_files(mirror.shop, changes, options)
            if options.media:
                options = dataclasses.replace(options, read_image=_also_in_media(options, stack))
            yield from Load(self._shop, options).outcomes(changes)

    def find_unchanged(self, *_: object, **__: object) -> Iterator[Outcome]:
        """Reading the shop is what takes the time here, and loading does that once."""
        return iter(())

    def count_not_for_sale(
        self, tally: NotForSaleTally, structure: Structure | None = None
    ) -> NotForSaleCounts:
        self._shop.go_by(structure)
        found: dict[int, list[NotForSale]] = {}
        for ids in sized_batches(sorted(tally.doubtful), reader.BATCH_SIZE, lambda _: 0):
            with self._shop.mirror() as mirror:
                mirror.fetch((), self._fetcher.listed("entity_id", ids), self._shop.template.views)
                inventory = read_inventory(mirror.shop, mirror.structure)
                with mirror.shop.connect() as connection:
                    found |= not_for_sale(connection, inventory, ids)
        known = {id_: [one for one in some if one not in UNKNOWABLE] for id_, some in found.items()}
        return counts_of({id_: some for id_, some in known.items() if some})

    def free_stranded(self, product_ids: Collection[int]) -> set[int]:
        """Only a write to the database strands a product."""
        return set()

    def observer(
        self, structure: Structure, *, asks_indexers: bool = False
    ) -> Callable[[Collection[str]], list[Observation]]:
        self._shop.go_by(structure)

        def observe(skus: Collection[str]) -> list[Observation]:
            read_at = datetime.now(UTC)
            if not skus:
                return []
            with self._shop.mirror() as mirror:
                mirror.fetch(skus, views=self._shop.template.views)
                seen = Observer(mirror.shop, mirror.structure).observe(skus)
                # A link may name a product that counts as absent.
                ids = {one.id for one in mirror.products.values()}
            return [
                replace(
                    one,
                    read_at=read_at,
                    not_for_sale=[r for r in one.not_for_sale if r not in UNKNOWABLE],
                )
                if one.magento_id in ids
                else Observation(one.sku, read_at)
                for one in seen
            ]

        return observe

    def start_look(
        self,
        previous: Look | None,
        known_ids: KnownIds,
        also: Iterable[int] = (),
        *,
        everything: bool = False,
        sweeps: bool = True,
    ) -> Look:
        return watching.start_look(self._fetcher, previous, known_ids, also, everything, sweeps)

    def indexers_progress(self) -> list[object]:
        return []

    def unindexed_ids(self) -> set[int]:
        """Magento's REST API does not tell."""
        return set()

    def skus_updated_since(self, moment: datetime) -> list[str]:
        return [one["sku"] for one in watching.saved_since(self._shop.api, moment)]

    def _finished(self, field: str, values: Iterable[object]) -> list[Json]:
        return [one for one in self._fetcher.listed(field, values) if not is_unfinished(one)]

    def _listed(self, skus: Iterable[str] | None) -> Iterator[list[Json]]:
        if skus is not None:
            remaining = iter(skus)
            while some := list(islice(remaining, reader.BATCH_SIZE)):
                keys = set(map(sku_key, some))
                yield [
                    one for one in self._fetcher.listed("sku", some) if sku_key(one["sku"]) in keys
                ]
            return

        last_id = 0
        while page := self._shop.api.page(
            "products", [Filter("entity_id", last_id, "gt")], order="entity_id"
        )[0]:
            yield page
            last_id = page[-1]["id"]

    def _views_for(
        self, structure: Structure, attributes: Collection[str] | None, aspects: Collection[str]
    ) -> list[Store]:
        wanted = [
            one
            for code, one in structure.attributes.items()
            if attributes is None or code in attributes
        ]
        is_global = "values" not in aspects or all(one.scope is Scope.GLOBAL for one in wanted)
        return (
            []
            if is_global and _SAME_IN_ALL_VIEWS.issuperset(aspects)
            else self._shop.template.views
        )


def _send_or_refuse(editor: Editor) -> None:
    for problem in editor.send().values():
        raise Refused(problem)


def _also_in_media(options: LoadOptions, stack: ExitStack) -> Callable[[str], bytes | None]:
    """The loader looks in the mirror's media, so a path in the shop's own is read for it."""
    media, lock = cache(lambda: stack.enter_context(open_tree(str(options.media)))), Lock()

    def read(source: str) -> bytes | None:
        content = options.read_image(source) if options.read_image else None
        if content or is_url(source) or read_from_folder(options.images, source):
            return content
        with lock:
            paths = (f"import/{source}", f"{FOLDER}/{source.lstrip('/')}")
            return next(filter(None, (read_from_media(media(), path) for path in paths)), None)

    return read
