"""Numbers in the sizes of the columns that are not attribute values."""

from decimal import ROUND_HALF_UP, Decimal

from skuway.product.change import Value
from skuway.product.message import Message
from skuway.product.values import number, refusal, whole_number

_LARGEST_QUANTITY = Decimal(10**8) - 1
_QUANTITY_STEP = Decimal("0.0001")


def quantity(field: str, value: Value, signed: bool = False) -> Decimal:
    """Return a number that fits a column of four decimal places."""
    amount = number(field, value, signed)
    if abs(amount) > _LARGEST_QUANTITY:
        raise refusal(
            "too_large", field, Message("%(amount)s is too large for the shop.", amount=amount)
        )
    return amount.quantize(_QUANTITY_STEP, ROUND_HALF_UP).normalize() + 0


def optional_count(field: str, value: int | None, signed: bool = False) -> int | None:
    return None if value is None else whole_number(field, value, signed)
