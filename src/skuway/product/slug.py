"""URL keys, spelled as Magento spells them."""

import re
import unicodedata

_SYMBOLS = str.maketrans({"@": "at", "©": "c", "®": "r", "™": "tm", "ß": "ss"})
_SEPARATORS = re.compile(r"[^a-z0-9]+")


def slug(text: str) -> str:
    """Return lower-case ASCII words joined by hyphens. Symbols alone give empty text."""
    return _SEPARATORS.sub("-", _in_ascii(text).lower()).strip("-")


def _in_ascii(text: str) -> str:
    text = text.replace("&amp;", "and")
    if text.isascii():
        return text.replace("@", "at")

    from anyascii import anyascii

    letters = unicodedata.normalize("NFC", text).translate(_SYMBOLS)
    return "".join(anyascii(one) if one.isalnum() else one for one in letters)
