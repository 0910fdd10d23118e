"""The column that holds what Magento's columns cannot say.

Magento's CSV has no way to write a list that replaces the old one, a comma in a category's
name, or a value that ends in a space. The writer reads each product's rows back, and puts each
field that came back otherwise into this column, with a checksum of what did come back. The
reader takes the field from here only while that checksum holds, so an edited cell wins.
"""

from collections.abc import Iterator
from typing import Any
from zlib import crc32

from msgspec import MsgspecError, Struct

from skuway.formats.magento_csv.columns import DETAILS
from skuway.product.change import Members, ProductChange
from skuway.product.compounds import fold_compounds, only_adds
from skuway.product.encoding import from_json, to_json
from skuway.product.fields import Fields, differing, flatten, split_field
from skuway.product.message import Message
from skuway.product.problem import Problem

_FIELDS = [one for one in ProductChange.__struct_fields__ if one not in ("values", "origin")]
_ABSENT = ("absent",)


class Details(Struct):
    change: ProductChange
    checksums: dict[str, int]
    """By field of the change, or by `store view/attribute` for a value."""


def details_cell(meant: ProductChange, read_back: ProductChange) -> str:
    details = Details(ProductChange(""), {})
    for key in _differing(meant, read_back):
        details.checksums[key] = _checksum(read_back, key)
        _put(details.change, key, _get(meant, key))
    return to_json(details).decode() if details.checksums else ""


def apply_details(cell: str, change: ProductChange) -> None:
    if not cell.strip():
        return
    try:
        details = from_json(cell, Details)
    except (MsgspecError, RecursionError, ArithmeticError):
        cause = Message("The cell is not as Skuway wrote it.")
        change.problems.append(
            Problem("bad_details", cause, Message("Empty it."), DETAILS, change.sku, change.origin)
        )
        return

    edited = []
    for key, checksum in details.checksums.items():
        if ("/" in key or key in _FIELDS) and _checksum(change, key) == checksum:
            _put(change, key, _get(details.change, key))
        else:
            edited.append(key)
    if edited:
        cause = Message(
            "Its word on %(edited)s is set aside, since those cells were edited.",
            edited=", ".join(edited),
        )
        change.problems.append(
            Problem("details_set_aside", cause, "", DETAILS, change.sku, change.origin, True)
        )


def unwritten(cell: str) -> ProductChange:
    """Return the fields that a row's other cells could not say in full."""
    try:
        return from_json(cell, Details).change
    except (MsgspecError, RecursionError, ArithmeticError):
        return ProductChange("")


def _differing(meant: ProductChange, read_back: ProductChange) -> Iterator[str]:
    yield from (one for one in _FIELDS if not _alike(getattr(meant, one), getattr(read_back, one)))
    if meant.values != read_back.values:
        for field in differing(_values(meant), _values(read_back)):
            code, store = split_field(field)
            yield f"{store}/{code}"


def _values(change: ProductChange) -> Fields:
    return flatten(ProductChange(change.sku, values=change.values))


def _alike(meant: Any, read_back: Any) -> bool:
    """Options and the like that only add are alike if they would make the same from nothing."""
    if meant == read_back:
        return True
    if not (isinstance(meant, Members) and isinstance(read_back, Members) and only_adds(meant)):
        return False
    nothing = Members[Any](exact=True)
    return fold_compounds(nothing, meant) == fold_compounds(nothing, read_back)


def _checksum(change: ProductChange, key: str) -> int:
    if key == "problems":
        # Their rows and wording depend on where the product stands in the file.
        return crc32(to_json(sorted({problem.code for problem in change.problems})))
    if key == "stock":
        return crc32(to_json(sorted(change.stock.items())))
    return crc32(to_json(_get(change, key)))


def _get(change: ProductChange, key: str) -> Any:
    store, is_value, code = key.partition("/")
    return change.values.get(store, {}).get(code, _ABSENT) if is_value else getattr(change, key)


def _put(change: ProductChange, key: str, value: Any) -> None:
    store, is_value, code = key.partition("/")
    if not is_value:
        setattr(change, key, value)
    elif value is not _ABSENT:
        change.values.setdefault(store, {})[code] = value
    elif store in change.values:
        change.values[store].pop(code, None)
        if not change.values[store]:
            del change.values[store]
