"""The `name=value` records of one cell, as bundles, options, downloads and prices are written."""

import re
from collections.abc import Iterator
from decimal import Decimal

from skuway.formats.cells import CLEAR, split_records
from skuway.formats.magento_csv.context import RowReading
from skuway.product.message import Message
from skuway.product.values import refusal, shown

# Magento takes a semicolon for a comma here.
_SEMICOLON_BEFORE_KEY = re.compile(r";(?=(?:sku|price|price_type|option_title|type|required)=)")
# As in Magento, `sku=` takes the SKU away, while `price=` leaves the price.
_CLEARED_BY_NOTHING = {"sku", "file_extension"}


class Record:
    """Each getter takes its key out, so that what is left can be reported."""

    def __init__(self, pairs: dict[str, str], row: RowReading) -> None:
        self.pairs = {key: one for key, one in pairs.items() if one.strip() not in ("", CLEAR)}
        self.cleared = {key for key, value in pairs.items() if value.strip() == CLEAR}
        self._said = self.pairs.keys() | self.cleared | (pairs.keys() & _CLEARED_BY_NOTHING)
        self._spelling = row.spelling

    def says(self, key: str) -> bool:
        return key in self._said

    def unsaid(self, **keys: str) -> list[str]:
        """Given the key of each of a member's fields, name the fields that the record lacks."""
        return [field for field, key in keys.items() if key not in self._said]

    def text(self, *keys: str) -> str | None:
        found = [self.pairs.pop(key) for key in keys if key in self.pairs]
        return found[0] if found else None

    def needed(self, key: str) -> str:
        if text := self.text(key):
            return text
        raise refusal(
            "missing_value",
            None,
            Message("An entry has no %(key)s.", key=key),
            Message("Give %(key)s for each.", key=key),
        )

    def number(self, *keys: str) -> Decimal | None:
        text = self.text(*keys)
        return None if text is None else self._spelling.number(text)

    def whole_number(self, *keys: str) -> int | None:
        text = self.text(*keys)
        return None if text is None else self._spelling.whole_number(text)

    def flag(self, key: str, default: bool) -> bool:
        text = self.text(key)
        return default if text is None else bool(self._spelling.flag(text))

    def is_percent(self, key: str, default: bool = False) -> bool:
        word = self.text(key)
        if word is None:
            return default
        if (kind := word.strip().lower()) not in ("fixed", "percent", "discount"):
            cause = Message("%(word)s is not a kind of price.", word=shown(word))
            raise refusal(
                "unknown_price_type", None, cause, Message("Write fixed, percent or discount.")
            )
        return kind != "fixed"


def records(column: str, cell: str, row: RowReading) -> Iterator[Record]:
    """Yield a cell's records, and warn of each key that the caller did not take."""
    separator = row.spelling.separator
    for pairs in split_records(_SEMICOLON_BEFORE_KEY.sub(lambda _: separator, cell), separator):
        record = Record(pairs, row)
        yield record
        for key in record.pairs:
            row.warn(
                "key_not_imported",
                column,
                Message('"%(key)s" in this cell is not imported.', key=key),
            )
