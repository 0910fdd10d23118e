"""Setting aside the lines of a price and stock feed that say what source and shop said before.

An hourly feed is nearly all such lines. `Delivery` would find each unchanged, after reading its
whole product from the shop and from the catalog. This may miss one, but must never name a line
that `Delivery` would write, hold, suggest or warn of.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from datetime import datetime
from decimal import Decimal
from functools import lru_cache, partial

from msgspec import Struct
from sqlalchemy import select

from skuway.hub.catalog.records import Notes, State
from skuway.hub.catalog.rows import BATCH, batches, lock_catalog
from skuway.hub.catalog.source_memory import Memories
from skuway.hub.catalog.tables import products, proposals, waiting
from skuway.hub.catalog.urgency import PRICE_CODES
from skuway.hub.follow.catching_up import ShopView
from skuway.hub.intake.mapping.translation import Translator
from skuway.hub.intake.sources import MAGENTO_FORM
from skuway.hub.intake.suppliers.rules import Only
from skuway.hub.intake.suppliers.store import list_suppliers
from skuway.hub.intake.taking import batches_of
from skuway.magento.destination import LoadOptions
from skuway.product.change import Action, ProductChange, sku_key
from skuway.product.columns import PartColumn, ProductColumns, ValueColumn
from skuway.product.encoding import from_json
from skuway.product.fields import Fields, flatten, unflatten
from skuway.runtime.jobs.job import Job
from skuway.runtime.storage.many_rows import among

_STOCK = ("stock.qty", "stock.is_in_stock")
_FIELDS = frozenset((*PRICE_CODES, *_STOCK))
_NUMBERS = frozenset((int, Decimal))
_MOST_LINES = 10 * BATCH

_Line = tuple[ProductChange, Fields | None]


class Sifted(Struct):
    """Lines that follow each other in a file."""

    news: list[ProductChange] = []
    """Those that may change something."""
    repeats: list[tuple[ProductChange, int]] = []
    """The others, each with the version of its product."""


class Repeats:
    """For one delivery."""

    def __init__(
        self, view: ShopView, translator: Translator, source: str, arrived_at: datetime
    ) -> None:
        self._view, self._tenant = view, view.catalog.tenant
        self._translator = translator
        self._source, self._arrived_at = source, arrived_at

        suppliers = {one.name: one for one in list_suppliers(self._tenant)}
        own = suppliers.pop(source, None)
        self._other_suppliers = suppliers.keys()
        only_creates = own is not None and own.rules.only is Only.CREATE
        self._is_possible = source != MAGENTO_FORM and not only_creates
        self._shop_names = lru_cache(256)(self._find_shop_names)

    def sift(self, job: Job, changes: Iterable[ProductChange]) -> Iterator[Sifted]:
        """Cut the lines into batches by their news, so a feed's few reach the shop in one file."""
        lines: list[_Line] = []
        for some in batches_of(changes):
            added = [(one, self._plain_fields(one) if self._is_possible else None) for one in some]
            lines += added
            is_feed = sum(1 for _, fields in added if fields) > len(added) / 2
            if not is_feed or len(lines) >= _MOST_LINES:
                yield from _cut(lines, self._set_aside(job, lines))
                lines = []
        yield from _cut(lines, self._set_aside(job, lines))

    def _set_aside(self, job: Job, lines: list[_Line]) -> dict[str, int]:
        """Record that these lines have come again. Return their products' versions by `sku_key`."""
        counts = Counter(sku_key(change.sku) for change, _ in lines)
        plain = {
            one.sku: fields for one, fields in lines if fields and counts[sku_key(one.sku)] == 1
        }
        named, versions = self._held_by_shop(plain), {}
        for keys in batches(named):
            with job.write() as connection:
                lock_catalog(connection, self._tenant)
                memories = Memories(self._tenant, keys)
                for key, version in self._settled_products(keys).items():
                    if self._is_repeat(memories, key, named[key]):
                        memories.renew(key, self._source, self._arrived_at)
                        versions[key] = version
                memories.store(connection)
        return versions

    def _plain_fields(self, given: ProductChange) -> Fields | None:
        """Return the line in the shop's terms, if it has only prices and stock."""
        if given.problems or given.edits or given.action is not Action.UPSERT:
            return None
        fields = flatten(given)
        names = self._shop_names(tuple(fields), tuple(given.new_only))
        plain = {ours: fields[theirs] for ours, theirs in names.items()}
        return plain if _NUMBERS.issuperset(map(type, plain.values())) else None

    def _find_shop_names(self, named: tuple[str, ...], new_only: tuple[str, ...]) -> dict[str, str]:
        """Return the source's name for each field, or nothing if any is not price or stock."""
        theirs = [name for name in named if name not in new_only]
        if not _FIELDS.issuperset(theirs):
            return {}
        # Numbers pass a mapping as they are, so each can stand for its field.
        numbered = unflatten("any", {name: Decimal(at) for at, name in enumerate(theirs)})
        translated = self._translator.translate(numbered)
        ours = flatten(translated.change)
        if translated.unknown or not _FIELDS.issuperset(ours):
            return {}
        return {name: theirs[int(at)] for name, at in ours.items()}

    def _held_by_shop(self, lines: dict[str, Fields]) -> dict[str, Fields]:
        """Given lines by SKU, return by `sku_key` those whose values the shop has."""
        shop, structure = self._view.shop, self._view.catalog.structure
        if shop is None or not lines:
            return {}

        given = set[str]().union(*lines.values())
        prices = [code for code in PRICE_CODES if code in given]
        stock = [field for field in _STOCK if field in given]
        columns: list[ValueColumn | PartColumn] = [ValueColumn(code, Decimal) for code in prices]
        columns += [PartColumn(partial(_stock_change, field)) for field in stock]
        rows = (
            ProductColumns(
                range(len(skus)),
                skus,
                [[str(lines[sku].get(name, "")) for sku in skus] for name in (*prices, *stock)],
            )
            for skus in batches(lines)
        )
        found = shop.find_unchanged("", columns, rows, LoadOptions(structure=structure))
        return {sku_key(outcome.sku): lines[outcome.sku] for outcome in found}

    def _settled_products(self, keys: Collection[str]) -> dict[str, int]:
        """Find those on which nothing is on its way, waits for a person, or is left to put back."""
        tenant = self._tenant
        query = select(*products.c["sku_key", "published_version", "notes"]).filter_by(
            tenant=tenant.name, state=State.LIVE.value, deleted=False, pending=None
        )
        for table in (waiting, proposals):
            theirs = select(table.c.id).filter_by(tenant=tenant.name)
            query = query.where(~theirs.where(table.c.sku_key == products.c.sku_key).exists())
        with tenant.database.read() as connection:
            rows = connection.execute(query.where(among(products.c.sku_key, keys))).all()
        return {
            key: version
            for key, version, notes in rows
            if notes is None or _are_of_no_concern(from_json(notes, Notes))
        }

    def _is_repeat(self, memories: Memories, key: str, named: Fields) -> bool:
        by_source = memories.of(key)
        own = by_source.get(self._source)
        return (
            own is not None
            and own.missing_since is None
            and own.latest_fields == named
            and self._other_suppliers.isdisjoint(by_source)
            and all(one.arrived_at <= self._arrived_at for one in by_source.values())
        )


def _cut(lines: list[_Line], versions: dict[str, int]) -> Iterator[Sifted]:
    batch = Sifted()
    for change, _ in lines:
        if len(batch.news) == BATCH:
            yield batch
            batch = Sifted()
        if (version := versions.get(sku_key(change.sku))) is None:
            batch.news.append(change)
        else:
            batch.repeats.append((change, version))
    if lines:
        yield batch


def _stock_change(field: str, cell: str) -> ProductChange:
    return unflatten("any", {field: Decimal(cell)} if cell else {})


def _are_of_no_concern(notes: Notes) -> bool:
    is_free = _FIELDS.isdisjoint((*notes.edited, *notes.unapplied))
    return is_free and not (notes.taken_off_sale or notes.won_by)
