"""What every table of ours is built from."""

from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from sqlalchemy import (
    BigInteger,
    DateTime,
    Dialect,
    Integer,
    MetaData,
    Text,
    TypeDecorator,
    bindparam,
)

from skuway.product.message import edited, from_stored, to_stored

metadata = MetaData()

RowId = BigInteger().with_variant(Integer(), "sqlite")
"""A 64-bit id. SQLite numbers rows by itself only for a column declared INTEGER."""


def now() -> datetime:
    return datetime.now(UTC)


def storable(text: str) -> str:
    """PostgreSQL takes no NUL, and neither database the bytes of a file name that is not UTF-8."""
    if type(text) is str and text.isascii() and "\0" not in text:
        return text
    return edited(text, lambda one: one.replace("\0", "").encode(errors="replace").decode())


class UtcTime(TypeDecorator[datetime]):
    """A moment. It is stored in UTC and comes back with its zone, on both databases."""

    impl = DateTime
    cache_ok = True

    def bind_processor(self, dialect: Dialect) -> Any:
        # The rows of a batch share their moments, and spelling one for SQLite is slow.
        convert = super().bind_processor(dialect)
        return convert and lru_cache(maxsize=16)(convert)

    def result_processor(self, dialect: Dialect, coltype: Any) -> Any:
        convert = super().result_processor(dialect, coltype)
        return convert and lru_cache(maxsize=16)(convert)

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


NOW = bindparam("current_moment", callable_=now, type_=UtcTime)
"""For a statement that is built once: the moment at which it is executed."""


class StoredMessage(TypeDecorator[str]):
    """A text for people. A Message comes back as one, so that it can be translated."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return None if value is None else to_stored(value)

    def process_result_value(self, value: str | None, dialect: Dialect) -> str | None:
        return value and from_stored(value)
