"""Which new prices look like mistakes. No I/O."""

from decimal import Decimal
from typing import Any

from skuway.product.fields import Fields, split_field
from skuway.product.message import Message
from skuway.product.problem import Problem
from skuway.runtime.settings.guards import Guard

PRICES = ("price", "special_price")

PRICE_CUT = "guard_price_cut"
PRICE_RISE = "guard_price_rise"
ZERO_PRICE = "guard_zero_price"

_HELD = Message("It is held until someone approves or rejects it.")


def reason_to_hold(guard: Guard, field: str, new: Any, product: Fields) -> Problem | None:
    """Judge one field's new value. A limit on whole files takes the place of its twin here."""
    code, _ = split_field(field)
    if code not in PRICES or new is None:
        return None

    if new == 0:
        if guard.zero_prices is None and guard.hold_zero_prices:
            return Problem(
                ZERO_PRICE, Message("The price would be zero."), _HELD, field, warning=True
            )
        return None

    old = price_in_force(field, product)
    if not old:
        return None
    if guard.max_price_cut_percent is None and is_cut(old, new, guard.hold_price_cut_percent):
        cause = Message("The price would fall from %(old)s to %(new)s.", old=old, new=new)
        return Problem(PRICE_CUT, cause, _HELD, field, warning=True)
    if new > old * Decimal(str(guard.hold_price_rise_factor)):
        cause = Message("The price would rise from %(old)s to %(new)s.", old=old, new=new)
        return Problem(PRICE_RISE, cause, _HELD, field, warning=True)
    return None


def price_in_force(field: str, product: Fields) -> Any:
    """A first special price, or a store view's first price, takes the place of another."""
    code, store = split_field(field)
    candidates = (field, code, f"price@{store}", "price")
    return next((product[name] for name in candidates if product.get(name) is not None), None)


def is_cut(old: Any, new: Any, percent: float) -> bool:
    return bool(100 * (old - new) > Decimal(str(percent)) * old)
