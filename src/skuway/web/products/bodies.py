"""What the products' routes take."""

from decimal import Decimal
from typing import TYPE_CHECKING, Annotated

from pydantic import AfterValidator, Field

from skuway.product import limits
from skuway.product.change import Value
from skuway.web.parameters import LARGEST_NUMBER

Text = Annotated[str, Field(pattern=r"^[^\x00]*$", max_length=limits.CELL_CHARACTERS)]
Name = Annotated[str, Field(pattern=r"^[^\x00]*$", max_length=1000)]
Number = Annotated[int, Field(ge=0, le=LARGEST_NUMBER)]


def _exact(value: object) -> object:
    """JSON's 19.99 is meant as written, and its true as Magento's 1."""
    if isinstance(value, bool):
        return int(value)
    return Decimal(repr(value)) if isinstance(value, float) else value


if TYPE_CHECKING:
    AnyValue = Value
else:
    _Finite = Annotated[float, Field(allow_inf_nan=False)]
    _AsSent = Text | bool | int | _Finite | list[int | Name] | None
    AnyValue = Annotated[_AsSent, AfterValidator(_exact)]

Values = Annotated[
    dict[Name, AnyValue],
    Field(
        description="By attribute code. An option is its id or its label, a date is ISO text,"
        " and null clears: in a store view, that goes back to the default value.",
        examples=[{"price": 1299.5, "color": "Red"}],
    ),
]
