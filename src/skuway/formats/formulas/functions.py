"""The functions that a formula may call. `docs/reference/formulas.md` describes each."""

import re
from collections.abc import Callable
from decimal import ROUND_CEILING, ROUND_DOWN, ROUND_FLOOR, ROUND_HALF_UP, ROUND_UP, Decimal
from functools import partial
from itertools import chain, repeat
from typing import NamedTuple

from skuway.formats import units
from skuway.formats.availability import least_quantity, says_in_stock
from skuway.formats.currencies import split_currency
from skuway.formats.documents.flattening import ListCell, members_of
from skuway.formats.formulas.values import Blank, Value, Values, as_text, check_length, is_blank
from skuway.formats.numbers import NumberCell
from skuway.product.message import Message
from skuway.product.structure import name_key
from skuway.product.values import refusal, shown

_ZERO, _ONE = Decimal(0), Decimal(1)
_WORD = re.compile(r"[^\W\d_]+")


class Function(NamedTuple):
    call: Callable[..., Value]
    parameters: str
    """A letter for each: n a number, t a text, v any value. A capital may be left out."""
    repeats: bool = False
    """The last parameter can be given any number of times."""
    reads: bool = False
    """Its first argument is the file's Values."""

    def takes(self, count: int) -> bool:
        needed = sum(map(str.islower, self.parameters))
        return count >= needed and (self.repeats or count <= len(self.parameters))

    def bound(self, values: Values) -> Callable[..., Value]:
        call = partial(self.call, values) if self.reads else self.call
        by_letter: dict[str, Callable[[Value], Value]] = {"n": values.number, "t": as_text}
        readers = [by_letter.get(letter) for letter in self.parameters.lower()]

        def with_arguments_read(*arguments: Value) -> Value:
            pairs = zip(chain(readers, repeat(readers[-1])), arguments, strict=False)
            return call(*[read(argument) if read else argument for read, argument in pairs])

        return with_arguments_read if any(readers) else call


def _round(rounding: str, number: Decimal, places: Decimal = _ZERO) -> Decimal:
    return number.quantize(_ONE.scaleb(-int(places)), rounding)


def _to_multiple(rounding: str, number: Decimal, step: Decimal = _ONE) -> Decimal:
    return (number / step).quantize(_ONE, rounding) * step


def _ending(price: Decimal, ending: Decimal) -> Decimal:
    """Round up to the next price that ends so. 0 stays, so that the guard on prices sees it."""
    step = _ONE if ending < 1 else _ONE.scaleb(ending.adjusted() + 1)
    return _to_multiple(ROUND_CEILING, price - ending, step) + ending if price > 0 else price


def _band(values: Values, number: Decimal, *pairs: Value) -> Value:
    bounds = list(map(values.number, pairs[::2]))
    if reached := [bound for bound in bounds if bound <= number]:
        return pairs[2 * bounds.index(max(reached)) + 1]
    raise refusal("no_band", None, Message("%(number)s is below the first band.", number=number))


def _lookup(values: Values, value: Value, *pairs: Value) -> Value:
    for key, result in zip(pairs[::2], pairs[1::2], strict=False):
        if values.equal(value, key):
            return result
    if len(pairs) % 2:
        return pairs[-1]
    if is_blank(value):
        return ""
    cause = Message("%(value)s is not in the lookup.", value=shown(as_text(value)))
    raise refusal("not_in_lookup", None, cause, Message("Add it, or a last value for all others."))


def _number(values: Values, value: Value) -> Decimal:
    """Read a number whatever its currency or unit."""
    if isinstance(value, NumberCell):
        return Decimal(value)
    if isinstance(value, str):
        value = split_currency(units.split_unit(value)[0].strip())[0]
    return values.number(value)


def _convert(values: Values, value: Value, first: str, second: str | None = None) -> Decimal:
    """A unit in the cell wins over the one that the formula gives for it."""
    if is_blank(value):
        units.convert(_ONE, first, second or first)
        raise Blank
    text, unit = units.split_unit(value) if isinstance(value, str) else (value, None)
    if not (unit or second):
        cause = Message("%(value)s has no unit.", value=shown(as_text(value)))
        raise refusal("bad_unit", None, cause, Message('Give it, as in convert([L], "mm", "cm").'))
    return units.convert(values.number(text), unit or first, second or first)


def _quantity(values: Values, value: Value, if_in_stock: Decimal = _ONE) -> Decimal:
    if isinstance(value, str):
        if (word := says_in_stock(value)) is not None:
            return if_in_stock if word else _ZERO
        if (least := least_quantity(value)) is not None:
            return Decimal(least)
    return values.number(value)


def _join(separator: str, *texts: str) -> str:
    members = [member for text in texts for member in members_of(text)]
    check_length(sum(map(len, members)) + len(separator) * len(members))
    return separator.join(members)


def concat(*texts: str) -> str:
    check_length(sum(map(len, texts)))
    return "".join(texts)


def _substitute(text: str, old: str, new: str) -> str:
    check_length(len(text) + text.count(old) * (len(new) - len(old)))
    return text.replace(old, new) if old else text


def _members(text: str, separator: str) -> list[str]:
    pieces = [one.strip() for member in members_of(text) for one in member.split(separator or "\0")]
    return list(filter(None, pieces))


def _item(text: str, position: Decimal, separator: str = "") -> str:
    members = _members(text, separator) if separator else members_of(text)
    index = int(position) - (position > 0)
    return members[index] if -len(members) <= index < len(members) else ""


def _pad(text: str, width: Decimal) -> str:
    check_length(int(width))
    return text.strip() and text.strip().rjust(int(width), "0")


def _mid(text: str, start: Decimal, count: Decimal) -> str:
    return text[max(int(start) - 1, 0) :][: max(int(count), 0)]


FUNCTIONS = {
    "round": Function(partial(_round, ROUND_HALF_UP), "nN"),
    "roundup": Function(partial(_round, ROUND_UP), "nN"),
    "rounddown": Function(partial(_round, ROUND_DOWN), "nN"),
    "mround": Function(partial(_to_multiple, ROUND_HALF_UP), "nn"),
    "ceiling": Function(partial(_to_multiple, ROUND_CEILING), "nN"),
    "floor": Function(partial(_to_multiple, ROUND_FLOOR), "nN"),
    "ending": Function(_ending, "nn"),
    "abs": Function(abs, "n"),
    "min": Function(min, "nn", repeats=True),
    "max": Function(max, "nn", repeats=True),
    "band": Function(_band, "nvv", repeats=True, reads=True),
    "lookup": Function(_lookup, "vvv", repeats=True, reads=True),
    "number": Function(_number, "v", reads=True),
    "convert": Function(_convert, "vtT", reads=True),
    "quantity": Function(_quantity, "vN", reads=True),
    "instock": Function(lambda values, one: _quantity(values, one) > 0, "v", reads=True),
    "isblank": Function(is_blank, "v"),
    "isnumber": Function(Values.is_number, "v", reads=True),
    "first": Function(lambda *given: next((v for v in given if not is_blank(v)), ""), "v", True),
    "upper": Function(str.upper, "t"),
    "lower": Function(str.lower, "t"),
    "proper": Function(lambda text: _WORD.sub(lambda word: word[0].capitalize(), text), "t"),
    "trim": Function(lambda text: " ".join(text.split()), "t"),
    "len": Function(lambda text: Decimal(len(text)), "t"),
    "left": Function(lambda text, count=_ONE: _mid(text, _ONE, count), "tN"),
    "right": Function(lambda text, count=_ONE: text[max(len(text) - int(count), 0) :], "tN"),
    "mid": Function(_mid, "tnn"),
    "pad": Function(_pad, "tn"),
    "substitute": Function(_substitute, "ttt"),
    "concat": Function(concat, "t", repeats=True),
    "join": Function(_join, "tt", repeats=True),
    "split": Function(lambda text, separator: ListCell.of(_members(text, separator)), "tt"),
    "item": Function(_item, "tnT"),
    "contains": Function(lambda text, part: part.casefold() in text.casefold(), "tt"),
    "startswith": Function(lambda text, part: name_key(text).startswith(part.casefold()), "tt"),
}
