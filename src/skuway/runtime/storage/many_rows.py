"""Statements about a whole batch of rows, without SQLAlchemy's work for each row or key."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain
from operator import itemgetter
from typing import Any

from sqlalchemy import ColumnElement, Connection, Dialect, Table, bindparam, insert
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement
from sqlalchemy.types import UserDefinedType

from skuway.product.encoding import to_json
from skuway.runtime.storage.database import dialect_insert

Rows = Sequence[Mapping[str, Any]]

_ROWS_PER_STATEMENT = 100


def among(column: ColumnElement[Any], keys: Iterable[str | int]) -> ColumnElement[bool]:
    """Like `column.in_(keys)`, with all the keys in one parameter."""
    # No stored text has a NUL, and SQLite's JSON would cut a key short at it.
    storable = [key for key in keys if not (isinstance(key, str) and "\0" in key)]
    return _Among(column, bindparam(None, storable, type_=_Keys()))


def insert_rows(connection: Connection, table: Table, rows: Rows, **shared: Any) -> None:
    """Insert rows that have the same columns. `shared` gives further columns, alike in all."""
    if rows and connection.dialect.name == "sqlite":
        _insert_together(connection, table, rows, shared, "")
    elif rows:
        connection.execute(insert(table).values(shared), rows)


def upsert(
    connection: Connection,
    table: Table,
    rows: Rows,
    *,
    key: Sequence[str] | None = None,
    update: Sequence[str] | None = None,
) -> None:
    """Insert rows. Where `key` (the primary key) is taken, set `update` (the other columns)."""
    if not rows:
        return

    key = key or [column.name for column in table.primary_key]
    if update is None:
        update = [name for name in rows[0] if name not in key]

    if connection.dialect.name == "sqlite":
        setting = ", ".join(f'"{name}" = excluded."{name}"' for name in update)
        action = f"UPDATE SET {setting}" if update else "NOTHING"
        _insert_together(connection, table, rows, {}, f"ON CONFLICT ({_listed(key)}) DO {action}")
        return

    statement = dialect_insert(connection, table)
    if update:
        values = {name: statement.excluded[name] for name in update}
        statement = statement.on_conflict_do_update(index_elements=key, set_=values)
    else:
        statement = statement.on_conflict_do_nothing(index_elements=key)
    connection.execute(statement, rows)


def _insert_together(
    connection: Connection, table: Table, rows: Rows, shared: Mapping[str, Any], ending: str
) -> None:
    """SQLite's driver hands Python's lock to other threads at each statement, so send few."""
    given: dict[str, Iterable[Any]] = {name: map(itemgetter(name), rows) for name in rows[0]}
    given |= {name: [value] * len(rows) for name, value in shared.items()}
    dialect, columns = connection.dialect, []
    for name, cells in given.items():
        convert = table.c[name].type.dialect_impl(dialect).bind_processor(dialect)
        columns.append(map(convert, cells) if convert else cells)

    values = tuple(chain.from_iterable(zip(*columns, strict=True)))
    head, marks = (
        f'INSERT INTO "{table.name}" ({_listed(given)})',
        f"({','.join('?' * len(given))})",
    )
    step = _ROWS_PER_STATEMENT * len(given)
    for start in range(0, len(values), step):
        some = values[start : start + step]
        places = ",".join([marks] * (len(some) // len(given)))
        connection.exec_driver_sql(f"{head} VALUES {places} {ending}", some)


def _listed(columns: Iterable[str]) -> str:
    return ", ".join(f'"{name}"' for name in columns)


class _Keys(UserDefinedType[list[Any]]):
    """An array for PostgreSQL, and JSON for SQLite."""

    cache_ok = True

    def bind_processor(self, dialect: Dialect) -> Callable[[Any], str] | None:
        return (lambda keys: to_json(keys).decode()) if dialect.name == "sqlite" else None


class _Among(FunctionElement[bool]):
    inherit_cache = True


@compiles(_Among)
def _write_among(element: _Among, compiler: SQLCompiler, **options: Any) -> str:
    column, keys = (compiler.process(one, **options) for one in element.clauses)
    if compiler.dialect.name == "sqlite":
        return f"({column} IN (SELECT value FROM json_each({keys})))"
    return f"({column} = ANY({keys}))"
