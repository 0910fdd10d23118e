"""Skuway's real processes, between real servers on loopback."""

import itertools
import os
import subprocess
import sys
import tempfile
import threading
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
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

_SKUWAY = Path(sys.executable).with_name("skuway")
_SETTINGS = """
database = "{database}"
exchange = "{exchange}"
bulk.threshold = {threshold}
logidav.interval_seconds = 0.5
menzzo = {{ interval_seconds = 1, stale_seconds = 10 }}
pipelines = {{ attempts = 1000, wait_seconds = 0.5 }}
worker = {{ sides = {sides}, silence_seconds = {silence}, longest_wait_seconds = 1 }}
web.requests_per_minute = 1000000
"""


class Installation:
    """A settings file with its database, its token and its processes."""

    def __init__(self, world, name, settings):
        self.name = name
        self.processes = []
        self.folder = world.folder / name
        self.folder.mkdir()
        (self.folder / "skuway.toml").write_text(settings)
        self.environment = {**os.environ, "SKUWAY_CONFIG": str(self.folder / "skuway.toml")}
        self.token = self.run("token", "create", "faults").strip()

    def run(self, *arguments):
        return subprocess.check_output([_SKUWAY, *arguments], env=self.environment, text=True)


class Process:
    """A `skuway serve` on a machine of its own: it has its own folder, temporary files too."""

    def __init__(self, world, installation, *options, **environment):
        self.name = f"{installation.name}-{len(installation.processes)}"
        self.installation = installation
        self.port = free_port()
        self._world = world
        self._folder = world.folder / self.name
        self._folder.mkdir()
        self._command = [_SKUWAY, "serve", "--port", str(self.port), *options]
        self._environment = {**installation.environment, "TMPDIR": str(self._folder), **environment}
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
    def __init__(self, stack, database, is_apart):
        self._stack = stack
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="faults-")))
        self.folder.chmod(0o755)
        self.lines = []
        self.processes = []
        self._start_servers(database)

        self._install(is_apart)
        if self.postgresql:
            self.postgresql.prepare_full_disk()
        # A frozen process answers once it wakes. Giving up on it would leave a change in doubt.
        headers = {"Connection": "close"}
        self.http = stack.enter_context(httpx.Client(headers=headers, timeout=180))

    def add_processes(self, count, *options, **environment):
        """Where the halves are apart, they take turns."""
        for installation in itertools.islice(itertools.cycle(self.installations), count):
            process = Process(self, installation, *options, **environment)
            self._stack.callback(process.kill)
            installation.processes.append(process)
            self.processes.append(process)
        wait_until(lambda: all(process.answers() for process in self.processes))

    def ask(self, process, method, path, **options):
        """Return the answer's JSON, or None where the process is away or says to try later."""
        url = f"http://127.0.0.1:{process.port}{path}"
        headers = {"Authorization": f"Bearer {process.installation.token}"}
        try:
            reply = self.http.request(method, url, headers=headers, **options)
        except httpx.TransportError:
            return None
        assert reply.is_success or reply.status_code == 503, (path, reply.status_code, reply.text)
        return reply.json() if reply.is_success else None

    def log(self, source, line):
        self.lines.append(f"{source}: {line}")

    def _start_servers(self, database):
        self.ftp = FtpServer(self.folder / "ftp")
        self._stack.callback(self.ftp.stop)
        self.logidav, self.menzzo = self.ftp.root / LOGIDAV, self.ftp.root / MENZZO
        (self.logidav / "pending").mkdir(parents=True)

        self.shop = MariaDb(self.folder / "mariadb")
        self.postgresql = None
        if database == "postgresql":
            self.postgresql = Postgresql(self.folder / "postgresql")
        self.relays = {
            server: Relay(server.port) for server in (self.shop, self.postgresql) if server
        }
        for server, relay in self.relays.items():
            self._stack.callback(server.kill)
            self._stack.callback(relay.close)

    def _install(self, is_apart):
        """Apart, the hub cannot reach the shop, and the shop side has a SQLite file of its own."""
        sqlite = "sqlite:///skuway.db"
        ours = self.postgresql.url(self.relays[self.postgresql].port) if self.postgresql else sqlite
        shop = f'shop.database = "mysql://root@127.0.0.1:{self.relays[self.shop].port}/shop"'
        settings = partial(
            _SETTINGS.format,
            exchange=self.ftp.url,
            threshold=BULK_THRESHOLD,
            silence=SILENCE_SECONDS,
        )
        if is_apart:
            texts = {
                "hub": settings(database=ours, sides=["hub"]),
                "shop-side": settings(database=sqlite, sides=["shop"]) + shop,
            }
        else:
            texts = {"skuway": settings(database=ours, sides=["hub", "shop"]) + shop}
        self.installations = [Installation(self, name, text) for name, text in texts.items()]
        self.hub, self.shop_side = self.installations[0], self.installations[-1]


@contextmanager
def open_world(database, is_apart=False):
    """`database` is the hub's. After a failure, every log line is kept."""
    with ExitStack() as stack:
        world = World(stack, database, is_apart)
        try:
            yield world
        except BaseException as failure:
            with tempfile.NamedTemporaryFile("w", suffix="-faults.log", delete=False) as log:
                log.write("\n".join(world.lines))
            failure.add_note(f"The log is in {log.name}")
            raise
