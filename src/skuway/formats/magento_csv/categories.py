"""The categories that a product is in, by path."""

from collections.abc import Mapping
from functools import lru_cache

from skuway.formats.cells import CLEAR, join_path, split_list, split_paths
from skuway.formats.magento_csv import columns
from skuway.formats.magento_csv.context import Aspect, RowReading, Rows, added, side_list
from skuway.product.change import ADMIN, Category, Members, ProductChange
from skuway.product.structure import Structure

PATHS, POSITIONS, IDS = columns.CATEGORIES

# A catalog repeats a few hundred of these cells on all its rows.
_split_paths = lru_cache(maxsize=4096)(split_paths)


def read(cells: Mapping[str, str], row: RowReading) -> None:
    change, spelling = row.change, row.spelling
    row.warn_if_alone(cells, POSITIONS, PATHS)
    if CLEAR in (cells.get(PATHS), cells.get(IDS)):
        change.categories = Members(exact=True)

    if (cell := cells.get(PATHS, CLEAR)) != CLEAR:
        paths = _split_paths(cell, spelling.roots, spelling.separator)
        positions = spelling.positions(cells.get(POSITIONS, ""), len(paths), cleared=0)
        change.categories = added(change.categories, cell, map(Category, paths, positions))
    if (cell := cells.get(IDS, CLEAR)) != CLEAR:
        ids = map(spelling.whole_number, filter(None, split_list(cell, spelling.separator)))
        change.categories = added(change.categories, cell, map(Category, ids))


def convert(change: ProductChange, rows: Rows, structure: Structure) -> None:
    if not change.categories:
        return
    # Magento would cut a path at a comma, and create a category for each half.
    written = [
        (join_path(category.reference), category.position)
        for category in change.categories.put
        if isinstance(category.reference, tuple) and "," not in "".join(category.reference)
    ]
    rows[ADMIN][PATHS] = ",".join(path for path, _ in written)
    rows[ADMIN][POSITIONS] = side_list(position for _, position in written)


ASPECT = Aspect(columns.CATEGORIES, read, is_global=True)
