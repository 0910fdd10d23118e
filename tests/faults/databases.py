"""Database servers of the harness's own, which it may kill, and whose disks it may fill."""

import os
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

import psutil
import psycopg
import pymysql
import pytest

from tests.faults.write_log import start_write_log
from tests.support.declared_shop import shop_script
from tests.support.exchange_servers import free_port
from tests.support.installations import wait_until

# Neither server runs as root.
_ACCOUNT = {"user": "nobody", "group": "nogroup"} if os.geteuid() == 0 else {}


def _program(name):
    versions = map(str, Path("/usr/lib/postgresql").glob("*/bin"))
    path = shutil.which(name, path=":".join([os.environ["PATH"], "/usr/sbin", *versions]))
    return path or pytest.skip(f"{name} is not installed")


class _Server:
    def __init__(self, folder):
        folder.mkdir()
        if _ACCOUNT:
            shutil.chown(folder, **_ACCOUNT)
        self.folder = folder
        self.port = free_port()

    def start(self):
        self._process = self._spawn(self._command())
        wait_until(self._answers)

    def kill(self):
        """End it as a power cut would, with no chance to tidy up."""
        server = psutil.Process(self._process.pid)
        server.suspend()
        family = [*server.children(), server]
        for process in family:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self._process.wait()

    def _answers(self):
        if self._process.poll() is not None:
            # What it held when it was killed may take a moment to be freed.
            self._process = self._spawn(self._command())
        try:
            return bool(self.run("SELECT 1"))
        except self.errors:
            return False

    def _spawn(self, command):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        return subprocess.Popen(command, cwd=self.folder, **quiet, **_ACCOUNT)


class MariaDb(_Server):
    errors = (pymysql.OperationalError, pymysql.InterfaceError)

    def __init__(self, folder):
        super().__init__(folder)
        self._options = ["--no-defaults", f"--datadir={folder}", "--innodb-log-file-size=8M"]
        login = "--auth-root-authentication-method=normal"
        assert self._spawn([_program("mariadb-install-db"), *self._options, login]).wait() == 0
        self.start()

        client = [_program("mariadb"), "--host=127.0.0.1", f"--port={self.port}", "--user=root"]
        script = b"CREATE DATABASE shop; USE shop;\n" + shop_script().encode()
        subprocess.run(client, input=script, check=True)
        self._prepare_full_disk()
        start_write_log(self)
        self.url = f"mysql://root@127.0.0.1:{self.port}/shop"

    def run(self, statement):
        with (
            pymysql.connect(host="127.0.0.1", port=self.port, user="root") as connection,
            connection.cursor() as cursor,
        ):
            cursor.execute(statement)
            connection.commit()
            return cursor.fetchall()

    def set_full(self, is_full):
        self.run(f"UPDATE test.disk SET is_full = {is_full}")

    def _prepare_full_disk(self):
        """Fail in tables that a product reaches late, so that its transaction is half done."""
        self.run("CREATE TABLE test.disk AS SELECT 0 AS is_full")
        for table in ("url_rewrite", "catalog_product_entity_text", "inventory_source_item"):
            for verb in ("INSERT", "UPDATE"):
                self.run(f"""
                    CREATE TRIGGER shop.full_{table}_{verb} BEFORE {verb} ON shop.{table}
                    FOR EACH ROW IF (SELECT is_full FROM test.disk) THEN SIGNAL SQLSTATE 'HY000'
                    SET MYSQL_ERRNO = 1114, MESSAGE_TEXT = 'The table is full'; END IF
                """)

    def _command(self):
        listening = ["--bind-address=127.0.0.1", f"--port={self.port}", "--socket=socket"]
        return [_program("mariadbd"), *self._options, *listening]


class Postgresql(_Server):
    errors = (psycopg.OperationalError,)

    def __init__(self, folder):
        super().__init__(folder)
        options = ["--auth=trust", "--username=hub", "--encoding=UTF8", "--no-sync"]
        assert self._spawn([_program("initdb"), *options, folder]).wait() == 0
        self.start()

    def url(self, port=None):
        return f"postgresql://hub@127.0.0.1:{port or self.port}/postgres"

    def run(self, statement):
        with psycopg.connect(self.url(), autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.description and cursor.fetchall()

    def set_full(self, is_full):
        self.run(f"UPDATE disk.state SET is_full = {is_full}")

    def prepare_full_disk(self):
        """Call this once Skuway has made its tables."""
        tables = self.run("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
        self.run("""
            CREATE SCHEMA disk;
            CREATE TABLE disk.state AS SELECT false AS is_full;
            CREATE FUNCTION disk.fail() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
                IF (SELECT is_full FROM disk.state) THEN
                    RAISE disk_full USING MESSAGE = 'No space left on device';
                END IF;
                RETURN NULL;
            END $$
        """)
        trigger = 'CREATE TRIGGER fail AFTER INSERT OR UPDATE ON "{}" EXECUTE FUNCTION disk.fail()'
        self.run(";".join(trigger.format(table) for (table,) in tables))

    def _command(self):
        listening = ["-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        return [_program("postgres"), "-D", self.folder, *listening]
