"""Attribute values: a column for each, under Magento's CSV name for it."""

from collections.abc import Callable
from decimal import Decimal
from functools import lru_cache, partial

from skuway.formats.cells import CLEAR, quoted, split_list
from skuway.formats.magento_csv.columns import ADDITIONAL, COLUMN_OF, NOT_ATTRIBUTES
from skuway.formats.magento_csv.context import Rows, Spelling
from skuway.formats.numbers import plain, without_zero_fraction
from skuway.product.change import ProductChange, Reference, Value
from skuway.product.message import Message, either
from skuway.product.structure import Attribute, Structure
from skuway.product.values import refusal, shown

_CODE_OF = {column: code for code, column in COLUMN_OF.items()}

KEPT_BY_THE_SHOP = frozenset(
    (
        *("created_at", "updated_at", "has_options", "required_options", "url_path"),
        *("quantity_and_stock_status", "media_gallery", "gallery", "tier_price"),
    )
)
"""Attributes that follow from other data. Exports list them, and no import sets them."""

_FIXED_OR_DYNAMIC = ("price_type", "sku_type", "weight_type")
_SPELLED = {
    "status": {1: "1", 2: "2"},
    "shipment_type": {0: "together", 1: "separately"},
    **{code: {0: "dynamic", 1: "fixed"} for code in _FIXED_OR_DYNAMIC},
}
"""Values that Magento's CSV writes in words of its own, where others are written as labels."""


def attribute_of(column: str, structure: Structure) -> Attribute | None:
    attribute = structure.attribute(_CODE_OF.get(column, column))
    if attribute is None or attribute.backend == "static" or attribute.code in KEPT_BY_THE_SHOP:
        return None
    return attribute


def parser(attribute: Attribute, spelling: Spelling) -> Callable[[str], Value]:
    """Choose, once for a column, how its cells become values."""
    if attribute.code == "status":
        return partial(_status, spelling)
    if attribute.code in _SPELLED:
        words = {word: value for value, word in _SPELLED[attribute.code].items()}
        return partial(_word_or_flag, words, spelling)
    if attribute.input == "multiselect":
        return partial(_labels, attribute, spelling.separator)
    if attribute.input == "select":
        return str.strip if attribute.user_defined else partial(_label_or_id, attribute)
    if attribute.input == "boolean":
        return spelling.flag
    by_backend: dict[str, Callable[[str], Value]] = {
        "decimal": spelling.number,
        "int": spelling.whole_number,
        "datetime": spelling.date,
        "text": str,
    }
    return by_backend.get(attribute.backend, str.strip)


def convert(change: ProductChange, rows: Rows, structure: Structure) -> None:
    for store, values in change.values.items():
        row = rows.setdefault(store, {})
        for code, value in values.items():
            text = value if isinstance(value, str) else _cell(structure.attributes.get(code), value)
            if column := _column_for(code):
                row[column] = text
            else:
                add_to_additional(row, code, text)


@lru_cache(maxsize=4096)
def _column_for(code: str) -> str | None:
    if code in NOT_ATTRIBUTES or not code.islower() or not code.isidentifier():
        return None
    return COLUMN_OF.get(code, code)


def add_to_additional(row: dict[str, str], code: str, text: str) -> None:
    row[ADDITIONAL] = ",".join(filter(None, (row.get(ADDITIONAL), f"{code}={text}")))


def _cell(attribute: Attribute | None, value: Value) -> str:
    if value is None:
        return CLEAR
    if isinstance(value, list):
        labels = list(map(str, value))
        if any("," in label or "|" in label for label in labels):
            return "|".join(map(quoted, labels))  # As with Magento's "fields enclosure".
        return ",".join(labels)
    if attribute and isinstance(value, int):
        if attribute.code in _SPELLED:
            return _SPELLED[attribute.code].get(value, str(value))
        if attribute.input == "boolean" and value in (0, 1):
            return "Yes" if value else "No"
    return plain(value) if isinstance(value, int | Decimal) else str(value)


def _status(spelling: Spelling, text: str) -> int:
    word = without_zero_fraction(text).lower()
    if word in ("1", "enabled", "activé"):
        return 1
    if word in ("2", "disabled", "désactivé"):
        return 2
    if word.isdecimal() and word != "0":
        raise refusal(
            "unknown_status",
            None,
            Message("%(text)s is not a status.", text=shown(text)),
            Message("Give 1 or 2."),
        )
    return 1 if spelling.flag(text) else 2


def _word_or_flag(words: dict[str, int], spelling: Spelling, text: str) -> int:
    word = without_zero_fraction(text).lower()
    if word in words:
        return words[word]
    if word in ("0", "1", "yes", "no"):
        return spelling.flag(word)
    raise refusal(
        "unknown_option",
        None,
        Message("%(text)s is not %(words)s.", text=shown(text), words=either(words)),
    )


def _label_or_id(attribute: Attribute, text: str) -> Reference:
    """Magento's own lists, such as visibility, have the same numbers in every shop."""
    label = text.strip()
    if label[0].isdecimal() and attribute.option(label) is None:
        number = without_zero_fraction(label)
        return int(number) if len(number) < 10 and number.isdecimal() else label
    return label


def _labels(attribute: Attribute, separator: str, text: str) -> Value:
    """Split on `|` or on the list separator, but not inside a label that the shop has."""
    if attribute.option(text):
        return [text.strip()]
    if CLEAR in text:
        cause = Message("%(clear)s stands among other options.", clear=CLEAR)
        raise refusal(
            "bad_list", None, cause, Message("Give it alone, or give only the options to keep.")
        )
    splits = [_split_labels(attribute, text, mark) for mark in ("|", separator) if mark in text]
    known = (labels for labels in splits if all(map(attribute.option, labels)))
    labels = next(known, splits[0] if splits else split_list(text))
    return list(dict.fromkeys(labels))


def _split_labels(attribute: Attribute, text: str, separator: str) -> list[str]:
    if text.lstrip().startswith('"') and text.rstrip().endswith('"'):
        return list(filter(None, split_list(text, separator)))

    pieces, labels, start = text.split(separator), [], 0
    while start < len(pieces):
        ends = range(min(start + 8, len(pieces)), start + 1, -1)
        known = (end for end in ends if attribute.option(separator.join(pieces[start:end])))
        end = next(known, start + 1)
        labels.append(separator.join(pieces[start:end]).strip())
        start = end
    return list(filter(None, labels))
