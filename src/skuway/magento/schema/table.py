"""A table, declared in a line of text a column.

A column is `name type`, then any of: `?` (may be null), `=default`, `>table` (a foreign key
to that table's key, which cascades on delete). The type `serial` is a key that counts up.
"""

from typing import NamedTuple


class Column(NamedTuple):
    name: str
    type: str
    nullable: bool
    default: str | None
    parent: str | None


class Table(NamedTuple):
    name: str
    columns: dict[str, Column]
    key: tuple[str, ...]
    unique: tuple[tuple[str, ...], ...]
    indexes: tuple[tuple[str, ...], ...]


def table(name: str, columns: str, key: str = "", unique: str = "", index: str = "") -> Table:
    """Declare a table. Its key is its first column unless given; commas part several indexes."""
    declared = [_column(*line.split()) for line in columns.strip().splitlines()]
    return Table(
        name,
        {column.name: column for column in declared},
        tuple(key.split()) or (declared[0].name,),
        _column_lists(unique),
        _column_lists(index),
    )


def _column(name: str, kind: str, *marks: str) -> Column:
    found = {mark[0]: mark[1:] for mark in marks}
    return Column(name, kind, "?" in found, found.get("="), found.get(">"))


def _column_lists(text: str) -> tuple[tuple[str, ...], ...]:
    return tuple(tuple(part.split()) for part in text.split(",") if part)
