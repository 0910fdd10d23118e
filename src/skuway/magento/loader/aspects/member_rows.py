"""Writing options, their choices and downloads: a row each, with titles and prices beside it.

A member keeps its row, since carts and orders refer to the id.
"""

from collections.abc import Callable, Iterator
from copy import copy
from typing import Any, NamedTuple

from skuway.magento.database.connection import Row
from skuway.magento.loader.batch import Batch, PendingProduct
from skuway.magento.loader.rows import OwnedRows, RowsByKey, TableSpec
from skuway.product.change import Value, WebsitePrice
from skuway.product.compounds import parts, with_parts
from skuway.product.structure import Structure
from skuway.product.values import shown_number
from skuway.product.website_prices import has_website_prices

_DEFAULT_SCOPE = (0,)


class PriceTable(NamedTuple):
    spec: TableSpec
    """Its key is a store view or a website."""
    fields: Callable[[WebsitePrice, PendingProduct], Row]
    default: Callable[[Any], WebsitePrice | None] = lambda member: None
    """Gives the price of the row for the default scope, where there is to be one."""


class MemberTable(NamedTuple):
    name: str
    id: str
    owner: str
    position: str
    columns: tuple[str, ...]
    titles: TableSpec | None
    """Its fields are the title, and in some tables the product's id."""
    prices: PriceTable | None = None


class _Write(NamedTuple):
    product: PendingProduct
    owner: int
    old: Any
    new: Any
    row: Row | None
    """None where only titles or prices change."""


class MemberRows:
    def __init__(
        self, batch: Batch, table: MemberTable, fields: Callable[[Any, PendingProduct], Row]
    ) -> None:
        """`fields` gives a member's values for the table's `columns`."""
        self._batch = batch
        self._table = table
        self._fields = fields
        self._writes: list[_Write] = []
        self._deleted: list[int] = []

    def set(
        self, product: PendingProduct, owner: int, stored: list[Any], wanted: list[Any]
    ) -> bool:
        """Plan for an owner to have just these members. Return whether that changes any.

        The wanted members get their positions now, and the new ones their ids in `write`.
        """
        by_id = {member.id: member for member in stored}
        _give_positions(stored, wanted)
        planned = len(self._writes) + len(self._deleted)

        for new in wanted:
            old = by_id.pop(new.id, None)
            row = (new.position, *self._fields(new, product))
            if old is None or not _alike(row, (old.position, *self._fields(old, product))):
                self._writes.append(_Write(product, owner, old, new, row))
            elif self._scoped(old) != self._scoped(new):
                self._writes.append(_Write(product, owner, old, new, None))
        self._deleted += by_id
        return len(self._writes) + len(self._deleted) > planned

    def write(self) -> None:
        batch, table = self._batch, self._table
        columns = (table.owner, table.position, *table.columns)
        updates = [(one.old.id, one.owner, *one.row) for one in self._writes if one.old and one.row]
        inserts = {
            index: (one.owner, *one.row)
            for index, one in enumerate(self._writes)
            if one.row and not one.old
        }

        batch.delete(table.name, table.id, self._deleted)
        batch.insert(table.name, (table.id, *columns), updates, update=columns[1:])
        new_ids = batch.insert_each(table.name, columns, list(inserts.values()))
        for index, id_ in zip(inserts, new_ids, strict=True):
            self._writes[index].new.id = id_

        if table.titles:
            self._write_scoped(table.titles, self._title_rows)
        if table.prices:
            self._write_scoped(table.prices.spec, self._price_rows)

    def _scoped(self, member: Any) -> tuple[Any, ...]:
        """Return what a member has in the tables of titles and prices."""
        titles = self._table.titles and (member.title, member.titles)
        prices = self._table.prices and (_charged(self._table.prices, member), member.prices)
        return titles, prices

    def _write_scoped(
        self, spec: TableSpec, changes: Callable[[_Write], Iterator[tuple[Row, Row | None]]]
    ) -> None:
        """Write the rows that change, and leave the others as they are."""
        rows = OwnedRows(self._batch, spec, [one.old.id for one in self._writes if one.old])
        for one in self._writes:
            after = rows.of(one.new.id) | dict(changes(one))
            wanted: RowsByKey = {key: row for key, row in after.items() if row is not None}
            rows.set(one.new.id, wanted)
        rows.write()

    def _title_rows(self, one: _Write) -> Iterator[tuple[Row, Row | None]]:
        width = len(self._table.titles.fields) if self._table.titles else 0
        yield _DEFAULT_SCOPE, (one.new.title, one.product.id)[:width]
        for code, title in _changed(one.old.titles if one.old else {}, one.new.titles):
            if store := self._batch.structure.store(code):
                yield (store.id,), (title, one.product.id)[:width] if title else None

    def _price_rows(self, one: _Write) -> Iterator[tuple[Row, Row | None]]:
        table, structure = self._table.prices, self._batch.structure
        assert table is not None

        def fields(price: WebsitePrice | None) -> Row | None:
            return table.fields(price, one.product) if price else None

        if not one.old or _charged(table, one.old) != _charged(table, one.new):
            yield _DEFAULT_SCOPE, fields(table.default(one.new))
        if has_website_prices(structure):
            for code, price in _changed(one.old.prices if one.old else {}, one.new.prices):
                for scope in _scopes(structure, table.spec, code):
                    yield (scope,), fields(price)


def write_members(
    batch: Batch,
    field: str,
    describe: Callable[[list[Any]], Value],
    rows: MemberRows,
    part_rows: MemberRows | None = None,
) -> None:
    """Write a collection that `compounds.complete` has made exact, and its members' parts."""
    named = [product for product in batch.products if field in product.stored_members]
    if not named:
        return

    # Rows get their ids and positions on copies, since a deadlock starts the batch again.
    wanted = {
        product: [
            with_parts(copy(member), list(map(copy, parts(member))))
            for member in getattr(product.change, field).put
        ]
        for product in named
    }
    changed = {
        one for one in named if rows.set(one, one.id, one.stored_members[field], wanted[one])
    }
    rows.write()

    if part_rows:
        for product in named:
            stored = {member.id: parts(member) for member in product.stored_members[field]}
            for member in wanted[product]:
                if part_rows.set(product, member.id, stored.get(member.id, []), parts(member)):
                    changed.add(product)
        part_rows.write()

    for product in changed:
        batch.note(product, field, product.stored_members[field], wanted[product], describe)


def priced(title: str, member: Any) -> str:
    """Describe a member's title and price for a dry run, with those of other scopes."""

    def amount(price: Any, is_percent: bool) -> str:
        return f"{shown_number(price)}{'%' if is_percent else ''}"

    is_percent = getattr(member, "price_is_percent", False)
    price = f" at {amount(member.price, is_percent)}" if getattr(member, "price", None) else ""
    scoped = [f"{store}: {text}" for store, text in getattr(member, "titles", {}).items()]
    scoped += [
        f"{website}: {amount(own.amount, own.is_percent)}"
        for website, own in getattr(member, "prices", {}).items()
    ]
    return title + price + (f" [{', '.join(scoped)}]" if scoped else "")


def _give_positions(stored: list[Any], wanted: list[Any]) -> None:
    """Without a position, a member stays or goes last; a list in a new order is renumbered."""
    keeps_order = [one.id for one in wanted[: len(stored)]] == [one.id for one in stored]
    kept = {member.id: member.position for member in stored} if keeps_order else {}

    last = max(kept.values(), default=0)
    for member in wanted:
        if member.position is None:
            member.position = kept.get(member.id, last + 1)
        last = max(last, member.position)


def _alike(one: Row, other: Row) -> bool:
    """Magento spells "none" as 0, "" or NULL."""
    return [cell or None for cell in one] == [cell or None for cell in other]


def _charged(table: PriceTable, member: Any) -> WebsitePrice | None:
    """A price of 0 is the same as none."""
    price = table.default(member)
    return price if price and price.amount else None


def _changed(old: dict[str, Any], new: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    return ((scope, new.get(scope)) for scope in old | new if old.get(scope) != new.get(scope))


def _scopes(structure: Structure, spec: TableSpec, code: str) -> list[int]:
    """Custom options keep a website's price under each of its store views."""
    ids = [website.id for website in structure.websites if website.code == code]
    if spec.key == ("website_id",):
        return ids
    return [store.id for store in structure.stores if store.website_id in ids]
