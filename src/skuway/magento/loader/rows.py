"""Bringing the rows that belong to something, such as a product's websites, to a wanted state."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from typing import Any, NamedTuple, TypeAlias, TypeVar

from skuway.magento.database.connection import Row
from skuway.magento.loader.batch import Batch
from skuway.product.change import Members

Key = TypeVar("Key")
Fields = TypeVar("Fields")

RowsByKey: TypeAlias = dict[Row, Row]


class TableSpec(NamedTuple):
    table: str
    id: str | None
    owner: str
    key: tuple[str, ...]
    """With the owner, these columns tell a row from the others."""
    fields: tuple[str, ...] = ()


class OwnedRows:
    def __init__(
        self,
        batch: Batch,
        spec: TableSpec,
        owners: Collection[Any],
        owner_key: Callable[[Any], Any] = int,
    ) -> None:
        self._batch = batch
        self._spec = spec
        self._owner_key = owner_key
        self._current: dict[Any, RowsByKey] = defaultdict(dict)
        self._ids: dict[tuple[Any, Row], int] = {}
        self._inserts: list[Row] = []
        self._updates: list[Row] = []
        self._deletes: list[tuple[Any, Row]] = []
        self._read(owners)

    def of(self, owner: Any) -> RowsByKey:
        """Return an owner's rows as they were read."""
        return self._current.get(self._owner_key(owner), {})

    def set(self, owner: Any, wanted: RowsByKey) -> bool:
        """Plan for an owner to have just these rows. Return whether that changes any."""
        current = self.of(owner)
        if wanted == current:
            return False

        for key, fields in wanted.items():
            if key not in current:
                self._inserts.append((owner, *key, *fields))
            elif fields != current[key]:
                self._updates.append((self.id(owner, key), owner, *key, *fields))
        self._deletes += [(owner, key) for key in current if key not in wanted]
        return True

    def id(self, owner: Any, key: Row) -> int:
        """Return a row's id. That of a new row is known after `write(find_ids=True)`."""
        if self._batch.is_dry and (self._owner_key(owner), key) not in self._ids:
            return next(self._batch.context.simulated.ids)
        return self._ids[self._owner_key(owner), key]

    def write(self, *, find_ids: bool = False) -> None:
        table, id_column, owner, key, fields = self._spec
        columns = (owner, *key, *fields)

        self._delete()
        if id_column:
            # With its id given, a row that is only updated uses up no new one.
            self._batch.insert(table, (id_column, *columns), self._updates, update=fields)
        else:
            self._batch.insert(table, columns, [row[1:] for row in self._updates], update=fields)
        self._batch.insert(table, columns, self._inserts)

        if find_ids:
            self._ids |= OwnedRows(self._batch, self._spec, {r[0] for r in self._inserts})._ids

    def _delete(self) -> None:
        table, id_column, owner_column, key_columns, _ = self._spec
        if id_column:
            self._batch.delete(table, id_column, [self.id(*row) for row in self._deletes])
            return

        owners_by_key = defaultdict(list)
        for owner, key in self._deletes:
            owners_by_key[key].append(owner)
        matches = " AND ".join(f"{column} = ?" for column in key_columns)
        for key, owners in owners_by_key.items():
            statement = f"DELETE FROM {{{table}}} WHERE {owner_column} IN ? AND {matches}"
            self._batch.execute(statement, owners, *key)

    def _read(self, owners: Collection[Any]) -> None:
        if not owners:
            return

        table, id_column, owner_column, key_columns, fields = self._spec
        columns = ", ".join((id_column or "0", owner_column, *key_columns, *fields))
        split = 2 + len(key_columns)
        for row in self._batch.connection.rows(
            f"SELECT {columns} FROM {{{table} by {owner_column}}} WHERE {owner_column} IN ?",
            list(owners),
        ):
            owner, key = self._owner_key(row[1]), row[2:split]
            self._current[owner][key] = row[split:]
            self._ids[owner, key] = row[0]


def merged(
    current: dict[Key, Fields],
    members: Members[Any],
    put: dict[Key, Fields],
    remove: Iterable[Key],
) -> dict[Key, Fields]:
    """Return a collection as it stands after a change."""
    kept = {} if members.exact else current.copy()
    for key in remove:
        kept.pop(key, None)
    return kept | put
