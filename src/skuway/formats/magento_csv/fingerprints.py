"""The column of an export that tells which of a row's cells have been edited since.

Its cell is the row's store view, a dot, and in base64 a checksum of each filled cell's column
and one of its content. A cell that a spreadsheet would spell otherwise has several.
"""

import binascii
import re
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from decimal import Context, Decimal
from functools import lru_cache
from zlib import crc32

from skuway.formats.cells import split_pairs, split_records
from skuway.formats.dates import Dates
from skuway.formats.magento_csv import columns
from skuway.formats.magento_csv.context import Spelling
from skuway.formats.numbers import NumberCell, Numbers
from skuway.formats.options import DateOrder, DecimalMark
from skuway.product.change import ADMIN, sku_key
from skuway.product.problem import Refused

(SOURCES,) = columns.SOURCES

_COLUMN_BYTES, _BYTES = 3, 7
_EXACT_SKU = "sku/exactly"
_NOT_COMPARED = (columns.STORE, columns.ITEM, columns.DETAILS)

_LIKE_A_NUMBER = re.compile(r"[+-]?[0-9]{1,30}(?:[.,][0-9]{1,20})?")
_RESPELLED_NUMBER = re.compile(r"-?[0-9]+(?:[.,]0+|(?:[.,][0-9]+)?[eE][+-]?[0-9]+)")
_ISO_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?: [0-9]{2}:[0-9]{2}:[0-9]{2})?")
# A spreadsheet keeps 15 digits of a number, and shows 6 of one that has 12 or more.
_KEPT_DIGITS, _SHOWN_DIGITS, _LONG_NUMBER = 15, 6, 10**11
_LONGEST_NUMBER_OR_DATE = 60

_ANY_NUMBER = [Numbers(mark).read for mark in DecimalMark]
_ANY_DATE = [Dates(order).read for order in DateOrder]


def fingerprint(row: Mapping[str, str]) -> str:
    checksums = [_checksum(_EXACT_SKU, sku_key(row[columns.SKU]))]
    for column, cell in row.items():
        if cell and not cell.isspace() and column not in _NOT_COMPARED:
            checksums += [_checksum(column, form) for form in _forms(cell)]
            if column in (SOURCES, columns.ADDITIONAL):
                checksums += [_checksum(*pair) for pair in pairs_in(column, cell).items()]

    encoded = urlsafe_b64encode(b"".join(dict.fromkeys(checksums))).decode().rstrip("=")
    return f"{row.get(columns.STORE) or ADMIN}.{encoded}"


def pairs_in(column: str, cell: str) -> dict[str, str]:
    """Name the parts of a cell that are compared one by one, as `column/source/key`."""
    with suppress(Refused):
        if column == columns.ADDITIONAL:
            return {f"{column}/{code}": text for code, text in split_pairs(cell).items()}
        return {
            f"{column}/{record.get('source_code')}/{key}": text
            for record in split_records(cell)
            for key, text in record.items()
        }
    return {}


def exported_store(cell: str) -> str:
    """Return the row's `store_view_code`, for a file from which that column was deleted."""
    store = cell.strip().rpartition(".")[0]
    return "" if store == ADMIN else store


class Fingerprint:
    """A row as it was exported."""

    def __init__(self, cell: str, spelling: Spelling) -> None:
        """Raise ValueError for a cell that is not as it was written."""
        self.store, _, encoded = cell.strip().rpartition(".")
        try:
            packed = urlsafe_b64decode(encoded + "==")
        except binascii.Error as error:
            raise ValueError(cell) from error
        if not self.store or not packed.startswith(_column(_EXACT_SKU)) or len(packed) % _BYTES:
            raise ValueError(cell)

        self._spelling = spelling
        self._checksums = {packed[at : at + _BYTES] for at in range(0, len(packed), _BYTES)}
        self._filled = {checksum[:_COLUMN_BYTES] for checksum in self._checksums}

    def is_of(self, sku: str) -> bool:
        return _checksum(_EXACT_SKU, sku_key(sku)) in self._checksums

    def was_filled(self, column: str) -> bool:
        return _column(column) in self._filled

    def is_edited(self, column: str, cell: str) -> bool:
        if not cell or cell.isspace():
            return self.was_filled(column)
        return not self.was_filled(column) or not any(
            _checksum(column, reading) in self._checksums for reading in self._readings(cell)
        )

    def _readings(self, cell: str) -> Iterator[str]:
        text = _plain_text(cell)
        yield text
        if len(text) > _LONGEST_NUMBER_OR_DATE:
            return

        is_number = isinstance(cell, NumberCell)
        for number in _read(cell if is_number else text, self._spelling.number, _ANY_NUMBER):
            yield _number("number", Decimal(number))
            if is_number or _RESPELLED_NUMBER.fullmatch(text):
                yield _number("digits", Decimal(number))
        yield from map(_moment, map(str, _read(text, self._spelling.date, _ANY_DATE)))


def _forms(cell: str) -> Iterator[str]:
    """Yield what an unedited cell may read as, after a spreadsheet has saved it."""
    if isinstance(cell, NumberCell):
        yield _number("number", Decimal(cell))
        return

    text = _plain_text(cell)
    yield text
    if _LIKE_A_NUMBER.fullmatch(text):
        number = Decimal(text.replace(",", "."))
        kept = Context(_KEPT_DIGITS).plus(number)
        yield f"{kept.normalize():f}".replace(".", "," if "," in text else ".")
        yield _number("digits", kept)
        if abs(number) >= _LONG_NUMBER:
            yield _number("digits", Context(_SHOWN_DIGITS, "ROUND_HALF_UP").plus(number))
    elif _ISO_DATE.fullmatch(text):
        yield _moment(text)
        if " " in text:
            yield _moment(f"{text[:-2]}00")


def _read(
    text: str, by_file: Callable[[str], object], by_any: Sequence[Callable[[str], object]]
) -> Iterator[str]:
    """Yield what a number or date means in this file, or all it can mean if that is open."""
    try:
        yield str(by_file(text))
    except Refused:
        for read in by_any:
            with suppress(Refused):
                yield str(read(text))


def _plain_text(cell: str) -> str:
    return cell.replace("\r\n", "\n").replace("\r", "\n").strip()


def _number(kind: str, number: Decimal) -> str:
    return f"\0{kind} {number.normalize():f}"


def _moment(text: str) -> str:
    return "\0moment " + text.removesuffix(" 00:00:00")


def _checksum(column: str, text: str) -> bytes:
    return _column(column) + crc32(text.encode(errors="replace")).to_bytes(_BYTES - _COLUMN_BYTES)


@lru_cache(maxsize=4096)
def _column(column: str) -> bytes:
    return crc32(column.encode(errors="replace")).to_bytes(4)[:_COLUMN_BYTES]
