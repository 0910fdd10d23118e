"""How the hub names an image that it holds, in its documents and in the JSONL."""

import re

_SOURCE = re.compile(r"stored:([0-9a-f]{64})/[\w.-]+\.(jpg|png|gif|webp)", re.ASCII)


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
    """Find the stored images that a product's JSON names, without decoding it."""
    if b"stored:" not in document:
        return []
    return [match[0] for match in _SOURCE.finditer(document.decode())]
