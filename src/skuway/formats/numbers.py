"""Numbers as people spell them: `1234.5`, `1,234.50`, `1.234,50`, `1 234,5`."""

import re
from collections.abc import Callable, Iterable
from decimal import Decimal
from functools import cached_property

from skuway.formats.currencies import check_currency, split_currency
from skuway.formats.options import DecimalMark
from skuway.product import remedies
from skuway.product.message import Message
from skuway.product.problem import Problem, Refused


class NumberCell(str):
    """The text of a cell that a workbook holds as a number: its dot is a decimal mark."""

    __slots__ = ()


class MoneyCell(NumberCell):
    """A number that a workbook shows with a currency."""

    currency: str


# Most numbers are plain, and could not be read in another way: no three digits follow the dot.
_PLAIN = re.compile(r"-?[0-9]{1,20}(?:\.(?:[0-9]{1,2}|[0-9]{4,20}))?").fullmatch

# The web app reads numbers by these patterns too, so they must be valid in JavaScript.
NO_CENTS = re.compile(r"(?<=[0-9])[.,][-–]{1,2}$")
SPACE_BETWEEN_THOUSANDS = re.compile(r"(?<=[0-9])[\s'’](?=[0-9]{3}(?![0-9]))")
_ZERO_FRACTION = re.compile(r"([0-9]+)[.,]0{1,2}(?:00+)?")
SIGNS = {DecimalMark.DOT: (".", ","), DecimalMark.COMMA: (",", ".")}
SPELLINGS = {
    mark: re.compile(
        rf"[+-]?(?:[0-9]{{1,20}}|[1-9][0-9]{{0,2}}(?:[{group}][0-9]{{3}}){{1,6}}|(?=[{point}][0-9]))"
        rf"(?:[{point}][0-9]{{0,20}})?(?:[eE][+-]?[0-9]{{1,2}})?"
    )
    for mark, (point, group) in SIGNS.items()
}


class Numbers:
    """Reads one file's numbers.

    `1.234` and `1,234` can mean two things. They are decided by `mark`, else by the file's
    other numbers (`samples`, asked for only then), else refused. Where the file's format has
    a `usual` mark, a bare number written with that mark needs no other evidence.
    """

    def __init__(
        self,
        mark: DecimalMark | None = None,
        samples: Callable[[], Iterable[str]] = tuple,
        usual: DecimalMark | None = None,
    ) -> None:
        self._mark = mark
        self._samples = samples
        self._usual = usual
        self.currency: str | None = None
        """The currency of the row that is being read."""

    def read(self, text: str, currency: str | None = None) -> Decimal:
        """A sign or code beside the number must stand for `currency`, or else for the row's."""
        if type(text) is str and _PLAIN(text):
            return Decimal(text)

        currency = currency or self.currency
        if isinstance(text, NumberCell):
            if isinstance(text, MoneyCell) and currency:
                check_currency(text.currency, currency)
            return Decimal(text)

        bare, written_currency = split_currency(text.strip())
        readings = _readings(bare)
        if not readings:
            raise Refused(
                Problem(
                    "not_a_number",
                    Message('"%(text)s" is not a number.', text=text[:80]),
                    Message("Write it like 1234.50."),
                )
            )
        if written_currency and currency:
            check_currency(written_currency, currency)
        if len(set(readings.values())) == 1:
            return readings.popitem()[1]
        if mark := self._mark or self._mark_for(text, is_bare=not written_currency):
            return readings[mark]

        raise Refused(
            Problem(
                "ambiguous_number",
                Message(
                    '"%(text)s" could be %(readings)s or %(other)s, and the file\'s other numbers'
                    " do not say which.",
                    text=text,
                    readings=min(readings.values()),
                    other=max(readings.values()),
                ),
                remedies.DECIMAL_MARK,
            )
        )

    def _mark_for(self, text: str, is_bare: bool) -> DecimalMark | None:
        if len(self._marks_seen) == 1:
            return next(iter(self._marks_seen))
        if is_bare and not self._marks_seen and self._usual and SIGNS[self._usual][0] in text:
            return self._usual
        return None

    @cached_property
    def _marks_seen(self) -> set[DecimalMark]:
        marks: set[DecimalMark] = set()
        for sample in self._samples():
            if isinstance(sample, NumberCell):
                continue
            if len(readings := _readings(split_currency(sample.strip())[0])) == 1:
                marks.update(readings)
        return marks


def _readings(text: str) -> dict[DecimalMark, Decimal]:
    """Return what the text means under each decimal mark that fits it."""
    bare = NO_CENTS.sub("", text.strip()).replace("−", "-")
    bare = SPACE_BETWEEN_THOUSANDS.sub("", bare)
    return {
        mark: Decimal(bare.replace(group, "").replace(point, "."))
        for mark, (point, group) in SIGNS.items()
        if SPELLINGS[mark].fullmatch(bare)
    }


def without_zero_fraction(text: str) -> str:
    """Programs that hold every number as a fraction write a flag or an id as `1.0`."""
    match = _ZERO_FRACTION.fullmatch(text := text.strip())
    return match[1] if match else text


def plain(number: Decimal | int) -> str:
    """Spell a number so that it can be read in one way only."""
    text = format(Decimal(number), "f")
    if "." in text:
        text = text.rstrip("0").removesuffix(".")
    return NumberCell(f"{text}0" if len(text.partition(".")[2]) == 3 else text)
