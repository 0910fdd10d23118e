"""File names as other systems write them: their order, and those that are not UTF-8."""

import posixpath
import re

_NUMBER = re.compile(r"([0-9]+)")
_WINDOWS_1252 = "".join(bytes([n]).decode("cp1252", "ignore") or chr(n) for n in range(256))
"""With its five gaps filled, so that any name can be read and written back."""
_WINDOWS_BYTES = {character: byte for byte, character in enumerate(_WINDOWS_1252)}


def natural_key(name: str) -> tuple[list[str | int], str]:
    """Sort numbers by value: 9 before 10, and `a.json` before `a.2.json`."""
    parts = _NUMBER.split(posixpath.splitext(name)[0].lower())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], name


def name_pattern(name: str) -> str:
    """Return what `delivery-9.json` and `delivery-10.json` have in common."""
    return _NUMBER.sub("0", name.lower())


def readable_name(listed: str) -> str:
    """Read a name that is not UTF-8, and so was listed with surrogates, as Windows-1252."""
    try:
        listed.encode()
    except UnicodeEncodeError:
        raw = listed.encode(errors="surrogateescape")
        return "".join(_WINDOWS_1252[byte] for byte in raw)
    return listed


def windows_name(name: str) -> str | None:
    """Return the listed name that `readable_name` would turn into this one, if there is one."""
    if name.isascii() or not _WINDOWS_BYTES.keys() >= set(name):
        return None
    listed = bytes(_WINDOWS_BYTES[character] for character in name).decode(errors="surrogateescape")
    return listed if readable_name(listed) == name else None
