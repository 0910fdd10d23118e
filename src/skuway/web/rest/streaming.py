"""Replies whose one long list is sent as it is made."""

from collections.abc import Iterable, Iterator

from fastapi.responses import StreamingResponse

from skuway.product.encoding import to_json

CHUNK_BYTES = 256 * 1024


def with_streamed_list(
    record: object, field: str, members: Iterable[object], status: int = 200
) -> StreamingResponse:
    """Send a record with `members` in place of its empty list `field`."""
    opening = f'"{field}":['.encode()
    before, _, after = to_json(record).partition(opening)
    chunks = _chunks(before + opening, members, after)
    return StreamingResponse(chunks, status, media_type="application/json")


def _chunks(start: bytes, members: Iterable[object], end: bytes) -> Iterator[bytes]:
    chunk, separator = bytearray(start), b""
    for member in members:
        chunk += separator + to_json(member)
        separator = b","
        if len(chunk) > CHUNK_BYTES:
            yield bytes(chunk)
            chunk.clear()
    yield bytes(chunk + end)
