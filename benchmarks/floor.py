"""The floor: an import's finished rows, sent through the `mariadb` client on one connection."""

import subprocess
from graphlib import TopologicalSorter
from pathlib import Path

from benchmarks.catalog import ShopDatabase

_REFERENCES = """
    SELECT table_name, referenced_table_name FROM information_schema.key_column_usage
    WHERE table_schema = DATABASE() AND referenced_table_name <> table_name
"""


def row_counts(shop: ShopDatabase) -> dict[str, int]:
    """Count every table but the changelogs, which the triggers fill."""
    tables = [name for name, kind in shop.rows("SHOW FULL TABLES") if kind == "BASE TABLE"]
    counts = (f"SELECT '{t}', COUNT(*) FROM {t}" for t in tables if not t.endswith("_cl"))
    return {table: int(count) for table, count in shop.rows(";".join(counts))}


def write_floor(shop: ShopDatabase, grown: set[str], script: Path) -> None:
    """Write the rows of the tables that grew as multi-row INSERTs, in one transaction."""
    order = TopologicalSorter[str](dict.fromkeys(grown, ()))
    for table, parent in shop.rows(_REFERENCES):
        order.add(table, parent)
    tables = [table for table in order.static_order() if table in grown]

    # --compact leaves foreign keys on. IGNORE passes over the few rows that a new shop has.
    options = ["--compact", "--no-create-info", "--skip-triggers", "--insert-ignore"]
    with script.open("wb", buffering=0) as file:
        file.write(b"SET NAMES utf8mb4; BEGIN;\n")
        dump = [*shop.client("mariadb-dump"), *options, shop.name, *tables]
        subprocess.run(dump, stdout=file, check=True)
        file.write(b"COMMIT;\n")
