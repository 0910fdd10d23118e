"""The items of a JSON array, one at a time, so that memory does not grow with the input."""

import codecs
from collections.abc import Iterator
from decimal import DecimalException
from typing import Any, Protocol, TypeAlias

import ijson

from skuway.formats.files import codec, wrong_encoding
from skuway.formats.json_shape import Shape
from skuway.product import limits
from skuway.product.message import Message
from skuway.product.problem import Origin, Problem, Unreadable

_CHUNK_BYTES = 64 * 1024

Event: TypeAlias = tuple[str, str, Any]


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


def read_items(
    stream: Readable,
    name: str,
    *,
    max_items: int | None = None,
    encoding: str = "utf-8",
    lone_object: bool = False,
    within: str | None = None,
    others: dict[str, Any] | None = None,
) -> Iterator[Any]:
    """Yield each item, with fractions as `Decimal`. With `lone_object`, an object is one item.

    With `within`, the input is an object and the array is its member of that name. `others` is
    filled with all its members as they pass; arrays and objects among them are left empty.

    A fault raises `Unreadable` when it is reached, so make one whole pass before writing.
    """
    count = 0
    feed = _Feed(stream, name, encoding)
    try:
        prefix = _prefix(feed.first_byte(), name, lone_object, within)
        feed.shape.item_depth = 2 if within else 1 if prefix else 0
        source = feed if others is None else _noting_members(ijson.parse(feed), others)
        for item in ijson.items(source, prefix):
            count += 1
            if max_items is not None and count > max_items:
                cause = Message(
                    "There are more than %(max_items)s items.", max_items=f"{max_items:,}"
                )
                raise Unreadable(
                    Problem("too_many_items", cause, Message("Split them."), origin=Origin(name))
                )
            feed.bytes_in_item = 0
            yield item
    except (ijson.JSONError, DecimalException, ValueError) as error:
        raise _failure(feed, error, Origin(name, count + 1, "item")) from error


def read_events(stream: Readable, name: str, encoding: str) -> Iterator[tuple[str, Any]]:
    """Yield ijson's events for one value, or for one on each line. The caller limits a record."""
    feed = _Feed(stream, name, encoding)
    feed.shape.item_depth = limits.JSON_DEPTH
    try:
        for event in ijson.basic_parse(feed, multiple_values=True):
            feed.bytes_in_item = 0
            yield event
    except (ijson.JSONError, DecimalException, ValueError) as error:
        raise _failure(feed, error, Origin(name)) from error


def _failure(feed: "_Feed", error: Exception, origin: Origin) -> Unreadable:
    if not feed.ended_early:
        return _not_json(error, origin)
    cause, remedy = Message("The JSON is cut short."), Message("Send all of it again.")
    return Unreadable(Problem("cut_short", cause, remedy, origin=origin))


def _prefix(first_byte: bytes, name: str, lone_object: bool, within: str | None) -> str:
    if not first_byte:
        raise Unreadable(
            Problem("empty_file", Message("There is nothing in it."), origin=Origin(name))
        )
    if first_byte == b"{" and (within or lone_object):
        return f"{within}.item" if within else ""
    if first_byte == b"[" and not within:
        return "item"
    expected = Message('object with "%(within)s"', within=within) if within else "array"
    raise Unreadable(
        Problem(
            "bad_json",
            Message("This is not a JSON %(expected)s.", expected=expected),
            origin=Origin(name),
        )
    )


def _noting_members(events: Iterator[Event], members: dict[str, Any]) -> Iterator[Event]:
    for event in events:
        yield event
        if not event[0] and event[1] == "map_key":
            _, kind, value = start = next(events)
            members[event[2]] = {"start_array": [], "start_map": {}}.get(kind, value)
            yield start


def _not_json(error: Exception, origin: Origin) -> Unreadable:
    said = error.args[0] if error.args else ""
    said = said.decode(errors="replace") if isinstance(said, bytes) else str(said)
    if not isinstance(error, ijson.JSONError):
        said = Message("a number or a character is out of range")
    reason = said.partition("\n")[0].rpartition("error: ")[2].rstrip(".")
    return Unreadable(
        Problem(
            "bad_json", Message("This is not valid JSON: %(reason)s.", reason=reason), origin=origin
        )
    )


class _Feed:
    """Hands UTF-8 to the parser, and stops it before it builds something past a limit."""

    def __init__(self, stream: Readable, name: str, encoding: str) -> None:
        self.bytes_in_item = 0
        self.shape = Shape(Origin(name))
        self.ended_early = False
        self._stream = stream
        self._name = name
        self._encoding = encoding
        self._decoder = codecs.getincrementaldecoder(codec(encoding, name))()
        self._ahead = b""

    def first_byte(self) -> bytes:
        while not self._ahead and (chunk := self.read(_CHUNK_BYTES)):
            self._ahead = chunk.lstrip()
        return self._ahead[:1]

    def read(self, size: int) -> bytes:
        if size == 0:
            return b""
        if self._ahead:
            chunk, self._ahead = self._ahead, b""
            return chunk

        room = limits.PRODUCT_BYTES - self.bytes_in_item
        if room <= 0:
            cause = Message(
                "An item is larger than %(megabytes)s MB.",
                megabytes=limits.PRODUCT_BYTES // limits.MEGABYTE,
            )
            raise Unreadable(Problem("item_too_large", cause, origin=Origin(self._name)))
        # The parser reads an unfinished string again with each chunk, so chunks grow with it.
        chunk = self._decoded(min(max(_CHUNK_BYTES, self.bytes_in_item), room))
        self.bytes_in_item += len(chunk)
        self.shape.follow(chunk)
        self.ended_early = not chunk and self.shape.depth > 0
        return chunk

    def _decoded(self, size: int) -> bytes:
        try:
            while raw := self._stream.read(size):
                if text := self._decoder.decode(raw):
                    return text.encode()
        except UnicodeError as error:
            raise wrong_encoding(self._name, self._encoding) from error
        return b""
