"""JSON for our records, in which a decimal stays a decimal and text stays text."""

from decimal import Decimal
from functools import cache
from typing import Any, TypeVar, cast

from msgspec.json import Decoder, Encoder

Record = TypeVar("Record")

_encoder = Encoder(decimal_format="number")


def to_json(record: object) -> bytes:
    return _encoder.encode(record)


def from_json(text: bytes | str, kind: type[Record]) -> Record:
    return cast(Record, _decoder(cast(Any, kind)).decode(text))


@cache
def _decoder(kind: Any) -> Decoder[Any]:
    return Decoder(kind, float_hook=Decimal)
