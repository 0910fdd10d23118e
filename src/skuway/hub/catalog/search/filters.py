"""Filters as people write them, turned into SQL.

price>=100   price<=100    numbers and dates
color=Red    color!=Red    an option by label or id; `Red|Blue` is either
name~sofa    name!~sofa    the text contains this, or does not
category_ids~Sale          in this category or one below it
supplier=acme              delivered by this supplier; `missing_from=acme` if no longer
name@fr=                   a store view has no value of its own
color=       color!=       is empty, is not empty
"""

import operator
import re
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from sqlalchemy import Text, cast, false, func, or_

from skuway.hub.catalog.rows import plain
from skuway.hub.catalog.search.expressions import BELOW_ALL, Expression, Expressions, is_truth
from skuway.hub.catalog.search.fields import (
    DATE_KINDS,
    NUMBER_KINDS,
    OF_SUPPLIERS,
    Field,
    FieldKind,
    fields_of,
    known_field,
)
from skuway.hub.catalog.search.typed_numbers import typed_number, typed_percentage
from skuway.product import values
from skuway.product.change import Reference, sku_key
from skuway.product.message import Message
from skuway.product.pending import DISABLED
from skuway.product.structure import Structure

_FILTER = re.compile(r"\s*([\w:@.-]+)\s*(!=|!~|>=|<=|=|~)(.*)", re.DOTALL)
_COMPARISONS = {"=": operator.eq, ">=": operator.ge, "<=": operator.le}


class Filters:
    def __init__(self, structure: Structure, expressions: Expressions) -> None:
        self.fields = fields_of(structure)
        self._structure = structure
        self._expressions = expressions
        self._timezone = structure.timezone

    def condition(self, written: str) -> Expression:
        field, sign, text = self.parse(written)
        if sign.startswith("!"):
            # A product without the value counts as one with another value.
            return ~func.coalesce(self._matches(field, sign[1:], text), false())
        return self._matches(field, sign, text)

    def parse(self, written: str) -> tuple[Field, str, str]:
        """Return a filter's field, its sign and its text."""
        parts = _FILTER.fullmatch(written)
        if parts is None or "\0" in written:
            cause = Message("%(written)s is not a filter.", written=values.shown(written))
            raise values.refusal("bad_filter", None, cause, Message("Write it like price>=100."))
        return known_field(self.fields, self._structure, parts[1]), parts[2], parts[3].strip()

    def _matches(self, field: Field, sign: str, text: str) -> Expression:
        if sign == "=" and not text:
            return self._is_empty(field)

        if field.kind in NUMBER_KINDS and sign in _COMPARISONS:
            read = typed_percentage if field.kind is FieldKind.PERCENT else typed_number
            number = read(field.code, text)
            key = self._expressions.number_key(field)
            within: Expression = _COMPARISONS[sign](key, float(number))
            return within & (key > BELOW_ALL) if sign == "<=" else within
        if field.kind in DATE_KINDS and sign in _COMPARISONS:
            return self._on_day(field, sign, text)
        if field.kind in (FieldKind.TEXT, FieldKind.LONG_TEXT) and sign in ("=", "~"):
            return self._has_text(field, text, is_whole=sign == "=")
        if sign == "=":
            return self._has_option(field, text)
        if sign == "~" and field.code == "category_ids":
            return self._expressions.includes(field, self._with_subcategories(field, text))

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
        if field.code in OF_SUPPLIERS:
            names = [name.strip().lower() for name in text.split("|")]
            return self._expressions.includes(field, names)

        chosen = [known_option(field, name.strip()) for name in text.split("|")]
        if field.kind is FieldKind.MULTISELECT:
            return self._expressions.includes(field, chosen)

        value = self._expressions.value(field)
        if is_truth(field):
            return or_(*(value if one == 1 else ~value for one in chosen))
        if field.code == "status":
            chosen = [one or DISABLED for one in chosen]
        return value.in_(map(str, chosen) if field.is_attribute else chosen)

    def _with_subcategories(self, field: Field, text: str) -> set[Reference]:
        found = {known_option(field, name.strip()) for name in text.split("|")}
        for node in sorted(self._structure.categories, key=lambda node: len(node.path)):
            if node.parent_id in found:
                found.add(node.id)
        return found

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
