"""A web server on loopback that serves what a test gives it."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO

import pytest


def image_bytes(colour="red", format="PNG", size=(24, 16)):
    from PIL import Image

    buffer = BytesIO()
    Image.new("RGB", size, colour).save(buffer, format)
    return buffer.getvalue()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self.server.requests.append(self.path)
        self.server.headers = self.headers
        replies = self.server.replies.get(self.path, [(404, {}, b"")])
        status, headers, body = replies.pop(0) if len(replies) > 1 else replies[0]
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class ImageServer(ThreadingHTTPServer):
    host = "127.0.0.1"
    request_queue_size = 128

    def __init__(self):
        super().__init__((self.host, 0), _Handler)
        self.replies = {}
        self.requests = []

    def url(self, path):
        return f"http://{self.host}:{self.server_port}{path}"

    def serve(self, path, body=b"", status=200, headers=None):
        """Answer a path, and return its URL. Several answers are given in turn; the last stays."""
        self.replies.setdefault(path, []).append((status, headers or {}, body))
        return self.url(path)

    def handle_error(self, *_):
        """A client that refuses an answer hangs up on it."""


@pytest.fixture
def image_server():
    with ImageServer() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
