"""How a formula takes a cell as a number, a text or a condition."""

from decimal import Decimal
from typing import TypeAlias

from skuway.formats.availability import says_in_stock
from skuway.formats.numbers import NumberCell, Numbers
from skuway.product import limits
from skuway.product.message import Message
from skuway.product.problem import Refused
from skuway.product.structure import name_key
from skuway.product.values import refusal, shown

Value: TypeAlias = str | Decimal | bool


class Blank(Exception):
    """Arithmetic met an empty cell. The formula then gives nothing, where 0 would be a price."""


class Values:
    def __init__(self, numbers: Numbers) -> None:
        self.numbers = numbers

    def number(self, value: Value) -> Decimal:
        if isinstance(value, Decimal):
            return value
        if isinstance(value, bool):
            return Decimal(value)
        if not (text := value.strip()):
            raise Blank
        if text.endswith("%"):
            return self.numbers.read(text[:-1]) / 100
        return self.numbers.read(value)

    def number_or_zero(self, value: Value) -> Decimal:
        return Decimal(0) if is_blank(value) else self.number(value)

    def is_number(self, value: Value) -> bool:
        try:
            self.number(value)
        except Blank:
            return False
        except Refused as refused:
            return refused.problem.code != "not_a_number"
        return True

    def truth(self, value: Value) -> bool:
        if isinstance(value, str) and (word := says_in_stock(value)) is not None:
            return word
        if is_blank(value) or self.is_number(value):
            return bool(self.number_or_zero(value))
        cause = Message("%(value)s is neither yes nor no.", value=shown(value))
        raise refusal("not_a_condition", None, cause, Message('Compare it, as in [Type] = "A".'))

    def equal(self, left: Value, right: Value) -> bool:
        """Texts are compared without letter case. Beside a number, a text is read as one."""
        if isinstance(left, bool) or isinstance(right, bool):
            return self.truth(left) == self.truth(right)
        if isinstance(left, str) and isinstance(right, str):
            return name_key(left) == name_key(right)
        if all(is_blank(one) or self.is_number(one) for one in (left, right)):
            return self.number_or_zero(left) == self.number_or_zero(right)
        return False


def is_blank(value: Value) -> bool:
    return isinstance(value, str) and not value.strip()


def as_text(value: Value) -> str:
    if isinstance(value, str):
        return value
    return NumberCell(f"{Decimal(value).normalize() + 0:f}")


def check_length(length: int) -> None:
    if length > limits.CELL_CHARACTERS:
        cause = Message(
            "A cell is longer than %(cell_characters)s characters.",
            cell_characters=f"{limits.CELL_CHARACTERS:,}",
        )
        raise refusal("cell_too_long", None, cause)
