"""The declared tables in SQLite's dialect."""

from collections.abc import Iterable, Iterator

from skuway.magento.schema import Column, Table

# Stores, websites and attributes are hardly ever deleted, so an index that only speeds up
# their cascade would cost every product write for nothing.
_UNINDEXED_PARENTS = ("store", "store_website", "eav_attribute", "customer_group")


def statements(tables: Iterable[Table]) -> Iterator[str]:
    for table in tables:
        parts = [_column(column) for column in table.columns.values()]
        if all(column.type != "serial" for column in table.columns.values()):
            parts.append(f"PRIMARY KEY ({', '.join(table.key)})")
        parts += [f"UNIQUE ({', '.join(columns)})" for columns in table.unique]
        yield f"CREATE TABLE {table.name} ({', '.join(parts)})"

        for columns in (*table.indexes, *_foreign_key_indexes(table)):
            name = f"{table.name}_by_{columns[0]}"
            yield f"CREATE INDEX {name} ON {table.name} ({', '.join(columns)})"


def _column(column: Column) -> str:
    if column.type == "serial":
        return f"{column.name} INTEGER PRIMARY KEY AUTOINCREMENT"

    # SQLite would round a DECIMAL to a float; a type with TEXT in its name keeps the digits.
    words = [column.name, "DECIMAL_TEXT" if "decimal" in column.type else column.type.upper()]
    if column.type.startswith("varchar"):
        words.append("COLLATE NOCASE")
    if not column.nullable:
        words.append("NOT NULL")
    if column.default == "now":
        words.append("DEFAULT CURRENT_TIMESTAMP")
    elif column.default is not None:
        words.append(f"DEFAULT '{column.default}'")
    if column.parent:
        words.append(f"REFERENCES {column.parent} ON DELETE CASCADE")
    return " ".join(words)


def _foreign_key_indexes(table: Table) -> list[tuple[str, ...]]:
    """MySQL indexes a foreign key by itself; SQLite has to be told."""
    indexed = {columns[0] for columns in (table.key, *table.unique, *table.indexes)}
    return [
        (column.name,)
        for column in table.columns.values()
        if column.parent not in (None, *_UNINDEXED_PARENTS) and column.name not in indexed
    ]
