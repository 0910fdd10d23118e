"""Pacemaker's files of attribute sets, attributes and categories."""

from skuway.formats.options import ReadOptions
from skuway.formats.structure_files.attribute_sets import read_attribute_sets
from skuway.formats.structure_files.attributes import read_attributes
from skuway.formats.structure_files.categories import read_categories
from skuway.formats.table import Table
from skuway.product.structure_change import StructureChange

# By the column that tells the kind. An attribute file names sets too, so it is tried first.
_READERS = {
    "attribute_code": read_attributes,
    "path": read_categories,
    "attribute_set_name": read_attribute_sets,
}


def is_structure(columns: list[str]) -> bool:
    return "sku" not in columns and any(column in columns for column in _READERS)


def read_structure_file(table: Table, options: ReadOptions) -> list[StructureChange]:
    """Return a change for each set, attribute or category, made of all the rows that name it."""
    table.refuse_repeated(table.columns)
    read = next(read for column, read in _READERS.items() if column in table.columns)
    return list(read(table, options))
