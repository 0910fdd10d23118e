import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import datetime, timedelta, timezone

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import select, text, update

import skuway.job_modules  # noqa: F401
from skuway.product.problem import Unreadable
from skuway.runtime.jobs.tables import scans
from skuway.runtime.storage.database import Database, lock
from skuway.runtime.storage.many_rows import upsert
from skuway.runtime.tables import metadata, now
from tests.support.installations import postgresql_database


def add_scan(database, **values):
    with database.write() as connection:
        upsert(connection, scans, [{"tenant": "t", "name": "n", "due_at": now(), **values}])


def read(database, column):
    with database.read() as connection:
        return connection.scalar(select(column))


@pytest.fixture(params=["sqlite", "postgresql"])
def empty_url(request, tmp_path):
    if request.param == "sqlite":
        yield f"sqlite:///{tmp_path}/new/skuway.db"
    else:
        with postgresql_database() as url:
            yield url


def test_processes_that_start_at_once_all_find_a_migrated_database(empty_url):
    program = (
        "import sys, alembic.command; from skuway.runtime.storage.database import Database;"
        "database = Database(sys.argv[1]); print(flush=True); input(); database.migrate()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    processes = [
        subprocess.Popen([sys.executable, "-c", program, empty_url], **pipes) for _ in "abc"
    ]
    for process in processes:
        process.stdout.readline()
    for process in processes:
        process.stdin.write(b"\n")
    for process in processes:
        process.communicate()

    assert [process.returncode for process in processes] == [0, 0, 0]


@pytest.mark.filterwarnings("ignore:.*expression-based index")
def test_the_migrations_make_the_tables_that_the_code_declares(each_tenant):

    def is_declared(item, name, kind, reflected, declared):
        return not (reflected and declared is None and kind in ("table", "index"))

    with each_tenant.database.read() as connection:
        context = MigrationContext.configure(connection, opts={"include_object": is_declared})
        assert compare_metadata(context, metadata) == []


def test_a_database_of_a_newer_version_is_refused(tenant):
    with tenant.database.write() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999_later'"))

    with (
        closing(Database(tenant.database.url)) as database,
        pytest.raises(Unreadable, match="newer"),
    ):
        database.migrate()


def test_writers_that_read_first_wait_for_each_other(each_tenant):
    add_scan(each_tenant.database)

    def count_up(_):
        with closing(Database(each_tenant.database.url)) as database:
            for _ in range(10):
                with database.write() as connection:
                    lock(connection, "runs")
                    runs = read(database, scans.c.runs)
                    connection.execute(update(scans).values(runs=runs + 1))

    with ThreadPoolExecutor() as pool:
        list(pool.map(count_up, range(4)))

    assert read(each_tenant.database, scans.c.runs) == 40


def test_a_nested_write_and_its_callback_are_dropped_with_the_outer_one(each_tenant):
    database, called = each_tenant.database, []

    def write_and_fail():
        with database.write():
            add_scan(database)
            database.after_commit(lambda: called.append(True))
            raise RuntimeError

    with pytest.raises(RuntimeError):
        write_and_fail()

    assert (read(database, scans.c.name), called) == (None, [])


def test_an_upsert_keeps_unnamed_columns_and_a_time_keeps_its_moment(each_tenant):
    moment = datetime(2026, 3, 29, 2, 30, 0, 5, timezone(timedelta(hours=2)))
    add_scan(each_tenant.database, error="kept")
    add_scan(each_tenant.database, due_at=moment)

    assert read(each_tenant.database, scans.c.error) == "kept"
    assert read(each_tenant.database, scans.c.due_at) == moment
