"""Installations on SQLite and PostgreSQL, and a way to run their due work."""

import itertools
import os
import shutil
import time
import uuid
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

POSTGRESQL_SERVER = os.environ.get("SKUWAY_TEST_POSTGRESQL", "postgresql://127.0.0.1:5432")


@contextmanager
def postgresql_database(template="template0"):
    """Yield the URL of a new database, and drop it afterwards."""
    import psycopg

    name = f"skuway_test_{uuid.uuid4().hex}"
    try:
        server = psycopg.connect(f"{POSTGRESQL_SERVER}/postgres", autocommit=True)
    except psycopg.OperationalError:
        pytest.skip("No PostgreSQL answers at SKUWAY_TEST_POSTGRESQL or on 127.0.0.1:5432")
    with server:
        server.execute(f"CREATE DATABASE {name} TEMPLATE {template} ENCODING 'UTF8'")
        server.execute(f"ALTER DATABASE {name} SET synchronous_commit = off")
        try:
            yield f"{POSTGRESQL_SERVER}/{name}"
        finally:
            server.execute(f"DROP DATABASE {name} WITH (FORCE)")


def _migrate(url):
    from skuway.runtime.storage.database import Database

    database = Database(url)
    database.migrate()
    database.close()


@pytest.fixture(scope="session")
def sqlite_template(tmp_path_factory):
    file = tmp_path_factory.mktemp("template") / "skuway.db"
    _migrate(f"sqlite:///{file}")
    return file


@pytest.fixture(scope="session")
def postgresql_template():
    with postgresql_database() as url:
        _migrate(url)
        yield url.rpartition("/")[2]


@pytest.fixture
def postgresql_url(postgresql_template):
    """A migrated, empty database."""
    with postgresql_database(postgresql_template) as url:
        yield url


@pytest.fixture
def make_installation(tmp_path, sqlite_template, sandbox_template):
    """Open an installation from the text of its `skuway.toml`, in a folder of its own."""
    from skuway.runtime.storage.installation import Installation

    numbers = itertools.count(1)
    with ExitStack() as stack:

        def make(toml="", *, database=None):
            folder = tmp_path / f"installation-{next(numbers)}"
            folder.mkdir()
            if database:
                toml = f'database = "{database}"\n{toml}'
            else:
                shutil.copy(sqlite_template, folder / "skuway.db")
            (folder / "skuway.toml").write_text(toml, encoding="utf-8")
            installation = stack.enter_context(Installation.open(folder / "skuway.toml"))

            if not toml:
                sandbox = Path(installation.tenant().shop_url.removeprefix("sqlite:///"))
                sandbox.parent.mkdir(parents=True)
                shutil.copy(sandbox_template, sandbox)
            return installation

        yield make


@pytest.fixture
def installation(make_installation):
    return make_installation()


@pytest.fixture
def tenant(installation):
    return installation.tenant()


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.needs_server)])
def each_database(request):
    """Run a test twice; pass this as `make_installation`'s `database`."""
    return request.getfixturevalue("postgresql_url") if request.param == "postgresql" else None


@pytest.fixture
def each_tenant(each_database, make_installation):
    """The default tenant, once on SQLite and once on PostgreSQL."""
    return make_installation(database=each_database).tenant()


def run_due_work(owner, *, may_fail=False):
    """Run a heartbeat for an installation, or for a tenant's, and return its report."""
    from skuway.runtime.jobs.heartbeat import run_heartbeat

    report = run_heartbeat(getattr(owner, "installation", owner))
    if not may_fail:
        assert [job.reason for job in report.ended if job.state == "failed"] == []
        assert report.failed_scans == []
    return report


def run_command(installation, *arguments, stdin=None):
    """Run `skuway` in this process, on an installation's settings."""
    from typer.testing import CliRunner

    from skuway.cli.app import app

    return CliRunner().invoke(
        app,
        [str(argument) for argument in arguments],
        input=stdin,
        env={"SKUWAY_CONFIG": str(installation.folder / "skuway.toml")},
        catch_exceptions=False,
    )


def wait_until(condition, seconds=60):
    """Wait for something that another thread or process does."""
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "It did not happen in time."
        time.sleep(0.05)
