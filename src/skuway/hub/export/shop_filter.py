"""The grid's search and filters, tested on products as they are read from the shop."""

import operator
from collections.abc import Callable
from datetime import date, datetime
from typing import Any, TypeAlias
from zoneinfo import ZoneInfo

from skuway.hub.catalog.rows import plain
from skuway.hub.catalog.search.fields import DATE_KINDS, NUMBER_KINDS, Field, FieldKind, fields_of
from skuway.hub.catalog.search.filters import known_option, parse_filter
from skuway.hub.catalog.search.finder import Selection, known_store
from skuway.product.change import ADMIN, ProductChange
from skuway.product.message import Message
from skuway.product.structure import Structure
from skuway.product.values import number, refusal, shown

Test: TypeAlias = Callable[[Any], bool]

_COMPARISONS = {"=": operator.eq, ">=": operator.ge, "<=": operator.le}
_ONLY_IN_THE_HUB = ("publication", "completeness", "updated_at")


class ShopFilter:
    """Making one checks the selection, and raises Refused for what is wrong with it."""

    def __init__(self, structure: Structure, selection: Selection) -> None:
        self._store = known_store(structure, selection.store)
        self._timezone = ZoneInfo(structure.timezone)
        self._words = plain(selection.search).split()

        fields = fields_of(structure)
        self._tests: list[tuple[str, Test, bool]] = []
        for written in selection.filters:
            field, sign, text = parse_filter(fields, written)
            test = self._test(field, "=" if sign == "!=" else sign, text)
            self._tests.append((field.code, test, sign != "!="))

    def matches(self, product: ProductChange) -> bool:
        if self._words:
            names = (values.get("name", "") for values in product.values.values())
            text = plain(" ".join(map(str, (product.sku, *names))))
            if not all(word in text for word in self._words):
                return False
        return all(test(self._value(product, code)) == wanted for code, test, wanted in self._tests)

    def _value(self, product: ProductChange, code: str) -> Any:
        own = {"sku": product.sku, "type_id": product.type_id}
        if code in own:
            return own[code]
        if code == "attribute_set_id":
            return product.attribute_set
        if code == "website_ids":
            return product.websites and product.websites.put
        if code == "category_ids":
            return product.categories and [one.reference for one in product.categories.put]
        default = product.values.get(ADMIN, {}).get(code)
        return product.values.get(self._store, {}).get(code, default)

    def _test(self, field: Field, sign: str, text: str) -> Test:
        if field.code in _ONLY_IN_THE_HUB:
            cause = Message("Only the hub's products can be filtered by this.")
            raise refusal("bad_filter", field.code, cause)
        if sign == "=" and not text:
            return lambda value: value in (None, "", [])

        test = self._test_of_a_value(field, sign, text)
        return lambda value: value is not None and test(value)

    def _test_of_a_value(self, field: Field, sign: str, text: str) -> Test:
        if field.kind in NUMBER_KINDS and sign in _COMPARISONS:
            amount = number(field.code, text, signed=True)
            return lambda value: _COMPARISONS[sign](value, amount)
        if field.kind in DATE_KINDS and sign in _COMPARISONS:
            day = _day(field, text)
            return lambda value: _COMPARISONS[sign](self._day_in_shop(value), day)
        if field.kind in (FieldKind.TEXT, FieldKind.LONG_TEXT) and sign in ("=", "~"):
            holds = operator.eq if sign == "=" else operator.contains
            return lambda value: holds(plain(str(value)), plain(text))
        if sign == "=":
            chosen = {known_option(field, name.strip()) for name in text.split("|")}
            return lambda value: (
                not chosen.isdisjoint(value if isinstance(value, list) else [value])
            )
        raise refusal(
            "bad_filter",
            field.code,
            Message("%(code)s cannot be filtered with %(sign)s.", code=field.code, sign=sign),
        )

    def _day_in_shop(self, value: str) -> date:
        moment = datetime.fromisoformat(value)
        return (moment.astimezone(self._timezone) if moment.tzinfo else moment).date()


def _day(field: Field, text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        cause = Message("%(text)s is not a date.", text=shown(text))
        raise refusal("not_a_date", field.code, cause, Message("Write as 2026-01-31.")) from None
