"""Rows that are known by a title in a second table: options, their choices, and downloads.

A row keeps its id for as long as it keeps its title, since carts and orders refer to the id.
"""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple, TypeAlias

from skuway.magento.connection import Row
from skuway.magento.loader.batch import Batch
from skuway.magento.loader.context import Context
from skuway.magento.loader.rows import Layout, OwnedRows
from skuway.product.titles import Title, titles
from skuway.product.values import refusal

DEFAULT_SCOPE = (0,)


class TitledLayout(NamedTuple):
    table: str
    id: str
    owner: str
    position: str
    fields: tuple[str, ...]
    titles: Layout
    """Its fields are the title, and in some tables the owner again."""
    prices: Layout | None = None


class Entry(NamedTuple):
    title: str
    position: int
    fields: Row
    price: Row | None = None


Entries: TypeAlias = dict[Title, Entry]


class TitledRows:
    def __init__(self, batch: Batch, layout: TitledLayout, owners: Collection[int]) -> None:
        self._batch = batch
        self._layout = layout
        self._current: dict[int, Entries] = {}
        self._ids: dict[tuple[int, Title], int] = {}
        self._changed: dict[tuple[int, Title], Entry] = {}
        self._deleted: list[int] = []

        rows = self._read(owners)
        ids = [row[0] for row in rows]
        self._titles = OwnedRows(batch, layout.titles, ids)
        self._prices = OwnedRows(batch, layout.prices, ids) if layout.prices else None
        self._index(rows)

    @property
    def ids(self) -> list[int]:
        return list(self._ids.values())

    def of(self, owner: int) -> Entries:
        return self._current.get(owner, {})

    def id(self, owner: int, title: Title) -> int:
        """Return a row's id. That of a new row is known after `write`."""
        return self._ids[owner, title]

    def set(self, owner: int, wanted: Entries) -> bool:
        """Plan for an owner to have just these rows. Return whether that changes any."""
        current = self.of(owner)
        for title, entry in wanted.items():
            if entry != current.get(title):
                self._changed[owner, title] = entry
        self._deleted += [self._ids[owner, title] for title in current if title not in wanted]
        return wanted != current

    def write(self) -> None:
        layout = self._layout
        columns = (layout.owner, layout.position, *layout.fields)
        rows = {key: (key[0], one.position, *one.fields) for key, one in self._changed.items()}
        updates = [(self._ids[key], *row) for key, row in rows.items() if key in self._ids]
        inserts = {key: row for key, row in rows.items() if key not in self._ids}

        self._batch.delete(layout.table, layout.id, self._deleted)
        self._batch.insert(layout.table, (layout.id, *columns), updates, update=columns[1:])
        new_ids = self._batch.insert_each(layout.table, columns, list(inserts.values()))
        self._ids.update(zip(inserts, new_ids, strict=True))

        for (owner, title), entry in self._changed.items():
            id_ = self._ids[owner, title]
            _set_default(self._titles, id_, (entry.title, owner)[: len(layout.titles.fields)])
            if self._prices:
                _set_default(self._prices, id_, entry.price)
        self._titles.write()
        if self._prices:
            self._prices.write()

    def _read(self, owners: Collection[int]) -> list[Row]:
        if not owners:
            return []
        table, id_, owner, position, fields, *_ = self._layout
        return list(
            self._batch.connection.rows(
                f"SELECT {', '.join((id_, owner, position, *fields))} FROM {{{table} by {owner}}}"
                f" WHERE {owner} IN ? ORDER BY {position}, {id_}",
                list(owners),
            )
        )

    def _index(self, rows: list[Row]) -> None:
        found: dict[int, dict[int, Entry]] = defaultdict(dict)
        for id_, owner, position, *fields in rows:
            title = self._titles.of(id_).get(DEFAULT_SCOPE, ("",))[0] or ""
            price = self._prices.of(id_).get(DEFAULT_SCOPE) if self._prices else None
            found[owner][id_] = Entry(title, position, tuple(fields), price)

        for owner, entries in found.items():
            keys = titles(entry.title for entry in entries.values())
            self._current[owner] = dict(zip(keys, entries.values(), strict=True))
            self._ids.update(((owner, key), id_) for key, id_ in zip(keys, entries, strict=True))


def checked_title(context: Context, layout: TitledLayout, field: str, title: str) -> str:
    if not title.strip():
        raise refusal("missing_title", field, "One of these has no title.", "Give each a title.")
    return context.text(layout.titles.table, field, title)


def positions(given: dict[Title, int | None], current: Entries, exact: bool) -> dict[Title, int]:
    """Where none is given, a row stays or goes last; a whole list in a new order is renumbered."""
    keeps_order = not exact or list(given)[: len(current)] == list(current)
    kept = {title: entry.position for title, entry in current.items()} if keeps_order else {}

    last = max(kept.values(), default=0)
    found = {}
    for title, position in given.items():
        found[title] = kept.get(title, last + 1) if position is None else position
        last = max(last, found[title])
    return found


def _set_default(rows: OwnedRows, owner: int, fields: Row | None) -> None:
    """Set the row of the default scope, and leave those of store views alone."""
    wanted = {key: row for key, row in rows.of(owner).items() if key != DEFAULT_SCOPE}
    if fields is not None:
        wanted[DEFAULT_SCOPE] = fields
    rows.set(owner, wanted)
