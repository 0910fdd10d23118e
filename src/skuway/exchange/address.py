"""The URL of a file server."""

from dataclasses import dataclass, field
from typing import Self
from urllib.parse import parse_qsl, unquote, urlsplit

from skuway.exchange.tree import ExchangeUnavailable
from skuway.product.message import Message

TIMEOUT_SECONDS = 30
_PORTS = {"ftp": 21, "ftps": 21, "sftp": 22}
_OPTIONS = {"ftp": {"encoding"}, "ftps": {"encoding", "cafile"}, "sftp": {"key", "known_hosts"}}
_FORM = Message(
    "Write the server as ftp://, ftps:// or sftp://user:password@host:port/folder, with any @ / ?"
    " # in the password percent-encoded."
)


@dataclass(frozen=True)
class Address:
    scheme: str
    host: str
    port: int
    user: str
    password: str = field(repr=False)
    path: str
    options: dict[str, str]
    checked_ip: str | None = None
    """For another party's server: dial this, and offer none of our own account's SSH keys."""
    private_key: str = field(default="", repr=False)
    """The text of an SSH key."""
    host_key: str = ""
    """The SHA-256 fingerprint of an SSH server that is in no known_hosts file."""

    @classmethod
    def parse(cls, url: str) -> Self:
        # No message quotes the URL: in a malformed one, any part may be the password.
        try:
            parts = urlsplit(url)
            port = parts.port or _PORTS[parts.scheme]
        except (ValueError, KeyError):
            raise ExchangeUnavailable(_FORM) from None
        if parts.scheme not in _PORTS or not parts.hostname or parts.fragment or "@" in parts.path:
            raise ExchangeUnavailable(_FORM)

        options = dict(parse_qsl(parts.query, keep_blank_values=True))
        if options.keys() - _OPTIONS[parts.scheme]:
            known = " and ".join(sorted(_OPTIONS[parts.scheme]))
            raise ExchangeUnavailable(
                Message(
                    "An %(scheme)s:// URL takes no option but %(known)s.",
                    scheme=parts.scheme,
                    known=known,
                )
            )

        user, password = unquote(parts.username or ""), unquote(parts.password or "")
        return cls(parts.scheme, parts.hostname, port, user, password, unquote(parts.path), options)

    def __str__(self) -> str:
        user = f"{self.user}@" if self.user else ""
        return f"{self.scheme}://{user}{self.host}:{self.port}{self.path}"
