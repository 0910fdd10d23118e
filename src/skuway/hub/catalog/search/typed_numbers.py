"""A number that a person typed, read by the same rules as a file's."""

from decimal import Decimal

from skuway.formats.numbers import Numbers
from skuway.formats.options import DecimalMark
from skuway.product.change import Value
from skuway.product.message import Message
from skuway.product.problem import Refused
from skuway.product.values import number, refusal, shown

_NUMBERS = Numbers(usual=DecimalMark.DOT)


def typed_number(field: str, value: Value, currency: str | None = None) -> Decimal:
    """A sign or code beside the number must stand for `currency`. Raises Refused."""
    if not isinstance(value, str):
        return number(field, value, signed=True)
    try:
        return number(field, _NUMBERS.read(value.strip(), currency), signed=True)
    except Refused as refused:
        problem = refused.problem

    if problem.code == "ambiguous_number":
        cause = Message("%(text)s has two meanings.", text=shown(value))
        raise refusal(problem.code, field, cause, Message("Write it like 1234.50."))
    raise refusal(problem.code, field, problem.cause, problem.remedy)


def typed_percentage(field: str, value: Value) -> Decimal:
    return typed_number(field, value.strip().removesuffix("%") if isinstance(value, str) else value)
