"""A wire to a database that the harness can cut, and on which it sees each commit.

On PostgreSQL it passes over commits that changed no row, since idle workers poll with many.
"""

import re
import select
import socket
import threading
from contextlib import suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer

# How MySQL's and PostgreSQL's protocols spell a plain COMMIT.
_MYSQL_COMMIT, _POSTGRESQL_COMMIT = b"\x03COMMIT", b"COMMIT\x00"
# How PostgreSQL answers a statement that has changed rows.
_ROWS_CHANGED = re.compile(rb"(INSERT 0|UPDATE|DELETE) [1-9]\d*\x00")


class Relay(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, target_port):
        super().__init__(("127.0.0.1", 0), _Wire)
        self.port = self.server_address[1]
        self.target_port = target_port
        self.clients = set()
        self.before_commit = lambda statements: False
        """Called with all that a client sent since its last commit. If true, this one is lost."""
        self.on_commit = lambda statements: False
        """Likewise once the server has answered the commit. If true, the answer is lost."""
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def cut(self):
        """Drop every connection, and say whether there was one."""
        clients = self.clients.copy()
        for client in clients:
            with suppress(OSError):
                client.shutdown(socket.SHUT_RDWR)
        return bool(clients)

    def close(self):
        self.shutdown()
        self.cut()
        self.server_close()


class _Wire(BaseRequestHandler):
    def handle(self):
        self.server.clients.add(self.request)
        target = ("127.0.0.1", self.server.target_port)
        with suppress(OSError), socket.create_connection(target) as database:
            self._carry(self.request, database)
        self.server.clients.discard(self.request)

    def _carry(self, client, database):
        for end in (client, database):
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

        is_committing, has_written, statements = False, False, bytearray()
        while True:
            source = select.select([client, database], [], [])[0][0]
            if not (data := source.recv(256 * 1024)):
                return
            if source is client:
                statements += data
                is_committing = _MYSQL_COMMIT in data or (
                    has_written and _POSTGRESQL_COMMIT in data
                )
                if is_committing and self.server.before_commit(statements):
                    return
                database.sendall(data)
            elif is_committing and self.server.on_commit(statements):
                return
            else:
                if is_committing or _POSTGRESQL_COMMIT in data:
                    has_written = False
                    statements.clear()
                has_written = has_written or bool(_ROWS_CHANGED.search(data))
                is_committing = False
                client.sendall(data)
