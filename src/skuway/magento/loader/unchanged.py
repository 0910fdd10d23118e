"""Finding the rows that the shop holds already, for far less than loading them would cost.

Cells and the shop's rows both become facts, such as "product 7 is in category 3". A row is
unchanged if the shop has all its facts, and the loader would find nothing to put right. This may
miss such a row, but must never name one that the loader would write, refuse or warn of.
"""

from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache, partial
from itertools import compress, filterfalse, repeat
from typing import Any, TypeAlias

from msgspec.structs import replace

from skuway.magento.database.connection import Connection, Row
from skuway.magento.database.shop import Shop
from skuway.magento.load_options import LoadOptions
from skuway.magento.loader import entities
from skuway.magento.loader.batch import Batch
from skuway.magento.loader.context import Context
from skuway.magento.loader.shop_facts import (
    CATEGORY,
    SET,
    TYPE,
    WEBSITE,
    Fact,
    Subject,
    read_facts,
)
from skuway.magento.salability import not_for_sale
from skuway.product.change import Members, ProductChange
from skuway.product.columns import PartColumn, ProductColumns, ValueColumn
from skuway.product.outcome import Outcome, Result
from skuway.product.problem import Origin, Refused
from skuway.product.skus import shop_key
from skuway.product.structure import Structure
from skuway.product.validation.places import ValuePlacer
from skuway.product.validation.text import storable_sku
from skuway.product.validation.validator import Validator

WORTHWHILE_SHARE = 1 / 3
"""The search ends once it has found less than this share of the rows so far."""

_PLAIN_TYPES = ("simple", "virtual")
_REMEMBERED_CELLS = 4096
_EMPTY, _DOUBTFUL = object(), object()
"""In place of a value. The shop has no fact with either."""

_Wanted: TypeAlias = tuple[Collection[Subject], Iterable[Fact]]


def find_unchanged(
    shop: Shop,
    file: str,
    columns: Sequence[ValueColumn | PartColumn],
    batches: Iterator[ProductColumns],
    options: LoadOptions,
) -> Iterator[Outcome]:
    """Yield the outcome that loading would give, for some of the rows that change nothing."""
    comparison = _Comparison(Context(shop, options), file, columns)
    running: deque[tuple[int, Future[list[Outcome]]]] = deque()
    seen = found = 0
    with ThreadPoolExecutor(options.connections, "comparing") as threads:
        while found >= seen * WORTHWHILE_SHARE:
            # The first batch goes alone, so that a file of new values wastes little.
            while len(running) < (options.connections if seen else 1) and (
                rows := next(batches, None)
            ):
                work = partial(comparison.unchanged, rows)
                future = threads.submit(shop.transact, work, read_only=True)
                running.append((len(rows.skus), future))
            if not running:
                break
            count, future = running.popleft()
            outcomes = future.result()
            seen, found = seen + count, found + len(outcomes)
            yield from outcomes


class _Comparison:
    def __init__(
        self, context: Context, file: str, columns: Sequence[ValueColumn | PartColumn]
    ) -> None:
        self._context = context
        self._file = file
        self._validator = Validator(context.structure)
        placer = ValuePlacer(context.structure)
        self._columns = [
            self._of_values(placer, one) if isinstance(one, ValueColumn) else self._of_parts(one)
            for one in columns
        ]

    def unchanged(self, rows: ProductColumns, connection: Connection) -> list[Outcome]:
        context = self._context
        storable = partial(_is_storable, context.structure)
        by_key = entities.find(Batch(context, connection, bool), list(filter(storable, rows.skus)))
        found = [by_key.get(shop_key(sku)) for sku in rows.skus]
        is_plain = [
            one is not None and one.sku == sku and one.type_id in _PLAIN_TYPES
            for sku, one in zip(rows.skus, found, strict=True)
        ]
        products = list(filter(None, compress(found, is_plain)))
        if not products:
            return []

        ids = [one.id for one in products]
        wanted = [
            facts_of(ids, list(compress(cells, is_plain)))
            for facts_of, cells in zip(self._columns, rows.cells, strict=True)
        ]
        subjects = {subject for some, _ in wanted for subject in some}
        held, doubtful = read_facts(context, connection, products, subjects)
        for _, facts in wanted:
            lacking = filterfalse(held.__contains__, facts)
            doubtful.update(fact[0] for fact in lacking if fact[-1] is not _EMPTY)

        same = [] if context.options.dry_run else [id_ for id_ in ids if id_ not in doubtful]
        reasons = not_for_sale(connection, context.inventory, same)
        return [
            Outcome(
                *(one.sku, Result.UNCHANGED, one.id, one.type_id, Origin(self._file, number)),
                not_for_sale=reasons.get(one.id, []),
            )
            for one, number in zip(products, compress(rows.numbers, is_plain), strict=True)
            if one.id not in doubtful
        ]

    def _of_values(
        self, placer: ValuePlacer, column: ValueColumn
    ) -> Callable[[list[int], list[str]], _Wanted]:
        attribute, read = self._context.structure.attributes[column.code], column.read
        store = placer.default_storer(column.code)

        def stored(cell: str) -> object:
            if not cell or cell.isspace():
                return _EMPTY
            try:
                value = read(cell)
                return _DOUBTFUL if store is None or value is None else store(value)
            except Refused:
                return _DOUBTFUL

        is_repetitive = attribute.input not in ("text", "textarea", "price", "weight")
        convert = lru_cache(_REMEMBERED_CELLS)(stored) if is_repetitive else stored
        return lambda ids, cells: (
            [attribute.id] if any(cells) else [],
            zip(ids, repeat(attribute.id), repeat(0), map(convert, cells)),
        )

    def _of_parts(self, column: PartColumn) -> Callable[[list[int], list[str]], _Wanted]:
        said = lru_cache(_REMEMBERED_CELLS)(lambda cell: self._said_by(column.read(cell)))

        def facts_of(ids: list[int], cells: list[str]) -> _Wanted:
            by_cell = {cell: said(cell) for cell in set(cells)}
            pairs = zip(ids, map(by_cell.__getitem__, cells), strict=True)
            return (
                {fact[0] for facts in by_cell.values() for fact in facts},
                [(id_, *fact) for id_, facts in pairs for fact in facts],
            )

        return facts_of

    def _said_by(self, given: ProductChange) -> list[Row]:
        """Return a change's facts, without the product."""
        doubt = [(TYPE, 0, _DOUBTFUL)]
        try:
            change, values, warnings, _ = self._validator.check(given)
        except Refused:
            return doubt

        websites, categories = change.websites or Members(), change.categories or Members()
        nothing: dict[str, Any] = dict.fromkeys(("type_id", "attribute_set", "keep_old_urls"))
        nothing |= {"websites": None, "websites_if_new": [], "categories": None, "stock": {}}
        if (
            warnings
            or replace(change, **nothing) != ProductChange(change.sku)
            or any(one.exact or one.remove for one in (websites, categories))
            or any(one.position is not None for one in categories.put)
        ):
            return doubt

        kinds = {TYPE: change.type_id, SET: change.attribute_set}
        return [
            *((*place, value) for place, value in values.items()),
            *((name, 0, value) for name, value in kinds.items() if value is not None),
            *((WEBSITE, 0, id_) for id_ in websites.put),
            *((CATEGORY, 0, one.reference) for one in categories.put),
            *((column, 0, value) for column, value in change.stock.items()),
        ]


def _is_storable(structure: Structure, sku: str) -> bool:
    try:
        return bool(storable_sku(structure, sku))
    except Refused:
        return False
