"""Download many images at once."""

import socket
import time
from collections import Counter, deque
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from http import HTTPStatus

import httpcore
import httpx

from skuway.images.network import PrivateAddress, PublicNetwork
from skuway.images.outages import SEND_AGAIN_LATER, UNAVAILABLE
from skuway.images.picture import Picture, check_image, image_refusal, too_many_bytes
from skuway.product import limits, remedies
from skuway.product.message import Message
from skuway.product.problem import Problem, Refused

_PARALLEL = 32
_BACKOFF_SECONDS = (0.0, 0.2, 1.0, 3.0)
_MAX_RETRY_AFTER_SECONDS = 10
_TIMEOUTS = {"timeout": dict.fromkeys(("connect", "read", "write"), 15.0)}
_GIVE_UP_ON_HOST_AFTER = 100
"""After this many failures in a row, a host's remaining images fail without waiting."""
_HEADERS = {"User-Agent": "Skuway", "Accept": "image/jpeg,image/png,image/gif,*/*;q=0.1"}
_REDIRECTS = {301, 302, 303, 307, 308}
_BUSY = {HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS}
_NETWORK_ERRORS = (
    httpcore.NetworkError,
    httpcore.TimeoutException,
    httpcore.ProtocolError,
    OSError,
)

Check = Callable[[bytes, str], Picture]


def download_images(
    urls: Iterable[str], allowed_hosts: Collection[str] = (), check: Check = check_image
) -> Iterator[tuple[str, Picture | Problem]]:
    """Yield each distinct URL, in order, with its image or the warning that says why not.

    Only a few images are held at a time, so store each as it comes.
    """
    if not (distinct := dict.fromkeys(urls)):
        return
    pool = httpcore.ConnectionPool(
        max_connections=_PARALLEL, network_backend=PublicNetwork(allowed_hosts)
    )
    downloader = _Downloader(pool, check)
    with pool, ThreadPoolExecutor(_PARALLEL, "image") as threads:
        running: deque[Future[tuple[str, Picture | Problem]]] = deque()
        for url in distinct:
            running.append(threads.submit(downloader.get, url))
            if len(running) >= 2 * _PARALLEL:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


class _TransientFailure(Exception):
    """A failure that is worth retrying."""

    def __init__(self, reason: str, retry_after: str) -> None:
        super().__init__(reason)
        asked = int(retry_after[:9]) if retry_after.isdecimal() else 0
        self.seconds = min(asked, _MAX_RETRY_AFTER_SECONDS)


class _Downloader:
    def __init__(self, pool: httpcore.ConnectionPool, check: Check) -> None:
        self._check = check
        self._pool = pool
        self._failures: Counter[bytes] = Counter()

    def get(self, text: str) -> tuple[str, Picture | Problem]:
        try:
            url = httpx.URL(text.strip())
            name = str(url.copy_with(userinfo=b"")) if url.userinfo else text
            return text, self._check(self._with_retries(url, name), name)
        except (httpx.InvalidURL, httpcore.UnsupportedProtocol, UnicodeError):
            cause = Message("does not lead to an http or https address")
            return text, image_refusal(
                "image_url", text, cause, Message("Correct the URL.")
            ).problem
        except Refused as refusal:
            return text, refusal.problem

    def _with_retries(self, url: httpx.URL, name: str) -> bytes:
        reason: str = Message("its server does not answer")
        asked = 0
        for wait in _BACKOFF_SECONDS:
            if self._failures[url.netloc] >= _GIVE_UP_ON_HOST_AFTER:
                break
            time.sleep(max(wait, asked))
            try:
                content = self._follow(url, name)
            except PrivateAddress as error:
                cause = Message("leads to %(error)s, a private address", error=error)
                raise image_refusal(
                    "image_host_private", name, cause, remedies.IMAGE_HOST
                ) from None
            except (_TransientFailure, *_NETWORK_ERRORS) as error:
                reason = str(error) or Message("its server does not answer")
                if isinstance(error, socket.gaierror) and error.errno == socket.EAI_NONAME:
                    raise _unavailable(name, Message("its server's name is unknown")) from None
                asked = error.seconds if isinstance(error, _TransientFailure) else 0
                self._failures[url.netloc] += 1
            else:
                self._failures[url.netloc] = 0
                return content
        raise _unavailable(name, reason, SEND_AGAIN_LATER)

    def _follow(self, url: httpx.URL, name: str) -> bytes:
        for _ in range(limits.IMAGE_REDIRECTS + 1):
            with self._pool.stream(
                "GET", str(url), headers=_headers(url), extensions=_TIMEOUTS
            ) as response:
                headers = httpx.Headers(response.headers)
                if response.status in _REDIRECTS and "location" in headers:
                    url = url.join(headers["location"])
                    continue
                if response.status == HTTPStatus.OK:
                    return _body(response, int(headers.get("content-length", 0)), name)

            reason = Message("the server answered %(status)s", status=response.status)
            if response.status >= 500 or response.status in _BUSY:
                raise _TransientFailure(reason, headers.get("retry-after", ""))
            raise _unavailable(name, reason)
        raise _unavailable(
            name,
            Message(
                "it redirects more than %(image_redirects)s times",
                image_redirects=limits.IMAGE_REDIRECTS,
            ),
        )


def _headers(url: httpx.URL) -> list[tuple[bytes, bytes]]:
    request = httpx.Request("GET", url, headers=_HEADERS)
    if url.userinfo:
        request = next(httpx.BasicAuth(url.username, url.password).auth_flow(request))
    return request.headers.raw


def _body(response: httpcore.Response, announced: int, name: str) -> bytes:
    if announced > limits.IMAGE_BYTES:
        raise too_many_bytes(name)
    deadline = time.monotonic() + limits.IMAGE_SECONDS
    content = bytearray()
    for chunk in response.iter_stream():
        content += chunk
        if len(content) > limits.IMAGE_BYTES:
            raise too_many_bytes(name)
        if time.monotonic() > deadline:
            raise _unavailable(
                name,
                Message(
                    "it takes more than %(image_seconds)s seconds",
                    image_seconds=limits.IMAGE_SECONDS,
                ),
            )
    return bytes(content)


def _unavailable(
    name: str, reason: str, remedy: str = Message("Send the product again once it can.")
) -> Refused:
    cause = Message("cannot be downloaded: %(reason)s", reason=reason)
    return image_refusal(UNAVAILABLE, name, cause, remedy)
