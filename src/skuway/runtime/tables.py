"""What every table of ours is built from."""

from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from sqlalchemy import BigInteger, DateTime, Dialect, Integer, MetaData, TypeDecorator

metadata = MetaData()

RowId = BigInteger().with_variant(Integer(), "sqlite")
"""A 64-bit id. SQLite numbers rows by itself only for a column declared INTEGER."""


def now() -> datetime:
    return datetime.now(UTC)


def storable(text: str) -> str:
    """PostgreSQL takes no NUL, and neither database the bytes of a file name that is not UTF-8."""
    return text.replace("\0", "").encode(errors="replace").decode()


class UtcTime(TypeDecorator[datetime]):
    """A moment. It is stored in UTC and comes back with its zone, on both databases."""

    impl = DateTime
    cache_ok = True

    def bind_processor(self, dialect: Dialect) -> Any:
        # The rows of a batch share their moments, and spelling one for SQLite is slow.
        convert = super().bind_processor(dialect)
        return convert and lru_cache(maxsize=16)(convert)

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)
