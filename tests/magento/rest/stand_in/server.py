"""The HTTP side: rights, limits, and the faults that a test asks for."""

import json
import threading
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote

from tests.magento.rest.stand_in import lists, products, structure  # noqa: F401 - their routes
from tests.magento.rest.stand_in.routing import ROUTES, MagentoError, Request

TOKEN = "token-of-the-integration"


class RestMagento(ThreadingHTTPServer):
    def __init__(self, sandbox_file):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.shop = structure.Shop(sandbox_file)
        self.lock = threading.Lock()
        self.denied = set()
        self.writes = []
        """The method, path and body of each write that was carried out."""
        self.fault = lambda method, path, body: None
        """Returns a status to answer with, "lose" to carry the call out unanswered, or None."""
        self.on_write = lambda: None
        self.open_calls = self.most_open_calls = 0

    def answer(self, method, url, body):
        path, _, query = url.partition("?")
        _, _, code, _, path = path.split("/", 4)
        fault = self.fault(method, path, body)
        if isinstance(fault, int):
            return fault, {"message": "Something went wrong."}

        store = 0 if code == "all" else self.shop.store_id(code)
        request = Request(store, dict(parse_qsl(query, keep_blank_values=True)), body)
        try:
            reply = self._call(method, path, request)
        except MagentoError as error:
            return error.status, error.reply
        if method != "GET" and not path.endswith("-information"):
            self.writes.append((method, f"{code}/{path}", body))
            self.on_write()
        return None if fault == "lose" else (200, reply)

    def _call(self, method, path, request):
        for own_method, pattern, right, function in ROUTES:
            is_there = self.shop.has_msi or not path.startswith("inventory/")
            if own_method == method and (found := pattern.fullmatch(path)) and is_there:
                if right in self.denied:
                    message = "The consumer isn't authorized to access %resources."
                    raise MagentoError(401, message, {"resources": right})
                return function(self.shop, request, *map(unquote, found.groups()))
        raise MagentoError(404, "Request does not match any route.")


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        server = self.server
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = json.loads(content or "{}", parse_float=Decimal)
        server.open_calls += 1
        server.most_open_calls = max(server.most_open_calls, server.open_calls)
        with server.lock:
            if self.headers["Authorization"] == f"Bearer {TOKEN}":
                answer = server.answer(self.command, self.path, body)
            else:
                message = "The consumer isn't authorized to access %resources."
                answer = (
                    401,
                    {"message": message, "parameters": {"resources": "Magento_Backend::store"}},
                )
            content = answer and json.dumps(answer[1], default=float).encode()
            server.open_calls -= 1

        if answer is None:
            self.close_connection = True
            return
        self.send_response(answer[0])
        self.send_header("Content-Length", str(len(content)))
        self.send_header("Retry-After", "0")
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_PUT = do_DELETE = do_GET  # noqa: N815

    def log_message(self, *_):
        pass
