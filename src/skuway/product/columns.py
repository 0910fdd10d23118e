"""Rows of a table by column, so that they can be compared with a shop before they are changes."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from skuway.product.change import ProductChange, Value


class ValueColumn(Struct):
    """The default values of one attribute."""

    code: str
    read: Callable[[str], Value]
    """Takes a cell that is not empty. Raises Refused."""


class PartColumn(Struct):
    """Any other column, such as the categories or the quantity."""

    read: Callable[[str], ProductChange]
    """Returns the change of a row that has only this cell."""


class ProductColumns(Struct):
    """Products that take one row each."""

    numbers: Sequence[int]
    skus: Sequence[str]
    cells: list[Sequence[str]]
    """For each of the table's columns, those of all these rows."""
