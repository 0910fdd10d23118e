"""JSON and JSON Lines, streamed into a builder."""

from collections.abc import Iterator
from decimal import Decimal
from typing import IO

from msgspec import Struct

from skuway.formats.documents.nodes import Builder
from skuway.formats.json_items import read_events
from skuway.formats.numbers import NumberCell

TOP = "$"
"""The name of a value at the top, or in an array at the top."""

_LARGEST_EXPONENT = 100


class _Open(Struct):
    name: str
    """Of the next value."""
    is_node: bool
    is_array: bool = False
    position: int = 0


def parse_json(
    stream: IO[bytes], name: str, builder: Builder, encoding: str = "utf-8"
) -> Iterator[None]:
    """Yield after each value. The members of an array inside an array are named 1, 2, 3."""
    stack = [_Open(TOP, is_node=False)]
    for event, value in read_events(stream, name, encoding):
        around = stack[-1]
        if event == "map_key":
            around.name = value
            continue
        if event in ("end_map", "end_array"):
            if stack.pop().is_node:
                builder.end()
                yield
            continue

        if around.is_array and around.is_node:
            around.position += 1
            around.name = str(around.position)
        if event == "start_array" and not around.is_array:
            stack.append(_Open(around.name, is_node=False, is_array=True))
            continue

        builder.start(around.name, {})
        if event in ("start_map", "start_array"):
            stack.append(_Open("", is_node=True, is_array=event == "start_array"))
        else:
            builder.data(value if event == "string" else _text(value))
            builder.end()
            yield


def _text(value: bool | int | Decimal | None) -> str:
    if value is None or isinstance(value, bool):
        return "" if value is None else str(int(value))
    if isinstance(value, Decimal) and abs(value.adjusted()) < _LARGEST_EXPONENT:
        return NumberCell(f"{value:f}")
    return NumberCell(value) if isinstance(value, int) else str(value)
