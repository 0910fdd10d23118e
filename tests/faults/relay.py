"""A wire to a database that the harness can cut, and on which it sees each commit."""

import select
import socket
import threading
from contextlib import suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer

# How MySQL's and PostgreSQL's protocols spell a plain COMMIT.
_COMMITS = (b"\x03COMMIT", b"COMMIT\x00")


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

        is_committing, statements = False, bytearray()
        while True:
            source = select.select([client, database], [], [])[0][0]
            if not (data := source.recv(256 * 1024)):
                return
            if source is client:
                statements += data
                is_committing = any(commit in data for commit in _COMMITS)
                if is_committing and self.server.before_commit(statements):
                    return
                database.sendall(data)
            elif is_committing and self.server.on_commit(statements):
                return
            else:
                if is_committing:
                    statements.clear()
                is_committing = False
                client.sendall(data)
