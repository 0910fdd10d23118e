"""Dates as people spell them: `2026-03-15`, `15/03/2026`, `3/15/26, 2:10 PM`, `15 mars 2026`."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import date, datetime, time
from functools import cached_property, lru_cache

from skuway.formats.options import DateOrder
from skuway.product import remedies
from skuway.product.message import Message, either
from skuway.product.problem import Problem, Refused
from skuway.product.shop_config import shop_zone

_MONTHS = (
    "january janvier januar",
    "february février fevrier februar",
    "march mars märz",
    "april avril",
    "may mai",
    "june juin juni",
    "july juillet juli",
    "august août aout",
    "september septembre",
    "october octobre oktober",
    "november novembre",
    "december décembre decembre dezember",
)
_ISO = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_TIME = re.compile(
    r"(?:,? |T)([0-9]{1,2})[:h]([0-9]{2})(?::([0-9]{2})(?:\.[0-9]+)?)? ?(?:([ap])\.?m\.?)?$",
    re.IGNORECASE,
)
_YEAR_FIRST = re.compile(r"([0-9]{4})([-/.]?)([0-9]{1,2})\2([0-9]{1,2})")
_YEAR_LAST = re.compile(r"([0-9]{1,2})([-/.])([0-9]{1,2})\2([0-9]{4}|[0-9]{2})")
_DAY = r"(?P<day>[0-9]{1,2})(?:st|nd|rd|th|er|\.)?"
_MONTH = r"(?P<month>[^\W\d_]{3,})\.?"
_YEAR = r",?[ /-](?P<year>[0-9]{4}|[0-9]{2})"
_WEEKDAY = r"(?:[^\W\d_]+,? )?"
_WITH_MONTH_NAME = (
    re.compile(f"{_WEEKDAY}{_DAY}[ /-]{_MONTH}{_YEAR}"),
    re.compile(f"{_WEEKDAY}{_MONTH}[ /-]{_DAY}{_YEAR}"),
)
# Spellings that have one order wherever they are in use. The second is Magento's and Pacemaker's.
_USUAL_ORDERS = {
    DateOrder.DAY_FIRST: re.compile(r"[0-9]{1,2}\.[0-9]{1,2}\..*"),
    DateOrder.MONTH_FIRST: re.compile(r"[1-9][0-9]?/[1-9][0-9]?/[0-9]{2}, [0-9:]+\s[AP]M"),
}


class Dates:
    """Reads one file's dates.

    `01/02/2026` can mean two things. It is decided by `order`, else by the file's other dates
    (`samples`, asked for only then), else refused.
    """

    def __init__(
        self,
        order: DateOrder | None = None,
        samples: Callable[[], Iterable[str]] = tuple,
        timezone: str | None = "UTC",
    ) -> None:
        self._order = order
        self._samples = samples
        self._timezone = timezone
        self.read = lru_cache(maxsize=4096)(self._read)

    def _read(self, text: str) -> str:
        """Return the date in ISO form, with its time of day in the shop's zone if it has one."""
        text = " ".join(text.split())
        if _ISO.match(text):
            with suppress(ValueError, OverflowError):
                return self._from_iso(text)

        readings = _readings(text)
        if not readings:
            raise Refused(
                Problem(
                    "not_a_date",
                    Message('"%(text)s" is not a date.', text=text[:80]),
                    Message("Write it like 2026-03-15."),
                )
            )
        if self._order and self._order not in readings:
            raise Refused(
                Problem(
                    "not_a_date",
                    Message('"%(text)s" is not a %(order)s date.', text=text, order=self._order),
                )
            )
        if len(set(readings.values())) == 1:
            return readings.popitem()[1]
        if order := self._order or self._order_for(text):
            return readings[order]

        raise Refused(
            Problem(
                "ambiguous_date",
                Message(
                    '"%(text)s" could be %(names)s, and the file\'s other dates do not say which.',
                    text=text,
                    names=either(readings.values()),
                ),
                remedies.DATE_ORDER,
            )
        )

    def _from_iso(self, text: str) -> str:
        moment = datetime.fromisoformat(text)
        if _ISO.fullmatch(text):
            return text
        if moment.tzinfo:
            moment = moment.astimezone(shop_zone(self._timezone)).replace(tzinfo=None)
        return moment.isoformat(" ", "seconds")

    def _order_for(self, text: str) -> DateOrder | None:
        orders = self._orders_seen or {
            order for order, spelling in _USUAL_ORDERS.items() if spelling.fullmatch(text)
        }
        return next(iter(orders)) if len(orders) == 1 else None

    @cached_property
    def _orders_seen(self) -> set[DateOrder]:
        orders: set[DateOrder] = set()
        for sample in self._samples():
            if len(readings := _readings(" ".join(sample.split()))) == 1:
                orders.update(readings)
        return orders


def _readings(text: str) -> dict[DateOrder, str]:
    """Return what the text means under each order that fits it."""
    if len(text) > 80:
        return {}
    clock = _TIME.search(text)
    readings = {}
    for order in DateOrder:
        with suppress(ValueError):
            day = _day(text[: clock.start()] if clock else text, order)
            readings[order] = f"{day} {_time(clock)}" if clock else str(day)
    return readings


def _day(text: str, order: DateOrder) -> date:
    if (match := _YEAR_FIRST.fullmatch(text)) and (match[2] or len(text) == len("20260315")):
        return date(int(match[1]), int(match[3]), int(match[4]))
    if match := _YEAR_LAST.fullmatch(text):
        day, month = match.group(1, 3) if order is DateOrder.DAY_FIRST else match.group(3, 1)
        return date(_year(match[4]), int(month), int(day))
    for spelling in _WITH_MONTH_NAME:
        if match := spelling.fullmatch(text.lower()):
            return date(_year(match["year"]), _month(match["month"]), int(match["day"]))
    raise ValueError(text)


def _year(digits: str) -> int:
    return datetime.strptime(digits, "%y").year if len(digits) == 2 else int(digits)


def _month(word: str) -> int:
    (number,) = (number for number, names in enumerate(_MONTHS, 1) if f" {word}" in f" {names}")
    return number


def _time(clock: re.Match[str]) -> time:
    hour = int(clock[1])
    if half := clock[4]:
        hour = hour % 12 + (12 if half.lower() == "p" else 0)
    return time(hour, int(clock[2]), int(clock[3] or 0))
