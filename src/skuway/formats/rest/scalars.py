"""Single values, as loosely as Magento reads them: `"5"` is 5 and `"true"` is true."""

from decimal import Decimal
from typing import Any

from skuway.formats.numbers import without_zero_fraction
from skuway.product import values
from skuway.product.message import Message


def text(field: str, value: Any) -> str | None:
    return None if value is None or value == "" else values.text(field, value, longest=2**16)


def needed_text(field: str, value: Any) -> str:
    return values.text(field, needed(field, value), longest=2**16)


def number(field: str, value: Any) -> Decimal | None:
    return None if value is None or value == "" else values.number(field, value, signed=True)


def whole_number(field: str, value: Any) -> int | None:
    return None if value is None or value == "" else values.whole_number(field, value)


def identifier(field: str, value: Any) -> int:
    return values.whole_number(field, needed(field, value))


def flag(field: str, value: Any) -> bool:
    return value not in (None, "") and bool(values.yes_or_no(field, as_whole(value)))


def as_whole(value: Any) -> Any:
    """`1.0` is `1`, as a flag or an option's id."""
    return without_zero_fraction(str(value)) if isinstance(value, Decimal) else value


def needed(field: str, value: Any) -> Any:
    if value is None or value == "":
        raise values.refusal(
            "missing_value", field, Message("It is required, and is missing or empty.")
        )
    return value
