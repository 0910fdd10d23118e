"""Currency signs and codes beside a number."""

import re
import unicodedata
from contextlib import suppress
from functools import cache

from skuway.product.message import Message
from skuway.product.problem import Problem, Refused
from skuway.product.structure import Scope, Structure

_MARK = r"[^\s\d.,'’+\-−(][^\s\d+\-−]{0,5}?"
_BEFORE = re.compile(rf"([+\-−]?)\s*({_MARK})\s*([+\-−]?[0-9].*)")
_AFTER = re.compile(rf"(.*[0-9][.,]?[-–]?)\s*({_MARK})")
_WORDS = {"euro": "EUR", "euros": "EUR", "fr": "CHF", "sfr": "CHF"}
_SIGNS_IN_LETTERS = ("kr", "zł", "kč", "ft", "lei", "лв")


def price_currencies(structure: Structure) -> dict[str, str]:
    """Return the currency of the prices given for each store view, by its code and by its id."""
    is_global = structure.attributes["price"].scope is Scope.GLOBAL
    default = next(store.currency for store in structure.stores if store.id == 0)
    return {
        key: default if is_global else store.currency
        for store in structure.stores
        for key in (str(store.id), store.code)
    }


def split_currency(text: str) -> tuple[str, str | None]:
    """Return a number's text without its currency, and that currency as it was written."""
    if (match := _BEFORE.fullmatch(text)) and _is_currency(match[2]):
        return match[1] + match[3], match[2]
    if (match := _AFTER.fullmatch(text)) and _is_currency(match[2]):
        return match[1], match[2]
    return text, None


def check_currency(written: str, currency: str) -> None:
    """Refuse a sign or code that does not stand for the currency with this ISO code."""
    mark = _plain(written)
    if mark != currency.lower() and mark not in currency_marks(currency):
        cause = Message(
            'The amount is in "%(written)s", and the shop keeps this price in %(currency)s.',
            written=written[:20],
            currency=currency,
        )
        raise Refused(Problem("wrong_currency", cause, Message("Convert it: Skuway does not.")))


def currency_marks(currency: str) -> set[str]:
    """Return a currency's code, signs and names, in lower case."""
    words = (word for word, code in _WORDS.items() if code == currency)
    return {currency.lower(), *_signs(currency), *words}


def _plain(written: str) -> str:
    return written.strip().lower().rstrip(".")


def _is_currency(written: str) -> bool:
    mark = _plain(written)
    if mark in _WORDS or mark in _SIGNS_IN_LETTERS:
        return True
    if any(unicodedata.category(character) == "Sc" for character in mark):
        return sum(not character.isalpha() for character in mark) == 1
    if len(mark) != len("EUR"):
        return False

    from babel.numbers import is_currency

    return is_currency(mark.upper())


@cache
def _signs(currency: str) -> set[str]:
    """The signs used abroad and at home, such as CA$ and $. Babel is slow to import."""
    from babel import Locale, UnknownLocaleError
    from babel.numbers import get_currency_symbol

    signs = {get_currency_symbol(currency, locale) for locale in ("en", "en_001", "fr")}
    with suppress(UnknownLocaleError, ValueError):
        signs.add(get_currency_symbol(currency, Locale.parse(f"und_{currency[:2]}")))
    return set(map(_plain, signs))
