"""JSON for our records, in which a decimal stays a decimal and text stays text."""

from decimal import Decimal
from functools import cache
from typing import Any, TypeVar, cast

from msgspec.json import Decoder, Encoder

from skuway.product.message import english, to_stored

Record = TypeVar("Record")

_encoder = Encoder(decimal_format="number", enc_hook=english)
_storing_encoder = Encoder(decimal_format="number", enc_hook=to_stored)


def to_json(record: object) -> bytes:
    """Messages are written in English."""
    return _encoder.encode(record)


def to_stored_json(record: object) -> str:
    """For our own database: the messages of a Problem keep their templates."""
    return _storing_encoder.encode(record).decode()


def from_json(text: bytes | str, kind: type[Record]) -> Record:
    return cast(Record, _decoder(cast(Any, kind)).decode(text))


@cache
def _decoder(kind: Any) -> Decoder[Any]:
    return Decoder(kind, float_hook=Decimal)
