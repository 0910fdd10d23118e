"""What the aspects share: how one file is spelled, and the row that is being read."""

from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from itertools import zip_longest
from typing import TypeAlias, TypeVar

from msgspec import Struct

from skuway.formats.cells import CLEAR, split_list
from skuway.formats.currencies import price_currencies
from skuway.formats.dates import Dates
from skuway.formats.numbers import Numbers, plain, without_zero_fraction
from skuway.product.change import Members, ProductChange
from skuway.product.message import Message
from skuway.product.problem import Origin, Problem
from skuway.product.structure import Structure
from skuway.product.values import refusal, shown, whole_number, yes_or_no

Member = TypeVar("Member")

Rows: TypeAlias = dict[str, dict[str, str]]
"""One product's rows: by store view code, then by column. The default row is under `admin`."""

_OTHER_WORDS = {"oui": 1, "vrai": 1, "ja": 1, "wahr": 1, "y": 1}
_OTHER_WORDS |= {"non": 0, "faux": 0, "nein": 0, "falsch": 0, "n": 0}


class Spelling:
    """How one file writes its values, and the shop that they are about."""

    def __init__(
        self, structure: Structure, numbers: Numbers, dates: Dates, separator: str = ","
    ) -> None:
        self.structure = structure
        self.numbers = numbers
        self.currencies = price_currencies(structure)
        self.number = numbers.read
        self.date = dates.read
        self.separator = separator
        self.roots = frozenset(one.path[0].casefold() for one in structure.categories if one.path)

    def whole_number(self, text: str) -> int:
        return whole_number("", self.number(text))

    def flag(self, text: str) -> int:
        word = without_zero_fraction(text).lower()
        return _OTHER_WORDS[word] if word in _OTHER_WORDS else yes_or_no("", word)

    def positions(self, text: str, count: int, cleared: int | None = None) -> list[int | None]:
        """Read the list of positions that stands beside a list of `count` members."""
        if not text:
            return [None] * count
        return [
            cleared if position == CLEAR else self.whole_number(position) if position else None
            for position in self.beside(text, count)
        ]

    def beside(self, text: str, count: int) -> list[str]:
        if text == CLEAR:
            return [CLEAR] * count
        members = split_list(text, self.separator) if count != 1 else [text.strip(", ")]
        if any(members[count:]):
            cause = Message(
                "%(text)s has %(count)s entries for a list of %(other)s.",
                text=shown(text),
                count=len(members),
                other=count,
            )
            raise refusal(
                "lists_differ", None, cause, Message("Give one for each, in the same order.")
            )
        return [member or "" for member, _ in zip_longest(members[:count], range(count))]


class RowReading(Struct):
    """One row on its way into a change."""

    change: ProductChange
    spelling: Spelling
    origin: Origin | None
    store: str
    is_translation: bool = False
    """The row gives a store view's own texts for a product that is described elsewhere."""

    def warn(self, code: str, field: str, cause: str, remedy: str = "") -> None:
        sku = self.change.sku
        problem = Problem(code, cause, remedy, field, sku, self.origin, warning=True)
        if problem not in self.change.problems:
            self.change.problems.append(problem)

    def warn_if_alone(self, cells: Mapping[str, str], column: str, beside: str) -> None:
        """A list of positions or labels says nothing without the list that it stands beside."""
        if beside not in cells and cells.get(column, CLEAR) != CLEAR:
            cause = Message(
                "Not imported: it describes %(beside)s, which this row leaves empty.", beside=beside
            )
            self.warn("list_missing", column, cause, Message("Fill in both."))

    def warn_of_global_clear(self, column: str) -> None:
        cause = Message("All store views share this value, so one view cannot clear it. It stays.")
        self.warn("not_by_store", column, cause, Message("Clear it as the default."))

    def warn_of_two_values(self, column: str) -> None:
        cause = Message(
            "The product is given two different values for this. The later one is used."
        )
        self.warn("repeated_value", column, cause)


class Aspect(Struct, frozen=True):
    """Columns that are read together. `read` gets those of their cells that are filled."""

    columns: tuple[str, ...]
    read: Callable[[Mapping[str, str], RowReading], None]
    is_global: bool = False
    """All store views share these, so a view's row cannot clear them."""


def added(earlier: Members[Member] | None, cell: str, new: Iterable[Member]) -> Members[Member]:
    """Add a cell's members to those of the product's earlier rows. `new` must be lazy."""
    if cell == CLEAR:
        return Members(exact=True)
    if earlier is None:
        return Members(put=list(new))
    earlier.put.extend(member for member in new if member not in earlier.put)
    return earlier


def joined(members: Members[Member], texts: Iterable[str], separator: str = ",") -> str:
    """Return the cell for a collection, given its members as text."""
    return CLEAR if members.exact and not members.put else separator.join(texts)


def side_list(values: Iterable[str | int | None]) -> str:
    """Return the cell for a list that stands beside another, such as positions."""
    texts = ["" if value is None else str(value) for value in values]
    return ",".join(texts) if any(texts) else ""


def pairs(**values: str | int | Decimal | None) -> str:
    """Write `a=1,b=2`. A separator in a value would break Magento's reading, so it is left out."""
    return ",".join(
        f"{key}={without_separators(value) if isinstance(value, str) else plain(value)}"
        for key, value in values.items()
        if value is not None
    )


def without_separators(text: str) -> str:
    return text.replace(",", "").replace("|", "").replace(";", "")
