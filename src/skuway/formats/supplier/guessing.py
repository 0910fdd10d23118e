"""A first mapping, from a sample file."""

from itertools import islice
from pathlib import Path
from typing import NamedTuple

from skuway.formats.availability import says_in_stock
from skuway.formats.documents.flattening import KEY
from skuway.formats.magento_csv.attributes import attribute_of
from skuway.formats.magento_csv.columns import SKU
from skuway.formats.supplier.layout import LISTS, Column, Layout, PresetName
from skuway.formats.supplier.opening import open_supplier_table
from skuway.formats.supplier.presets import PRESETS
from skuway.formats.supplier.vocabulary import Vocabulary
from skuway.formats.table import Table
from skuway.formats.table.headers import HeaderSearch
from skuway.formats.table.record_table import RecordTable
from skuway.product.message import Message
from skuway.product.structure import Structure

EXAMPLE_CHARACTERS = 60

_EXAMPLE_ROWS = 20
_LAST_RESORTS_FOR_SKU = (KEY, "id", "@id", "code", "@code")


class Guess(NamedTuple):
    columns: list[Column]
    records: str | None
    """In XML or JSON, what was taken for a product."""
    preset: PresetName | None
    """The preset that the file looks made for, if it was read without one."""


def guess_layout(path: Path, name: str, layout: Layout, structure: Structure) -> Guess:
    """`layout` says how the file is written. With a preset, the columns are only listed."""
    vocabulary = Vocabulary(structure)

    def is_header(columns: list[str]) -> int:
        """Any row with two cells may be the header. Each usual name in it makes that likelier."""
        filled = list(filter(None, columns))
        named = set(map(vocabulary.likely, filled[:200])) - {None}
        return 1 + len(named) + (SKU in named) if len(filled) > 1 or named == {SKU} else 0

    search = HeaderSearch(is_header, Message("at least two columns"), layout.header_row)
    preset = layout.preset and PRESETS[layout.preset]
    opened = open_supplier_table(path, name, layout, preset or search, wanted=None)
    table = opened.table
    rows = list(islice(table.scan(), _EXAMPLE_ROWS))
    fields = {} if preset else _fields(table, vocabulary, structure)

    columns = []
    for index, header in enumerate(table.titles):
        example = next(filter(None, (row.cells[index].strip() for row in rows)), "")
        field = fields.get(index)
        if header:
            only_wraps = not example and f"{header}/" in "\n".join(table.titles)
            field = field if _fits(field, example, structure) and not only_wraps else None
            columns.append(Column(header, field, None, example[:EXAMPLE_CHARACTERS]))
    if preset:
        return Guess(columns, None, None)

    fitting = next((name for name, one in PRESETS.items() if one.recognizes(table)), None)
    return Guess(columns, table.pattern if isinstance(table, RecordTable) else None, fitting)


def _fits(field: str | None, example: str, structure: Structure) -> bool:
    """`Availability` may hold a date, and a guess must not make products wait for their brands."""
    if field == "is_in_stock":
        return example in ("", "0", "1") or says_in_stock(example) is not None
    return field != "manufacturer" or bool(structure.attributes[field].option(example))


def _fields(table: Table, vocabulary: Vocabulary, structure: Structure) -> dict[int, str]:
    """By index, the columns' fields. An exact name goes before a likely one."""
    around = table.ancestors if isinstance(table, RecordTable) else set()
    own = {at: title for at, title in enumerate(table.titles) if title.split("/")[0] not in around}

    def exact(header: str) -> str | None:
        attribute = attribute_of(table.columns[table.titles.index(header)], structure)
        return vocabulary.exact(header) or (attribute.code if attribute else None)

    def last_resort(header: str) -> str | None:
        return SKU if header.rpartition(":")[2].lower() in _LAST_RESORTS_FOR_SKU else None

    fields: dict[int, str] = {}
    for field_of in (exact, vocabulary.likely, last_resort):
        for index, header in own.items():
            field = field_of(header) if header and index not in fields else None
            if field and (field in LISTS or field not in fields.values()):
                fields[index] = field
    return fields
