"""Values that a spreadsheet program has put in place of the real ones, and its rows of totals."""

import re

from msgspec.structs import replace

from skuway.product.change import ProductChange
from skuway.product.message import Message
from skuway.product.problem import Problem
from skuway.product.values import shown

# Excel's error values in English, French, German, Spanish, Italian and Dutch; then LibreOffice's.
_ERROR = re.compile(
    r"#(?:N/[ADB]|NV|N\.D\.|[¡¿]?(?:REF|RIF|BEZUG|VERW|VALUE|VALEUR|VALORE?|WERT|WAARDE"
    r"|DIV/0|DEEL/0|NAME|NOME?|NOMBRE|NAAM|NUM|ZAHL|GETAL|NUL[LO]?|LEEG|SPILL|CALC|ERROR)[!?]"
    r"|(?:FIELD|BLOCKED|CONNECT|UNKNOWN|BUSY)!|GETTING_DATA|#{4,})|Err ?:5[0-9]{2}"
)
_ROUNDED = re.compile(r"[1-9](?:[.,][0-9]+)?[eE]\+([0-9]{2})")
_LONG_NUMBER_DIGITS = 10
_LONGEST_DAMAGE = 64
_DATE = re.compile(
    r"[0-9]{1,2}-(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec"
    r"|janv|févr|mars|avr|mai|juin|juil|août|sept|oct|nov|déc)\.?"
)
_TOTAL = re.compile(
    r"(?:grand |sub-?|sous[- ])?(?:total[es]?|totaux|totaal|sum|somme|summe|gesamt(?:summe)?"
    r"|zwischensumme)(?: (?:général|general|ht|ttc|net|brut|[0-9(].*))?",
    re.IGNORECASE,
)


def may_hold_damage(text: str) -> bool:
    """A quick test of many cells at once."""
    return "#" in text or "E+" in text or "e+" in text or "Err" in text


def damage(text: str, *, is_sku: bool = False) -> Problem | None:
    if len(text) > _LONGEST_DAMAGE or not (is_sku or may_hold_damage(text)):
        return None

    text = text.strip()
    if _ERROR.fullmatch(text):
        cause = Message("%(text)s is a spreadsheet's error value.", text=shown(text))
        return Problem("cell_error", cause, Message("Correct its formula."))

    rounded = _ROUNDED.fullmatch(text)
    if rounded and (is_sku or int(rounded[1]) >= _LONG_NUMBER_DIGITS):
        cause = Message(
            "%(text)s is a long number that a spreadsheet has rounded.", text=shown(text)
        )
        return Problem(
            "rounded_number", cause, Message("Format the column as text, and enter it again.")
        )
    return sku_as_date(text) if is_sku and _DATE.fullmatch(text) else None


def refuse_damage(change: ProductChange) -> None:
    """JSON is often made from a spreadsheet, and carries its damage along."""
    if problem := damage(change.sku, is_sku=True):
        change.problems.append(replace(problem, field="sku"))
    for values in change.values.values():
        for code, given in list(values.items()):
            if isinstance(given, str) and (problem := damage(given)):
                del values[code]
                change.problems.append(replace(problem, field=code))


def sku_as_date(text: str) -> Problem:
    cause = Message(
        "%(text)s is a SKU that a spreadsheet has turned into a date.", text=shown(text)
    )
    return Problem("sku_as_date", cause, Message("Format the column as text, and enter it again."))


def says_total(text: str) -> bool:
    return bool(_TOTAL.fullmatch(text.strip(" :*=-")))


def is_row_of_totals(sku: str, name: str) -> bool:
    """The word stands in one of the two cells, and the other holds nothing, a count or the same."""
    if says_total(sku):
        return not name[:1].isalpha() or says_total(name)
    return sku.isdecimal() and len(sku) < 5 and says_total(name)


def row_of_totals() -> Problem:
    return Problem(
        "total_row",
        Message("This row holds totals, and no product."),
        Message("Delete it from the file."),
    )
