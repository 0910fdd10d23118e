"""Lengths, weights and volumes in another unit."""

import re
from decimal import Decimal

from skuway.product.message import Message
from skuway.product.values import refusal, shown

_SIZES = {
    "length": {"mm": "1", "cm": "10", "dm": "100", "m": "1000", "in": "25.4", "ft": "304.8"},
    "weight": {
        "mg": "0.001",
        "g": "1",
        "kg": "1000",
        "t": "1000000",
        "oz": "28.349523125",
        "lb": "453.59237",
    },
    "volume": {"ml": "1", "cl": "10", "dl": "100", "l": "1000", "m3": "1000000"},
}
_UNITS = {
    unit: (kind, Decimal(size)) for kind, sizes in _SIZES.items() for unit, size in sizes.items()
}
_OTHER_NAMES = {"lbs": "lb", "lbm": "lb", "kgs": "kg", "gr": "g", "inch": "in", "m³": "m3"}
_WITH_UNIT = re.compile(r"(.*[0-9])\s*([a-zA-Z]{1,4}[3³]?)\.?")


def split_unit(text: str) -> tuple[str, str | None]:
    """Return a number's text without its unit, and the unit."""
    match = _WITH_UNIT.fullmatch(text.strip()[:100])
    return (match[1], match[2]) if match and _plain(match[2]) in _UNITS else (text, None)


def convert(amount: Decimal, source: str, target: str) -> Decimal:
    (kind, size), (target_kind, target_size) = _unit(source), _unit(target)
    if kind != target_kind:
        cause = Message(
            "%(source)s cannot be converted to %(target)s.",
            source=shown(source),
            target=shown(target),
        )
        raise refusal("bad_unit", None, cause)
    return amount * size / target_size


def _unit(name: str) -> tuple[str, Decimal]:
    if _plain(name) not in _UNITS:
        cause = Message("%(unit)s is not a known unit.", unit=shown(name))
        raise refusal("bad_unit", None, cause, Message("Use %(names)s.", names=", ".join(_UNITS)))
    return _UNITS[_plain(name)]


def _plain(name: str) -> str:
    name = name.strip().lower()
    return _OTHER_NAMES.get(name, name)
