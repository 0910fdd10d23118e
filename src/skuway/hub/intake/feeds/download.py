"""Downloads a feed, unless it is the one that was fetched before."""

import posixpath
import ssl
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from email.message import EmailMessage
from http import HTTPStatus
from io import BufferedWriter, FileIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

import httpcore
import httpx

from skuway.exchange import Entry, ExchangeUnavailable, Tree, tree_at
from skuway.exchange.address import Address
from skuway.exchange.tree import Gone
from skuway.hub.intake.feeds.access import Access, Validators
from skuway.images.network import PrivateAddress, PublicNetwork, checked_addresses
from skuway.product import limits
from skuway.product.message import Message
from skuway.product.problem import Problem, Unreadable
from skuway.product.resources import is_out_of_resources
from skuway.product.values import shown

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

_TIMEOUTS = {"timeout": {"connect": 15.0, "write": 15.0, "read": 120.0}}
"""A shop may make its feed only when it is asked for."""
_WAITS_SECONDS = (0, 1, 3)
_REDIRECTS = {301, 302, 303, 307, 308}
_BUSY = {HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS}
_LOGIN_REFUSED = {HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN}
_NETWORK_ERRORS = (httpcore.NetworkError, httpcore.TimeoutException, httpcore.ProtocolError)
_NAME_CHARACTERS = 60


class Downloaded(NamedTuple):
    path: Path
    name: str
    validators: Validators


class _Outage(Exception):
    """The server may do better in a moment."""


@contextmanager
def download(
    access: Access, allowed_hosts: Collection[str], known: Validators | None = None
) -> Iterator[Downloaded | None]:
    """Lend a local copy, or None if the feed is as `known` says. Raises Unreadable."""
    with TemporaryDirectory(prefix="skuway-") as folder:
        yield _with_retries(access, allowed_hosts, known or Validators(), Path(folder, "feed"))


def _with_retries(
    access: Access, allowed_hosts: Collection[str], known: Validators, path: Path
) -> Downloaded | None:
    get, reason = _from_web if access.is_http else _from_file_server, ""
    for wait in _WAITS_SECONDS:
        time.sleep(wait)
        try:
            return get(access, allowed_hosts, known, path)
        except PrivateAddress as error:
            cause = Message("The feed's URL leads to %(host)s, a private address.", host=error)
            remedy = Message("List that host in feeds.allowed_hosts if you trust it.")
            raise Unreadable(Problem("feed_host_private", cause, remedy)) from None
        except (httpx.InvalidURL, httpcore.UnsupportedProtocol, UnicodeError):
            raise _unreachable(access, Message("it leads to no http or https address")) from None
        except (_Outage, OSError, *_NETWORK_ERRORS) as error:
            if is_out_of_resources(error):
                raise
            reason = str(error) or Message("its server does not answer")
    raise _unreachable(access, reason)


def _from_web(
    access: Access, allowed_hosts: Collection[str], known: Validators, path: Path
) -> Downloaded | None:
    url = first = httpx.URL(access.url)
    with httpcore.ConnectionPool(
        ssl.create_default_context(), network_backend=PublicNetwork(allowed_hosts)
    ) as pool:
        for _ in range(limits.FEED_REDIRECTS + 1):
            sent = _headers(url, access if _is_same_server(first, url) else None, known)
            with pool.stream("GET", str(url), headers=sent, extensions=_TIMEOUTS) as response:
                headers, status = httpx.Headers(response.headers, "latin-1"), response.status
                if status in _REDIRECTS and "location" in headers:
                    url = url.join(headers["location"])
                    continue
                if status == HTTPStatus.NOT_MODIFIED and known != Validators():
                    return None
                if status != HTTPStatus.OK:
                    raise _bad_answer(access, status)

                with _Copy(path, int(headers.get("content-length", 0))) as copy:
                    copy.writelines(response.iter_stream())
            validators = Validators(headers.get("etag", ""), headers.get("last-modified", ""))
            return Downloaded(path, _name_of(first, headers), validators)
    reason = Message("it redirects more than %(count)s times", count=limits.FEED_REDIRECTS)
    raise _unreachable(access, reason)


def _is_same_server(first: httpx.URL, url: httpx.URL) -> bool:
    """A redirect takes the credentials along only within the server, or from http up to https."""
    is_secured = url.scheme == "https" and first.port is None and url.port is None
    return url.host == first.host and (
        is_secured or (url.scheme, url.port) == (first.scheme, first.port)
    )


def _headers(url: httpx.URL, access: Access | None, known: Validators) -> list[tuple[bytes, bytes]]:
    given = {"User-Agent": "Skuway", "Accept": "*/*"}
    given |= {"If-None-Match": known.etag, "If-Modified-Since": known.last_modified}
    if access:
        name, _, value = access.header.partition(":")
        given |= {"Authorization": access.token and f"Bearer {access.token}", name: value.strip()}

    filled = httpx.Headers({name: value for name, value in given.items() if value}, "latin-1")
    request = httpx.Request("GET", url, headers=filled)
    if access and access.user and not access.token:
        request = next(httpx.BasicAuth(access.user, access.password).auth_flow(request))
    return request.headers.raw


def _bad_answer(access: Access, status: int) -> Exception:
    reason = Message("the server answered %(status)s", status=status)
    if status >= HTTPStatus.INTERNAL_SERVER_ERROR or status in _BUSY:
        return _Outage(reason)
    remedy = Message("Check the feed's login or token.") if status in _LOGIN_REFUSED else ""
    return _unreachable(access, reason, remedy)


def _name_of(url: httpx.URL, headers: httpx.Headers) -> str:
    described = EmailMessage()
    described["content-disposition"] = " ".join(headers.get("content-disposition", "").split())
    return _file_name(described.get_filename() or unquote(url.path))


def _file_name(path: str) -> str:
    name = posixpath.basename(path.replace("\\", "/"))
    return "".join(filter(str.isprintable, name))[-_NAME_CHARACTERS:].strip(". ") or "feed"


def _from_file_server(
    access: Access, allowed_hosts: Collection[str], known: Validators, path: Path
) -> Downloaded | None:
    address = Address.parse(access.url)
    folder, _, pattern = address.path.rpartition("/")
    address = replace(
        address,
        path=f"{folder}/",
        user=access.user,
        password=access.password,
        private_key=access.key,
        host_key=access.host_key,
    )
    *others, last = checked_addresses(address.host, address.port, allowed_hosts)
    for ip in (*others, last):
        try:
            with tree_at(replace(address, checked_ip=ip)) as tree:
                return _newest_of(tree, pattern or "*", known, path)
        except Gone as error:
            raise _Outage(str(error)) from None
        except ExchangeUnavailable as error:
            # A refused login is not tried again: servers lock the account.
            if not isinstance(error.__cause__, OSError | EOFError):
                raise _unreachable(access, str(error)) from None
            if ip == last:
                raise _Outage(str(error)) from None
    raise _Outage


def _newest_of(tree: Tree, pattern: str, known: Validators, path: Path) -> Downloaded | None:
    is_pattern = not set(pattern).isdisjoint("*?[")
    found = tree.files("", pattern) if is_pattern else list(filter(None, [tree.entry(pattern)]))
    if not found:
        cause = Message("The feed's server has no file %(name)s.", name=shown(pattern))
        raise Unreadable(Problem("feed_missing", cause))

    newest = found[-1]
    if _validators(newest) == known:
        return None
    with _Copy(path, newest.size) as copy:
        tree.download(newest.name, copy)
    if tree.entry(newest.name) != newest:
        raise _Outage(Message("the file is still being written"))
    return Downloaded(path, _file_name(newest.name), _validators(newest))


def _validators(entry: Entry) -> Validators:
    return Validators(f"{entry.name}/{entry.size}/{entry.modified.isoformat()}")


class _Copy(BufferedWriter):
    """A file that stops a download which goes past the limits."""

    def __init__(self, path: Path, announced_bytes: int) -> None:
        super().__init__(FileIO(path, "w"))
        self._deadline = time.monotonic() + limits.FEED_SECONDS
        self._announced_bytes = announced_bytes

    def write(self, content: "ReadableBuffer", /) -> int:
        if max(self.tell(), self._announced_bytes) > limits.FILE_BYTES:
            megabytes = f"{limits.FILE_BYTES // limits.MEGABYTE:,}"
            cause = Message("The file is larger than %(megabytes)s MB.", megabytes=megabytes)
            raise Unreadable(Problem("file_too_large", cause, Message("Split it.")))
        if time.monotonic() > self._deadline:
            cause = Message(
                "The download takes more than %(count)s seconds.", count=limits.FEED_SECONDS
            )
            raise Unreadable(Problem("feed_unreachable", cause))
        return super().write(content)


def _unreachable(access: Access, reason: str, remedy: str = "") -> Unreadable:
    # A server may quote what it was sent.
    for secret in (access.password, access.token, access.header.partition(":")[2].strip()):
        reason = reason.replace(secret, "***") if secret and secret in reason else reason
    cause = Message(
        "The feed at %(url)s cannot be fetched: %(reason)s.",
        url=access.shown_url,
        reason=reason.rstrip(".") if reason.endswith(".") else reason,
    )
    return Unreadable(Problem("feed_unreachable", cause, remedy))
