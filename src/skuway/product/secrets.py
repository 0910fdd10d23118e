"""Keeping the passwords and tokens in URLs out of receipts, logs, pages and errors."""

import re

_SCHEME = r"://|\b(?:s?ftps?|https?|smtps?|mysql|postgres(?:ql)?):?[/\\]+"
_PORT_AND_IMAGE = r"\d+/\S*@\dx\."
_PASSWORD = re.compile(rf"((?:{_SCHEME})[^\s:/]*):(?!{_PORT_AND_IMAGE})\S*@")
_PASSWORD_PARAMETER = re.compile(r"([?&]\w*password=)[^\s&\"]+", re.IGNORECASE)
_TOKEN_AS_USER = re.compile(r"(https?://)[^\s:/@]+@", re.IGNORECASE)
_QUERY = re.compile(r"""(://[^\s?"]*\?|(?<=\w)\?(?=[\w.%\[\]-]+=))[^\s"]*[^\s".,:;)']""")
_MISTYPED_URL = re.compile(r"\s*([a-z][a-z0-9+]+:|s?ftps?;?//|[^:]*:[^/]*@)", re.IGNORECASE)


def without_passwords(text: str) -> str:
    """Mask the password of every URL in a text, and leave the URL's options readable."""
    return _PASSWORD_PARAMETER.sub(r"\1***", _PASSWORD.sub(r"\1:***@", text))


def without_secrets(text: str) -> str:
    """Mask the query of every URL too, since a token may go by any name."""
    if "@" in text:
        text = _TOKEN_AS_USER.sub(r"\1***@", without_passwords(text))
    return _QUERY.sub(r"\1***", text) if "?" in text else text


def is_mistyped_url(location: str) -> bool:
    """Tell `ftp:/user:password@host` from a folder, whose name would be printed."""
    return "://" not in location and bool(_MISTYPED_URL.match(location))
