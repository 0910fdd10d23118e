"""Setting aside the lines of a price and stock feed that say what source and shop said before.

An hourly feed is nearly all such lines. `Delivery` would find each unchanged, after reading its
whole product from the shop and from the catalog. This may miss one, but must never name a line
that `Delivery` would write, hold, suggest or warn of.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from datetime import datetime
from decimal import Decimal
from functools import partial

from sqlalchemy import select

from skuway.hub.catalog.records import Notes, State
from skuway.hub.catalog.rows import lock_catalog
from skuway.hub.catalog.source_memory import Memories
from skuway.hub.catalog.tables import products, proposals, waiting
from skuway.hub.catalog.urgency import PRICE_CODES
from skuway.hub.follow.catching_up import ShopView
from skuway.hub.intake.mapping.translation import Translator
from skuway.hub.intake.sources import MAGENTO_FORM
from skuway.hub.intake.suppliers.rules import Only
from skuway.hub.intake.suppliers.store import list_suppliers
from skuway.magento.destination import LoadOptions
from skuway.product.change import Action, ProductChange, sku_key
from skuway.product.columns import PartColumn, ProductColumns, ValueColumn
from skuway.product.encoding import from_json
from skuway.product.fields import Fields, flatten, unflatten
from skuway.product.pending import for_existing
from skuway.runtime.jobs.job import Job

_STOCK = ("stock.qty", "stock.is_in_stock")
_FIELDS = frozenset((*PRICE_CODES, *_STOCK))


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

    def set_aside(self, job: Job, changes: Sequence[ProductChange]) -> dict[str, int]:
        """Record that these lines have come again. Return their products' versions by `sku_key`."""
        if not self._is_possible:
            return {}

        counts = Counter(sku_key(change.sku) for change in changes)
        lines = [
            (change.sku, fields)
            for change in changes
            if counts[sku_key(change.sku)] == 1 and (fields := self._plain_fields(change))
        ]
        if not (named := self._held_by_shop(lines)):
            return {}

        with job.write() as connection:
            lock_catalog(connection, self._tenant)
            memories = Memories(self._tenant, named.keys())
            versions = {
                key: version
                for key, version in self._settled_products(named.keys()).items()
                if self._is_repeat(memories, key, named[key])
            }
            for key in versions:
                memories.remember(key, self._source, self._arrived_at, named[key])
            memories.store(connection)
        return versions

    def _plain_fields(self, given: ProductChange) -> Fields | None:
        if given.problems or given.edits or given.action is not Action.UPSERT:
            return None
        if not _FIELDS.union(given.new_only).issuperset(flatten(given)):
            return None
        translated = self._translator.translate(for_existing(given))
        fields = flatten(translated.change)
        are_numbers = all(isinstance(value, int | Decimal) for value in fields.values())
        is_plain = are_numbers and _FIELDS.issuperset(fields) and not translated.unknown
        return fields if is_plain else None

    def _held_by_shop(self, lines: list[tuple[str, Fields]]) -> dict[str, Fields]:
        shop, structure = self._view.shop, self._view.catalog.structure
        if shop is None or not lines:
            return {}

        prices = [code for code in PRICE_CODES if code in structure.attributes]
        columns: list[ValueColumn | PartColumn] = [ValueColumn(code, Decimal) for code in prices]
        columns += [PartColumn(partial(_stock_change, field)) for field in _STOCK]
        rows = ProductColumns(
            range(len(lines)),
            [sku for sku, _ in lines],
            [[str(fields.get(name, "")) for _, fields in lines] for name in (*prices, *_STOCK)],
        )
        found = shop.find_unchanged("", columns, iter([rows]), LoadOptions(structure=structure))
        skus = {outcome.sku for outcome in found}
        return {sku_key(sku): fields for sku, fields in lines if sku in skus}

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
            rows = connection.execute(query.where(products.c.sku_key.in_(keys))).all()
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


def _stock_change(field: str, cell: str) -> ProductChange:
    return unflatten("any", {field: Decimal(cell)} if cell else {})


def _are_of_no_concern(notes: Notes) -> bool:
    is_free = _FIELDS.isdisjoint((*notes.edited, *notes.unapplied))
    return is_free and not (notes.taken_off_sale or notes.won_by)
