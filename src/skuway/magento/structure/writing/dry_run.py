"""A copy of a shop's structure, in SQLite, to which a dry run writes.

So a dry run knows what each change would find after the ones before it, and needs no right
to write.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from skuway.magento.database.connection import Connection
from skuway.magento.database.shop import Shop, open_shop
from skuway.magento.sandbox import create_empty
from skuway.magento.schema import TABLES, attributes, stores
from skuway.magento.structure.reading.scopes import OF_INTEREST

_COPIED = [
    *(table.name for table in (*stores.TABLES, *attributes.TABLES)),
    *(name for name in TABLES if name.startswith("catalog_category_entity")),
    "inventory_source",
    "url_rewrite",
]


@contextmanager
def structure_copy(shop: Shop) -> Iterator[Shop]:
    def fill(target: Connection) -> None:
        with shop.connect() as source, source.transaction(read_only=True):
            for table in filter(shop.tables.__contains__, _COPIED):
                _copy(source, target, table)

    with TemporaryDirectory(prefix="skuway-") as folder:
        path = Path(folder, "structure_copy.db")
        create_empty(path)
        with open_shop(f"sqlite:///{path}") as copy:
            copy.transact(fill)
            yield copy


def _copy(source: Connection, target: Connection, table: str) -> None:
    columns = list(TABLES[table].columns)
    statement = f"SELECT `{'`, `'.join(columns)}` FROM {{{table}}}"
    if table == "url_rewrite":
        statement += " WHERE entity_type = 'category'"
    if table == "core_config_data":
        statement += f" WHERE {OF_INTEREST}"
    target.insert(table, columns, source.rows(statement))
