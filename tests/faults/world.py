"""Skuway's real processes, between real servers on loopback."""

import os
import subprocess
import sys
import tempfile
import threading
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx

from tests.faults.databases import MariaDb, Postgresql
from tests.faults.ftp_server import FtpServer
from tests.faults.relay import Relay
from tests.support.exchange_servers import free_port
from tests.support.hub import LOGIDAV, MENZZO
from tests.support.installations import wait_until

SILENCE_SECONDS = 2
BULK_THRESHOLD = 4

_SETTINGS = """
database = "{database}"
exchange = "{exchange}"
shop.database = "mysql://root@127.0.0.1:{shop_port}/shop"
bulk.threshold = {threshold}
logidav.interval_seconds = 0.5
menzzo = {{ interval_seconds = 1, stale_seconds = 10 }}
pipelines = {{ attempts = 1000, wait_seconds = 0.5 }}
worker = {{ silence_seconds = {silence}, longest_wait_seconds = 1 }}
web.requests_per_minute = 1000000
"""


class Process:
    """A `skuway serve` on a machine of its own: it has its own folder, temporary files too."""

    def __init__(self, world, name, *options, **environment):
        self.name = name
        self.port = free_port()
        self._world = world
        self._folder = world.folder / name
        self._folder.mkdir()
        self._command = [*world.program, "serve", "--port", str(self.port), *options]
        self._environment = {**world.environment, "TMPDIR": str(self._folder), **environment}
        self.start()

    def start(self):
        # Through a pipe, since a limit on file size would cut a log file too.
        pipe = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        self.popen = subprocess.Popen(
            self._command, cwd=self._folder, env=self._environment, **pipe
        )
        self._copying = threading.Thread(target=self._copy_log, args=(self.popen.stdout,))
        self._copying.start()

    def kill(self):
        self.popen.kill()
        self.popen.wait()
        self._copying.join()

    def answers(self):
        """Like any service manager, this starts again what has ended by itself."""
        if self.popen.poll() is not None:
            self.kill()
            self._world.log("harness", f"{self.name} ended with {self.popen.returncode}")
            self.start()
        with suppress(httpx.TransportError):
            return self._world.http.get(f"http://127.0.0.1:{self.port}/healthz").is_success

    def _copy_log(self, lines):
        with lines:
            for line in lines:
                self._world.log(self.name, line.rstrip())


class World:
    def __init__(self, stack, dump, database, program):
        self._stack = stack
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="faults-")))
        self.folder.chmod(0o755)
        self.lines = []
        self.program = program or [Path(sys.executable).with_name("skuway")]
        self.environment = {**os.environ, "SKUWAY_CONFIG": str(self.folder / "skuway.toml")}
        self.processes = []
        self._start_servers(dump, database)

        token = self.run("token", "create", "faults").strip()
        if self.postgresql:
            self.postgresql.prepare_full_disk()
        # A frozen process answers once it wakes. Giving up on it would leave a change in doubt.
        headers = {"Authorization": f"Bearer {token}", "Connection": "close"}
        self.http = stack.enter_context(httpx.Client(headers=headers, timeout=180))

    def add_processes(self, count, *options, **environment):
        for _ in range(count):
            process = Process(self, f"serve-{len(self.processes)}", *options, **environment)
            self._stack.callback(process.kill)
            self.processes.append(process)
        wait_until(lambda: all(process.answers() for process in self.processes))

    def run(self, *arguments):
        command = [*self.program, *arguments]
        return subprocess.check_output(command, env=self.environment, text=True)

    def ask(self, process, method, path, **options):
        """Return the answer's JSON, or None where the process is away or says to try later."""
        try:
            reply = self.http.request(method, f"http://127.0.0.1:{process.port}{path}", **options)
        except httpx.TransportError:
            return None
        assert reply.is_success or reply.status_code == 503, (path, reply.status_code, reply.text)
        return reply.json() if reply.is_success else None

    def log(self, source, line):
        self.lines.append(f"{source}: {line}")

    def _start_servers(self, dump, database):
        self.ftp = FtpServer(self.folder / "ftp")
        self._stack.callback(self.ftp.stop)
        self.logidav, self.menzzo = self.ftp.root / LOGIDAV, self.ftp.root / MENZZO
        (self.logidav / "pending").mkdir(parents=True)

        self.shop = MariaDb(self.folder / "mariadb", dump)
        self.postgresql = None
        if database == "postgresql":
            self.postgresql = Postgresql(self.folder / "postgresql")
        self.relays = {
            server: Relay(server.port) for server in (self.shop, self.postgresql) if server
        }
        for server, relay in self.relays.items():
            self._stack.callback(server.kill)
            self._stack.callback(relay.close)

        ours = self.postgresql and self.postgresql.url(self.relays[self.postgresql].port)
        settings = _SETTINGS.format(
            database=ours or "sqlite:///skuway.db",
            exchange=self.ftp.url,
            shop_port=self.relays[self.shop].port,
            threshold=BULK_THRESHOLD,
            silence=SILENCE_SECONDS,
        )
        (self.folder / "skuway.toml").write_text(settings)


@contextmanager
def open_world(dump, database, program=None):
    """`program` replaces the `skuway` command. After a failure, every log line is kept."""
    with ExitStack() as stack:
        world = World(stack, dump, database, program)
        try:
            yield world
        except BaseException as failure:
            with tempfile.NamedTemporaryFile("w", suffix="-faults.log", delete=False) as log:
                log.write("\n".join(world.lines))
            failure.add_note(f"The log is in {log.name}")
            raise
