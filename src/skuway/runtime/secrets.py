"""Keeping passwords out of logs, pages and errors."""

import re

_PASSWORD_IN_URL = re.compile(r"(://[^\s:/]*):\S*@")


def without_passwords(text: str) -> str:
    """Mask the password of every URL in a text."""
    return _PASSWORD_IN_URL.sub(r"\1:***@", text)
