"""JSON for our records, in which a decimal stays a decimal and text stays text."""

from decimal import Decimal
from functools import cache
from typing import Any, TypeVar, cast

from msgspec.json import Decoder, Encoder

from skuway.product.message import Message

Record = TypeVar("Record")


def _as_plain_text(value: object) -> str:
    if isinstance(value, Message):
        return str(value)
    raise NotImplementedError(f"{type(value).__name__} has no JSON form.")


_encoder = Encoder(decimal_format="number", enc_hook=_as_plain_text)


def to_json(record: object) -> bytes:
    return _encoder.encode(record)


def from_json(text: bytes | str, kind: type[Record]) -> Record:
    return cast(Record, _decoder(cast(Any, kind)).decode(text))


@cache
def _decoder(kind: Any) -> Decoder[Any]:
    return Decoder(kind, float_hook=Decimal)
