"""Row-by-row writing that touches only what differs, and remembers what it touched."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from skuway.magento.database.connection import Connection
from skuway.magento.schema import TABLES
from skuway.magento.structure.reading import read_stores
from skuway.magento.structure.reading.attributes import read_attributes
from skuway.magento.structure.reading.config import ShopConfig
from skuway.product.change import ADMIN, Value
from skuway.product.message import Message
from skuway.product.outcome import Difference
from skuway.product.problem import Problem
from skuway.product.structure import Attribute, Store
from skuway.product.structure_change import CATEGORY, PRODUCT
from skuway.product.values import choices, refusal, shown, text

Cells = Mapping[str, Value]


class StructureContext:
    """The shop's tables, settings, store views and category attributes, read once."""

    def __init__(self, connection: Connection, tables: frozenset[str], config: ShopConfig) -> None:
        self.tables = tables
        self.config = config
        self.stores = read_stores(connection, self.config)
        self.category_attributes: dict[str, Attribute] = read_attributes(
            connection, CATEGORY, self.config
        )

    def store(self, code: str) -> Store:
        if store := self._stores.get(code.lower()):
            return store
        codes = [store.code for store in self.stores if store.code != ADMIN]
        cause = Message("%(code)s is not a store view.", code=shown(code))
        raise refusal("unknown_store", "store_view_code", cause, choices(codes))

    @cached_property
    def _stores(self) -> dict[str, Store]:
        return {store.code.lower(): store for store in self.stores}


class Editor:
    """Serves one change, inside its transaction."""

    def __init__(self, connection: Connection, live: Connection, context: StructureContext) -> None:
        self.connection = connection
        self.live = live
        """Where products are looked up. A dry run edits a copy of the shop that has none."""
        self.is_dry = live is not connection
        self.context = context
        self.differences: list[Difference] = []
        self.warnings: list[Problem] = []
        self.has_written = False

    def find(self, table: str, key: Cells, *columns: str) -> dict[str, Any] | None:
        names = (*TABLES[table].key, *columns)
        rows = self.connection.rows(
            f"SELECT `{'`, `'.join(names)}` FROM {{{table}}} WHERE {_condition(key)}", *key.values()
        )
        return dict(zip(names, rows[0], strict=True)) if rows else None

    def put(
        self,
        table: str,
        key: Cells,
        cells: Cells,
        *,
        if_new: Cells | None = None,
        field: str | None = None,
        store: str = ADMIN,
    ) -> int:
        """Make the row with `key` hold `cells`, and return its id.

        What differed is noted under `field`, where `*` stands for the column's name.
        """
        row = self.find(table, key, *cells)
        before = row or {}
        changed = {column: cell for column, cell in cells.items() if before.get(column) != cell}
        if field:
            for column, cell in changed.items():
                self.note(field.replace("*", column), before.get(column), cell, store)

        if row is None:
            return self.add(table, {**(if_new or {}), **key, **cells})
        if changed:
            _check_lengths(table, changed)
            self.has_written = True
            self.connection.execute(
                f"UPDATE {{{table}}} SET {_condition(changed, ', ')} WHERE {_condition(key)}",
                *changed.values(),
                *key.values(),
            )
        return int(row[TABLES[table].key[0]])

    def add(self, table: str, cells: Cells) -> int:
        _check_lengths(table, cells)
        self.has_written = True
        return self.connection.insert_one(table, **cells)

    def remove(self, table: str, key: Cells) -> None:
        if self.find(table, key):
            self.has_written = True
            self.connection.execute(
                f"DELETE FROM {{{table}}} WHERE {_condition(key)}", *key.values()
            )

    def put_value(self, table: str, key: Cells, value: Value, field: str, store: str) -> None:
        """Set a row's `value`. None removes the row, so that a store view falls back."""
        if value is not None:
            self.put(table, key, {"value": value}, field=field, store=store)
        elif row := self.find(table, key, "value"):
            self.note(field, row["value"], None, store)
            self.remove(table, key)

    def next_position(self, table: str, column: str, key: Cells) -> int:
        statement = f"SELECT COALESCE(MAX({column}), 0) + 1 FROM {{{table}}} WHERE "
        return int(self.connection.value(statement + _condition(key), *key.values()))

    def entity_type(self, code: str) -> tuple[int, int]:
        """Return the id of products' or categories' entity type, and of its default set."""
        row = self.find("eav_entity_type", {"entity_type_code": code}, "default_attribute_set_id")
        if row is None or code not in (PRODUCT, CATEGORY):
            cause = Message(
                "%(code)s is neither %(product)s nor %(category)s.",
                code=shown(code),
                product=PRODUCT,
                category=CATEGORY,
            )
            raise refusal("unknown_entity_type", "entity_type_code", cause)
        return row["entity_type_id"], row["default_attribute_set_id"]

    def note(self, field: str, before: Value, after: Value, store: str = ADMIN) -> None:
        self.differences.append(Difference(field, before, after, None if store == ADMIN else store))

    def warn(self, code: str, field: str | None, cause: str, remedy: str = "") -> None:
        self.warnings.append(Problem(code, cause, remedy, field, warning=True))


def _condition(cells: Cells, separator: str = " AND ") -> str:
    return separator.join(f"`{column}` = ?" for column in cells)


def _check_lengths(table: str, cells: Cells) -> None:
    """The sandbox would take any length."""
    for name, cell in cells.items():
        kind, _, size = TABLES[table].columns[name].type.partition("(")
        if kind == "varchar" and cell is not None:
            text(name, cell, longest=int(size.rstrip(")")))
