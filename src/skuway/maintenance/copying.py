"""Copying a whole installation's database, between SQLite and PostgreSQL either way.

A backup is such a copy in a SQLite file, so it can be restored into either.
"""

import shutil
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import (
    Column,
    Connection,
    MetaData,
    Table,
    delete,
    func,
    insert,
    inspect,
    select,
    text,
)
from sqlalchemy.exc import DatabaseError

from skuway.product.message import Message
from skuway.product.problem import Origin, Problem, Refused, Unreadable
from skuway.product.secrets import without_passwords
from skuway.runtime.jobs.presence import living_workers
from skuway.runtime.jobs.tables import jobs
from skuway.runtime.settings.section import SQLITE
from skuway.runtime.sharing.restores import note_restore
from skuway.runtime.sharing.tables import backup_moments
from skuway.runtime.storage.database import Database
from skuway.runtime.storage.installation import Installation
from skuway.runtime.tables import now

# Each database has its own revision and workers, and triggers rebuild its search index.
_NOT_COPIED = ("alembic_version", "worker", "product_search")
_ROWS_AT_ONCE = 500
_CHUNKS_AT_ONCE = 8

RowCounts = dict[str, int]


def back_up(database: Database, file: Path) -> None:
    """Save one consistent moment, while work goes on. The file appears only when whole."""
    if file.exists():
        raise Refused(
            Problem(
                "file_exists", Message("%(file)s exists.", file=file), Message("Give a new name.")
            )
        )

    if not file.parent.is_dir():
        raise Refused(
            Problem("no_folder", Message("There is no folder %(parent)s.", parent=file.parent))
        )

    database.migrate()
    taken_at = _next_second()
    with TemporaryDirectory(dir=file.parent, prefix=".skuway-") as folder:
        partial = Path(folder, "backup.db").absolute()
        if database.is_sqlite:
            with database.engine.connect() as connection:
                connection.execute(text("VACUUM INTO :file"), {"file": str(partial)})
        else:
            with closing(Database(f"{SQLITE}{partial}")) as target:
                _copy(database, target, replace=False)
        with closing(Database(f"{SQLITE}{partial}")) as backup, backup.write() as connection:
            connection.execute(insert(backup_moments).values(at=taken_at))
        partial.chmod(0o600)
        partial.rename(file)


def restore(installation: Installation, file: Path, *, replace: bool) -> RowCounts:
    """Fill the database from a backup of this or an earlier version, whole or not at all."""
    _require_no_workers(installation)
    with TemporaryDirectory(prefix="skuway-") as folder:
        # An earlier version's backup is migrated, and the original must stay as it is.
        copy = shutil.copyfile(file, Path(folder, "backup.db"))
        with closing(Database(f"{SQLITE}{copy}")) as source:
            _require_backup(source, file)
            with installation.database.write() as connection:
                counts = _copy(source, installation.database, replace=replace)
                _note_restore(installation, connection)
            return counts


def move(installation: Installation, url: str) -> RowCounts:
    _require_no_workers(installation)
    with closing(Database(url)) as target:
        return _copy(installation.database, target, replace=False)


def _next_second() -> datetime:
    """Magento times its changes to the second, so a backup starts on one."""
    moment = now().replace(microsecond=0) + timedelta(seconds=1)
    time.sleep(max((moment - now()).total_seconds(), 0))
    return moment


def _note_restore(installation: Installation, connection: Connection) -> None:
    """A backup that does not tell its moment is as old as its last job."""
    backup_at = connection.scalar(select(backup_moments.c.at))
    backup_at = backup_at or connection.scalar(select(func.max(jobs.c.created_at))) or now()
    connection.execute(delete(backup_moments))
    last_version = connection.scalar(text("SELECT MAX(version) FROM catalog_product")) or 0
    for tenant in installation.tenants.values():
        note_restore(tenant, backup_at, last_version)


def _copy(source: Database, target: Database, *, replace: bool) -> RowCounts:
    with _snapshot(source) as reader, target.write() as writer:
        if not target.is_sqlite:
            # Reading a large table's next rows may keep this transaction waiting.
            writer.execute(text("SET LOCAL idle_in_transaction_session_timeout = 0"))

        targets = _tables(writer)
        for table in reversed(targets.values()):
            if replace:
                writer.execute(delete(table))
            elif writer.scalar(select(select(table).exists())):
                cause = Message("%(url)s already holds data.", url=without_passwords(target.url))
                remedy = Message("Use an empty database.")
                raise Refused(Problem("database_not_empty", cause, remedy))

        counts = {
            name: _copy_rows(reader, table, writer, targets[name])
            for name, table in _tables(reader).items()
        }
        for name, last_id in _last_ids(reader).items():
            if name in targets:
                _continue_ids(writer, name, last_id)
        return counts


@contextmanager
def _snapshot(database: Database) -> Iterator[Connection]:
    with database.read() as connection:
        if not database.is_sqlite:
            connection.execution_options(isolation_level="REPEATABLE READ")
        yield connection


def _tables(connection: Connection) -> dict[str, Table]:
    """Ask the database itself, so that no table can be forgotten. Parents come first."""
    inspector, found = inspect(connection), MetaData()
    return {
        name: Table(
            name,
            found,
            *(Column(column["name"], column["type"]) for column in inspector.get_columns(name)),
        )
        for name, _ in inspector.get_sorted_table_and_fkc_names()
        if name and not name.startswith(_NOT_COPIED)
    }


def _copy_rows(reader: Connection, source: Table, writer: Connection, target: Table) -> int:
    size = _CHUNKS_AT_ONCE if source.name == "file_chunk" else _ROWS_AT_ONCE
    count = 0
    for rows in reader.execute(select(source).execution_options(yield_per=size)).partitions():
        writer.execute(insert(target), [row._asdict() for row in rows])
        count += len(rows)
    return count


def _last_ids(connection: Connection) -> dict[str, int]:
    """An id whose row has been deleted must not be given out again in the copy."""
    if connection.dialect.name == "sqlite":
        last_ids = {
            row.name: row.seq for row in connection.execute(text("SELECT * FROM sqlite_sequence"))
        }
        for name, table in _tables(connection).items():
            if "id" in table.c and table.c.id.type.python_type is int:
                last_ids.setdefault(name, connection.scalar(select(func.max(table.c.id))) or 0)
        return last_ids

    query = "SELECT sequencename, last_value FROM pg_sequences WHERE schemaname = current_schema"
    return {
        name.removesuffix("_id_seq"): last or 0 for name, last in connection.execute(text(query))
    }


def _continue_ids(connection: Connection, table: str, last_id: int) -> None:
    values = {"table": table, "id": last_id}
    if connection.dialect.name == "sqlite":
        connection.execute(text("DELETE FROM sqlite_sequence WHERE name = :table"), values)
        connection.execute(text("INSERT INTO sqlite_sequence VALUES (:table, :id)"), values)
    else:
        advance = "SELECT setval(pg_get_serial_sequence(:table, 'id'), :id + 1, false)"
        connection.execute(text(advance), values)


def _require_no_workers(installation: Installation) -> None:
    if workers := living_workers(installation):
        names = ", ".join(f"process {one.process} on {one.host}" for one in workers)
        remedy = Message("Stop every `skuway serve` and `skuway worker` first.")
        raise Refused(
            Problem(
                "workers_running", Message("Skuway is running: %(names)s.", names=names), remedy
            )
        )


def _require_backup(source: Database, file: Path) -> None:
    try:
        with source.engine.connect() as connection:
            is_whole = connection.scalar(text("PRAGMA quick_check")) == "ok"
            if is_whole and inspect(connection).has_table("stored_file"):
                return
    except DatabaseError:
        pass
    cause = Message("This is not a whole backup of Skuway. Nothing was changed.")
    raise Unreadable(Problem("not_a_backup", cause, origin=Origin(str(file))))
