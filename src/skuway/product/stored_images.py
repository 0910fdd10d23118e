"""How the hub names an image or a file that it holds, in its documents and in the JSONL."""

import re

from skuway.product.change import ProductChange

FILE_FOLDER = "/file/"
"""Starts the value of a file attribute: the file's path under the shop's `catalog/product`."""

_NAME = r"([0-9a-f]{64})/[\w.-]+\.(jpg|png|gif|webp|pdf|docx|xlsx|pptx|odt|ods|odp)"
_SOURCE = re.compile(f"stored:{_NAME}", re.ASCII)
_FILE_VALUE = re.compile(FILE_FOLDER + _NAME, re.ASCII)
_IN_JSON = re.compile(f'(?:stored:|"{FILE_FOLDER})({_NAME})', re.ASCII)

MARK_LENGTH = 16
_MARKED_NAME = re.compile(rf"-([0-9a-f]{{{MARK_LENGTH}}})(_\d+)*\.\w+$")
"""Magento's API numbers a name that is taken."""


def stored_source(digest: str, file_name: str) -> str:
    return f"stored:{digest}/{file_name}"


def stored_digest(source: str) -> str | None:
    """Return the SHA-256 of the content, or None for a URL or a path in the shop's media."""
    match = _SOURCE.fullmatch(source)
    return match[1] if match else None


def exchange_name(source: str) -> str | None:
    """Return the name under which the image travels through the exchange."""
    match = _SOURCE.fullmatch(source)
    return f"{match[1][:2]}/{match[1]}.{match[2]}" if match else None


def stored_sources(document: bytes) -> list[str]:
    """Find the stored images and files that a product's JSON names, without decoding it."""
    if b"stored:" not in document and FILE_FOLDER.encode() not in document:
        return []
    return [f"stored:{match[1]}" for match in _IN_JSON.finditer(document.decode())]


def file_value(digest: str, file_name: str) -> str:
    return f"{FILE_FOLDER}{digest}/{file_name}"


def file_sources(change: ProductChange) -> dict[str, str]:
    """Return the stored file of each value that names one, by that value."""
    return {
        value: f"stored:{value.removeprefix(FILE_FOLDER)}"
        for values in change.values.values()
        for value in values.values()
        if type(value) is str and value.startswith(FILE_FOLDER) and _FILE_VALUE.fullmatch(value)
    }


def mark_in_name(file: str) -> str | None:
    """Return the start of the SHA-256 of a file that we named in the shop's media."""
    found = _MARKED_NAME.search(file)
    return found[1] if found else None


def image_identity(source: str) -> str:
    """Return the same text for a stored image and for its copy in the shop's media."""
    return (stored_digest(source) or "")[:MARK_LENGTH] or mark_in_name(source) or source
