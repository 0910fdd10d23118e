"""Stock as suppliers word it: `in_stock`, `en stock`, `>10`, `épuisé`."""

import re
from functools import lru_cache

_YES = (
    "in stock, instock, available, yes, y, true, low stock, low, few, limited, limited stock,"
    " limited availability, available for order, en stock, disponible, dispo, oui, vrai,"
    " stock faible, stock limite, auf lager, lagernd, lieferbar, sofort lieferbar, verfugbar, ja,"
    " op voorraad, disponibile, en existencia"
)
_NO = (
    "out of stock, outofstock, not in stock, no stock, sold out, unavailable, not available, no, n,"
    " false, none, discontinued, preorder, pre order, backorder, on backorder, onbackorder,"
    " rupture, en rupture, rupture de stock, en rupture de stock, hors stock, epuise, indisponible,"
    " non disponible, non, faux, ausverkauft, nicht lieferbar, nicht auf lager, nicht verfugbar,"
    " nein, uitverkocht, esaurito, agotado"
)
_WORDS = dict.fromkeys(_YES.split(", "), True) | dict.fromkeys(_NO.split(", "), False)
_AT_LEAST = re.compile(r"(?:>=?|≥|\+)\s*([0-9]+)|([0-9]+)\s*(?:\+|-\s*[0-9]+)")
_FEWER_THAN = re.compile(r"(?:<=?|≤)\s*([0-9]+)")
_LONGEST = 40


@lru_cache(maxsize=256)
def _word(text: str) -> bool | None:
    from anyascii import anyascii

    words = re.findall(r"[a-z0-9/]+", anyascii(text.rpartition("schema.org/")[2]).lower())
    return _WORDS.get(" ".join(words))


def says_in_stock(text: str) -> bool | None:
    """None for a text that is no word for availability."""
    return _word(text) if len(text) <= _LONGEST else None


def least_quantity(text: str) -> int | None:
    """Return what a range promises: 10 for `>10`, `10+` and `10-20`, and 1 for `<5`."""
    text = text.strip()[:_LONGEST]
    if match := _AT_LEAST.fullmatch(text):
        return int(match[1] or match[2]) or int(text.startswith(">") and "=" not in text)
    if match := _FEWER_THAN.fullmatch(text):
        return int(int(match[1]) > 1)
    return None
