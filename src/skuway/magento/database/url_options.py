"""The options at the end of a shop database's URL. A mistyped one could turn TLS off."""

import re
from dataclasses import dataclass
from urllib.parse import parse_qsl

from skuway.product.message import Message
from skuway.product.problem import Problem, ProblemError

_OF_A_SERVER = ("table_prefix", "unix_socket", "ssl_ca", "ssl_check_hostname")
_OF_A_SANDBOX = ("table_prefix",)


class BadUrlOption(ProblemError):
    def __init__(self, cause: str, remedy: str = "") -> None:
        super().__init__(Problem("bad_shop_address", cause, remedy))


@dataclass(frozen=True)
class UrlOptions:
    table_prefix: str | None = None
    unix_socket: str | None = None
    ssl_ca: str | None = None
    ssl_check_hostname: bool = True


def url_options(url: str) -> UrlOptions:
    """No error shows a value, which may be a password."""
    known = _OF_A_SANDBOX if url.startswith("sqlite:///") else _OF_A_SERVER
    given: dict[str, str] = {}
    for name, value in parse_qsl(url.partition("?")[2], keep_blank_values=True):
        if name not in known:
            shown = re.split(r"[^\w-]", name)[0][:40]
            raise BadUrlOption(
                Message('The shop\'s address has the unknown option "%(shown)s".', shown=shown),
                Message("It may have: %(known)s.", known=", ".join(known)),
            )
        if name in given:
            raise BadUrlOption(
                Message("The shop's address has the option %(name)s twice.", name=name)
            )
        if re.search(r"[?;]\w+=", value):
            raise BadUrlOption(Message("The options of the shop's address must be joined by &."))
        if not value and name != "table_prefix":
            raise BadUrlOption(
                Message("The option %(name)s of the shop's address has no value.", name=name)
            )
        given[name] = value

    checks_hostname = given.get("ssl_check_hostname", "true").lower()
    if checks_hostname not in ("true", "false"):
        raise BadUrlOption(Message("The option ssl_check_hostname is either true or false."))
    if "ssl_check_hostname" in given and "ssl_ca" not in given:
        raise BadUrlOption(
            Message("The option ssl_check_hostname needs ssl_ca, which turns TLS on.")
        )

    return UrlOptions(
        given.get("table_prefix"),
        given.get("unix_socket"),
        given.get("ssl_ca"),
        checks_hostname == "true",
    )
