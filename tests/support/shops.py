"""Shops to test against: the sandbox, the same shop on MariaDB, and dumps of a real Magento.

SKUWAY_TEST_MYSQL names the server, MariaDB or MySQL 8. Each database is built once a process
and put back before every test; ids that count up are not, so no test may expect a given one.
"""

import gzip
import os
import shutil
import subprocess
from urllib.parse import unquote, urlsplit

import pytest

from tests.support.declared_shop import AS_INSTALLED, shop_script

SERVER = os.environ.get("SKUWAY_TEST_MYSQL", "mysql://root@127.0.0.1:3306").rstrip("/")


def open_shop(url):
    from skuway.magento.database import shop

    return shop.open_shop(url)


def table_checksums(url):
    """A value for each table of a shop, which changes when any of its rows does."""
    with open_shop(url) as shop, shop.connect() as connection:
        names = connection.table_names()
        if shop.is_sandbox:
            return {name: hash(tuple(connection.rows(f"SELECT * FROM {name}"))) for name in names}
        sums = connection.rows("CHECKSUM TABLE " + ", ".join(f"`{name}`" for name in names))
        return {name.partition(".")[2]: checksum for name, checksum in sums}


class ShopDatabase:
    """A database of its own, made by an SQL script."""

    def __init__(self, script, label):
        import pymysql

        server = urlsplit(SERVER)
        user, password = unquote(server.username or "root"), unquote(server.password or "")
        client = shutil.which("mariadb") or shutil.which("mysql")
        if not client:
            pytest.skip("The mariadb client is absent")
        try:
            self._connection = pymysql.connect(
                host=server.hostname,
                port=server.port or 3306,
                user=user,
                password=password,
                autocommit=True,
                client_flag=pymysql.constants.CLIENT.MULTI_STATEMENTS,
            )
        except pymysql.OperationalError:
            pytest.skip(f"No MariaDB or MySQL answers at {server.hostname}")

        self.name = f"skuway_test_{label}_{os.getpid()}"
        self.url = f"{SERVER}/{self.name}"
        self.run(f"DROP DATABASE IF EXISTS {self.name}")
        self.run(f"CREATE DATABASE {self.name}")
        self.run(f"USE {self.name}")
        subprocess.run(
            [client, f"-h{server.hostname}", f"-P{server.port or 3306}", f"-u{user}", self.name],
            input=script,
            env={**os.environ, "MYSQL_PWD": password},
            check=True,
        )

        tables = [name for name, _ in self.run("SHOW FULL TABLES WHERE table_type = 'BASE TABLE'")]
        self._first_rows = {table: self.run(f"SELECT * FROM `{table}`") for table in tables}
        self._first_sums = self._checksums(tables)

    def run(self, statement):
        with self._connection.cursor() as cursor:
            cursor.execute(statement)
            rows = cursor.fetchall()
            while cursor.nextset():
                pass
        return rows

    def reset(self):
        """Put back every row, and return the shop's URL."""
        self.run("SET foreign_key_checks = 0, sql_mode = 'NO_AUTO_VALUE_ON_ZERO'")
        changelogs = [table for table in self._first_rows if table.endswith("_cl")]

        # Putting rows back fires triggers, which fill the changelogs again.
        for tables in (self._first_rows, changelogs):
            self.run("BEGIN")
            for table, checksum in self._checksums(tables).items():
                if checksum != self._first_sums[table]:
                    self._put_back(table)
            self.run("COMMIT")
        return self.url

    def drop(self):
        self.run(f"DROP DATABASE {self.name}")
        self._connection.close()

    def _checksums(self, tables):
        sums = self.run("CHECKSUM TABLE " + ", ".join(f"`{table}`" for table in tables))
        return {name.partition(".")[2]: checksum for name, checksum in sums}

    def _put_back(self, table):
        # TRUNCATE takes longer than deleting a few rows, but fires no triggers.
        is_large = self.run(f"SELECT 1 FROM `{table}` LIMIT 2000, 1")
        self.run(f"TRUNCATE `{table}`" if is_large else f"DELETE FROM `{table}`")
        if rows := self._first_rows[table]:
            self.run(
                f"INSERT INTO `{table}` VALUES {', '.join(map(self._connection.escape, rows))}"
            )


def _read_dump(shared, name):
    return gzip.decompress((shared / "magento" / name).read_bytes())


@pytest.fixture(scope="session")
def mariadb_database(request):
    """With SKUWAY_TEST_RECORDED_SHOP set, every test of MariaDB runs on Magento's own tables."""
    if os.environ.get("SKUWAY_TEST_RECORDED_SHOP"):
        yield request.getfixturevalue("recorded_database")
        return

    database = ShopDatabase(shop_script().encode(), "shop")
    yield database
    database.drop()


@pytest.fixture(scope="session")
def single_store_database():
    database = ShopDatabase((shop_script() + AS_INSTALLED).encode(), "single")
    yield database
    database.drop()


@pytest.fixture(scope="session")
def recorded_database(shared):
    """The furniture shop as Magento itself set it up, with all of its 414 tables."""
    database = ShopDatabase(_read_dump(shared, "shop.sql.gz"), "recorded")
    yield database
    database.drop()


@pytest.fixture(scope="session")
def fresh_database(shared):
    """Magento's own database, just after its installation."""
    database = ShopDatabase(_read_dump(shared, "fresh-install.sql.gz"), "fresh")
    yield database
    database.drop()


@pytest.fixture(scope="session")
def sandbox_template(tmp_path_factory):
    from skuway.magento.sandbox import create_sandbox

    file = tmp_path_factory.mktemp("template") / "sandbox.db"
    create_sandbox(file)
    return file


@pytest.fixture
def sandbox_url(tmp_path, sandbox_template):
    return f"sqlite:///{shutil.copy(sandbox_template, tmp_path)}"


@pytest.fixture
def mariadb_url(mariadb_database):
    """The sandbox's furniture shop on MariaDB, with the indexers' triggers."""
    return mariadb_database.reset()


@pytest.fixture
def recorded_url(recorded_database):
    return recorded_database.reset()


@pytest.fixture
def fresh_url(single_store_database):
    """A shop with one website and one store view, `default`, as a new Magento has."""
    return single_store_database.reset()


@pytest.fixture(params=["sandbox", pytest.param("mariadb", marks=pytest.mark.needs_server)])
def any_shop_url(request):
    return request.getfixturevalue(f"{request.param}_url")


@pytest.fixture
def sandbox(sandbox_url):
    with open_shop(sandbox_url) as shop:
        yield shop


@pytest.fixture
def mariadb(mariadb_url):
    with open_shop(mariadb_url) as shop:
        yield shop


@pytest.fixture
def recorded_shop(recorded_url):
    with open_shop(recorded_url) as shop:
        yield shop


@pytest.fixture
def any_shop(any_shop_url):
    with open_shop(any_shop_url) as shop:
        yield shop


@pytest.fixture(scope="session")
def checksums():
    return table_checksums
