"""What a preset gives, and what the presets have in common."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from msgspec import Struct

from skuway.formats import units
from skuway.formats.availability import says_in_stock
from skuway.formats.cells import CLEAR
from skuway.formats.documents.document import Document
from skuway.formats.documents.flattening import ListCell, members_of
from skuway.formats.numbers import NumberCell, Numbers, without_zero_fraction
from skuway.formats.table import Row, Table
from skuway.formats.table.headers import HeaderSearch
from skuway.formats.table.record_table import open_records
from skuway.product.problem import Refused


class Item(Struct):
    """One product of a supplier's file."""

    row: Row
    """What the mapping's columns and formulas read."""
    fields: dict[str, str] = {}
    """What a preset makes of it, by column of Magento's CSV."""
    options: dict[str, str] = {}
    """By the supplier's name for it, each value by which this variant differs from the others."""
    features: dict[str, str] = {}
    """Other values by the supplier's name. They are taken where the shop knows name and value."""
    categories: list[tuple[str, ...]] = []
    """The supplier's paths. They are taken where the shop has them."""
    is_parent: bool = False
    other_rows: list[int] = []
    """The numbers of further rows that it was made of."""


class Amounts(NamedTuple):
    """Reads the numbers with which a preset computes, as the file spells them."""

    numbers: Numbers
    weight_unit: str
    """The shop's."""

    def number(self, text: str) -> Decimal | None:
        """None for a text that is no number. It goes on, to be refused with its cause."""
        try:
            return self.numbers.read(text)
        except Refused:
            return None

    def weight(self, cell: str, unit: str | None = None) -> str:
        """Shops write 0 for a weight that nobody has entered."""
        text, own_unit = units.split_unit(cell)
        unit = own_unit or unit or self.weight_unit
        try:
            converted = units.convert(self.numbers.read(text), unit, self.weight_unit)
        except Refused:
            # With its unit, it cannot pass for a number in the shop's.
            return cell and f"{text} {unit}"
        return NumberCell(f"{converted:.4f}") if converted else ""


class Preset(ABC):
    header: HeaderSearch
    """How a table of this format is told."""
    price_columns: tuple[str, ...] = ()
    """They show how the file spells its numbers."""
    vital_columns: tuple[tuple[str, ...], ...] = ()
    """A file lacks prices or stock unless it has one column of each of these groups."""

    def open_document(
        self, document: Document, records: str | None, wanted: Collection[str] | None
    ) -> Table:
        return open_records(document, records, self.header, wanted)

    @abstractmethod
    def recognizes(self, table: Table) -> bool:
        """Whether a file that was opened without a preset is surely of this format."""

    @abstractmethod
    def items(self, table: Table, amounts: Amounts) -> Iterator[Item]: ...


class Cells:
    """Finds a row's cells under any of the names that a format has had for them."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self.indexes = lru_cache(maxsize=None)(self._indexes)

    def __call__(self, row: Row, *headers: str) -> str:
        for index in self.indexes(headers):
            if (cell := row.cells[index]).strip():
                return cell if type(cell) is not str else cell.strip()
        return ""

    def has(self, *headers: str) -> bool:
        return bool(self.indexes(headers))

    def _indexes(self, headers: tuple[str, ...]) -> list[int]:
        return [index for index in map(self._table.find, headers) if index is not None]


def listed(members: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(filter(None, members)))
    return ListCell.of(distinct) if distinct else ""


def first_of(cell: str) -> str:
    return next(iter(members_of(cell)), "")


def path_of(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.split(">"))))


def flag_of(cell: str) -> str:
    """Return 1 or 0 for a flag that a spreadsheet has saved as `1.0` or `FAUX`."""
    word = says_in_stock(cell)
    return without_zero_fraction(cell) if word is None else str(int(word))


def sale(price: str, sale_price: str, *, is_known: bool) -> dict[str, str]:
    """Where the format can tell of a sale, a product that is on none loses its special price."""
    return {"price": price, "special_price": sale_price or (CLEAR if is_known and price else "")}


def without_count(is_in_stock: bool) -> dict[str, str]:
    """Magento sells a product that has no quantity only if it does not manage its stock."""
    if is_in_stock:
        return {"is_in_stock": "1", "manage_stock": "0", "use_config_manage_stock": "0"}
    return {"is_in_stock": "0", "manage_stock": "1"}
