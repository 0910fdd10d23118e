"""The app on a port, in a thread of its own."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn

from skuway.product.problem import Problem, Unreadable
from skuway.runtime.storage.installation import Installation
from skuway.web.app import create_app

LOOPBACK = "127.0.0.1"
STOP_SECONDS = 10


@contextmanager
def serving(installation: Installation, host: str = LOOPBACK, port: int = 0) -> Iterator[str]:
    """Yields the app's address. Port 0 is any free one. On leaving, open requests may finish."""
    installation.database.migrate()
    config = uvicorn.Config(
        create_app(installation),
        forwarded_allow_ips=installation.settings.web.trusted_proxies,
        timeout_graceful_shutdown=STOP_SECONDS,
        log_config=None,
        # A query may hold an OAuth signature.
        access_log=False,
        server_header=False,
        ws="none",
    )
    server = uvicorn.Server(config)

    with listen(host, port) as listener:
        thread = threading.Thread(target=server.run, args=[[listener]], name="web")
        thread.start()
        try:
            name = f"[{host}]" if listener.family == socket.AF_INET6 else host
            yield f"http://{name}:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        # Python adds the address in brackets.
        reason = str(error.strerror).partition(" (")[0]
        cause = f"Cannot listen on {host}, port {port}: {reason}."
        raise Unreadable(Problem("cannot_listen", cause, "Choose another with --port.")) from None

    # Connections inherit it. Without it, a reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
