"""A feed's address and credentials."""

import re
from typing import Self
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from msgspec import Struct

from skuway.exchange import ExchangeUnavailable
from skuway.exchange.address import Address
from skuway.product.message import Message
from skuway.product.problem import Refused
from skuway.product.values import refusal

_SCHEMES = ("http", "https", "ftp", "ftps", "sftp")
_HEADER = re.compile(r"[A-Za-z0-9-]+: *[ -~]+")
_FINGERPRINT = re.compile(r"SHA256:[A-Za-z0-9+/]{43}")


class Access(Struct, omit_defaults=True):
    url: str
    """Without the login. Its query may hold a token."""
    user: str = ""
    password: str = ""
    """Or the passphrase of `key`."""
    token: str = ""
    header: str = ""
    """`Name: value`, for a server that takes its key in a header of its own."""
    key: str = ""
    """The text of a private SSH key."""
    host_key: str = ""

    @classmethod
    def of_url(cls, url: str) -> Self:
        # No message quotes the URL: in a malformed one, any part may be the password.
        try:
            parts = urlsplit(url)
            is_sound = parts.scheme in _SCHEMES and parts.hostname and parts.port != 0
        except ValueError:
            raise _bad_url() from None
        if not is_sound or not url.isprintable() or ("@" in parts.fragment):
            raise _bad_url()

        bare = parts._replace(netloc=parts.netloc.rpartition("@")[2], fragment="").geturl()
        return cls(bare, unquote(parts.username or ""), unquote(parts.password or ""))

    @property
    def is_http(self) -> bool:
        return self.url.startswith("http")

    @property
    def shown_url(self) -> str:
        parts = urlsplit(self.url)
        # A name without a password may be a token.
        user = "***" if self.is_http and not self.password else quote(self.user, "")
        netloc = f"{user}@{parts.netloc}" if self.user else parts.netloc
        return parts._replace(netloc=netloc, query=parts.query and "***").geturl()

    @property
    def names_local_files(self) -> bool:
        """As `?key=` and `?known_hosts=` do. Only someone at the command line may."""
        options = dict(parse_qsl(urlsplit(self.url).query))
        return not self.is_http and bool(options.keys() - {"encoding"})

    def __repr__(self) -> str:
        return f"Access({self.shown_url})"


class Validators(Struct, omit_defaults=True):
    """What tells that a file is the one that was fetched before."""

    etag: str = ""
    """On a file server, the file's name, size and time."""
    last_modified: str = ""


def check_access(access: Access) -> None:
    if not access.is_http:
        try:
            Address.parse(access.url)
        except ExchangeUnavailable as error:
            raise refusal("bad_url", "url", str(error)) from None
    if not f"{access.user}{access.password}".isprintable():
        raise refusal("bad_login", "password", Message("A login cannot hold a line break."))
    if not (access.token.isascii() and access.token.isprintable()):
        raise refusal("bad_login", "token", Message("A token is one line of ASCII."))
    if access.header and not _HEADER.fullmatch(access.header):
        raise refusal("bad_login", "header", Message('Write the header as "Name: value".'))
    if access.host_key and not _FINGERPRINT.fullmatch(access.host_key):
        cause = Message("Give the host key as its fingerprint, which starts with SHA256.")
        raise refusal("bad_login", "host_key", cause)
    if access.key:
        from skuway.exchange.sftp import read_key

        if read_key(access.key, access.password) is None:
            cause = Message("This is no private SSH key, or the password is not its passphrase.")
            raise refusal("bad_login", "key", cause)


def _bad_url() -> Refused:
    cause = Message("A feed's URL starts with http://, https://, ftp://, ftps:// or sftp://.")
    return refusal("bad_url", "url", cause, Message("Percent-encode any @ / ? # in its password."))
