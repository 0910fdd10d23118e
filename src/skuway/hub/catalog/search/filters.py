"""Filters as people write them, turned into SQL.

price>=100   price<=100    numbers and dates
color=Red    color!=Red    an option by label or id; `Red|Blue` is either
name~sofa                  the text contains this
color=       color!=       is empty, is not empty
"""

import operator
import re
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from sqlalchemy import Text, cast, false, func, or_

from skuway.hub.catalog.rows import plain
from skuway.hub.catalog.search.expressions import Expression, Expressions
from skuway.hub.catalog.search.fields import DATE_KINDS, NUMBER_KINDS, Field, FieldKind
from skuway.product import values
from skuway.product.change import Reference, sku_key
from skuway.product.message import Message

_FILTER = re.compile(r"\s*(\w+)\s*(!=|>=|<=|=|~)(.*)", re.DOTALL)
_COMPARISONS = {"=": operator.eq, ">=": operator.ge, "<=": operator.le}


class Filters:
    def __init__(self, fields: dict[str, Field], expressions: Expressions, timezone: str) -> None:
        self._fields = fields
        self._expressions = expressions
        self._timezone = timezone

    def condition(self, written: str) -> Expression:
        field, sign, text = parse_filter(self._fields, written)
        if sign == "!=":
            # A product without the value counts as one with another value.
            return ~func.coalesce(self._matches(field, "=", text), false())
        return self._matches(field, sign, text)

    def _matches(self, field: Field, sign: str, text: str) -> Expression:
        value = self._expressions.value
        if sign == "=" and not text:
            return self._is_empty(field)

        if field.kind in NUMBER_KINDS and sign in _COMPARISONS:
            number = values.number(field.code, text, signed=True)
            return _COMPARISONS[sign](value(field), float(number))  # type: ignore[no-any-return]
        if field.kind in DATE_KINDS and sign in _COMPARISONS:
            return self._on_day(field, sign, text)
        if field.kind in (FieldKind.TEXT, FieldKind.LONG_TEXT) and sign in ("=", "~"):
            return self._has_text(field, text, is_whole=sign == "=")
        if sign == "=":
            return self._has_option(field, text)

        cause = Message("%(code)s cannot be filtered with %(sign)s.", code=field.code, sign=sign)
        raise values.refusal("bad_filter", field.code, cause)

    def _is_empty(self, field: Field) -> Expression:
        if field.kind is FieldKind.MULTISELECT:
            return self._expressions.is_empty_list(field)
        return func.coalesce(cast(self._expressions.value(field), Text), "") == ""

    def _has_text(self, field: Field, text: str, *, is_whole: bool) -> Expression:
        value = self._expressions.value(field)
        if self._expressions.column(field) is not None:
            key = sku_key(text) if field.code == "sku" else plain(text)
            return value == key if is_whole else value.contains(key, autoescape=True)

        # SQLite's own LIKE ignores letter case for ASCII only.
        pattern = f"^{re.escape(text)}$" if is_whole else re.escape(text)
        return value.regexp_match(f"(?i){pattern}")

    def _has_option(self, field: Field, text: str) -> Expression:
        chosen = [known_option(field, name.strip()) for name in text.split("|")]
        if field.kind is FieldKind.MULTISELECT:
            return self._expressions.includes(field, chosen)

        value = self._expressions.value(field)
        if field.code == "status":
            return or_(*(value == (one == 1) for one in chosen))
        return value.in_(map(str, chosen) if field.is_attribute else chosen)

    def _on_day(self, field: Field, sign: str, text: str) -> Expression:
        """Compare by whole days, in the shop's time zone."""
        try:
            day = date.fromisoformat(text)
            start, end = (self._start_of(field, day + timedelta(days)) for days in (0, 1))
        except (ValueError, OverflowError):
            cause = Message("%(text)s is not a date.", text=values.shown(text))
            raise values.refusal(
                "not_a_date", field.code, cause, Message("Write as 2026-01-31.")
            ) from None

        value = self._expressions.value(field)
        return {">=": value >= start, "<=": value < end, "=": (value >= start) & (value < end)}[
            sign
        ]

    def _start_of(self, field: Field, day: date) -> datetime | str:
        if field.kind is not FieldKind.MOMENT:
            return day.isoformat()
        return datetime.combine(day, time(), ZoneInfo(self._timezone)).astimezone(ZoneInfo("UTC"))


def parse_filter(fields: dict[str, Field], written: str) -> tuple[Field, str, str]:
    """Return a filter's field, its sign and its text."""
    parts = _FILTER.fullmatch(written)
    if parts is None or "\0" in written:
        cause = Message("%(written)s is not a filter.", written=values.shown(written))
        raise values.refusal("bad_filter", None, cause, Message("Write it like price>=100."))
    return known_field(fields, parts[1].lower()), parts[2], parts[3].strip()


def known_field(fields: dict[str, Field], code: str) -> Field:
    if code not in fields:
        cause = Message("There is no field %(code)s.", code=values.shown(code))
        raise values.refusal("unknown_field", None, cause, values.choices(list(fields)))
    return fields[code]


def known_option(field: Field, name: str) -> Reference:
    for option in field.options:
        if str(option.value) == name:
            return option.value
    for option in field.options:
        if plain(option.label) == plain(name):
            return option.value

    if field.kind is FieldKind.BOOLEAN:
        return values.yes_or_no(field.code, name)

    remedy = values.choices([option.label for option in field.options])
    cause = Message("%(name)s is not an option.", name=values.shown(name))
    raise values.refusal("unknown_option", field.code, cause, remedy)
