"""Collects the chain's rows into one file, whose columns are known only at the end."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from msgspec.structs import replace

from skuway.formats.magento_csv import columns
from skuway.formats.magento_csv.attributes import add_to_additional
from skuway.formats.magento_csv.chain import Chain, site_converters
from skuway.formats.spool import Spool
from skuway.formats.table.writing import write_csv_table
from skuway.product.change import Image, ProductChange
from skuway.product.structure import Structure

_FIRST = (columns.SKU, columns.STORE, columns.ATTRIBUTE_SET, columns.TYPE)
_LEADING = ("name", "price", "product_online", "qty", "categories", "product_websites")
_LAST = (columns.ADDITIONAL, columns.ITEM, columns.DETAILS, columns.EXPORT)

_HARMED_BY_AN_EMPTY_CELL = {
    "product_online": "status",
    "url_key": "url_key",
    **{column: field for field, column in columns.STOCK_COLUMN_OF.items()},
}
"""Given an empty cell, Magento disables the product, makes a new URL key, or resets its stock."""
_FITS_IN_A_PAIR = re.compile(r'(?!.*,,)[^\s=",]([^="]*[^\s=",])?', re.DOTALL)


class Sheet:
    """Rows under the columns that at least one of them fills."""

    def __init__(self) -> None:
        self.row_count = 0
        self.product_count = 0
        self.filled: Counter[str] = Counter()
        self._rows: Spool[dict[str, str]] = Spool()

    def add(self, rows: list[dict[str, str]]) -> None:
        self.product_count += 1
        for row in rows:
            cells = {column: cell for column, cell in row.items() if cell}
            self.filled.update(cells.keys())
            self._rows.append(cells)
            self.row_count += 1

    def header(self) -> list[str]:
        middle = [one for one in dict.fromkeys((*_LEADING, *self.filled)) if one not in _LAST]
        return [*dict.fromkeys((*_FIRST, *(one for one in (*middle, *_LAST) if self.filled[one])))]

    def __iter__(self) -> Iterator[dict[str, str]]:
        return iter(self._rows)

    def cells(self, header: list[str]) -> Iterator[list[str]]:
        return ([row.get(column, "") for column in header] for row in self)


class ImportCsv:
    """A file for Magento's importer, from which our reader gets back each change as it was."""

    def __init__(self, structure: Structure, keep_image: Callable[[str, bytes], str]) -> None:
        """`keep_image` is given an image that a change carries, and returns its new source."""
        self._chain = Chain(structure, site_converters())
        self._keep_image = keep_image
        self._sheet = Sheet()
        # Magento refuses an update in which the cell of a required attribute is empty.
        self._required = {
            columns.COLUMN_OF.get(code, code): code
            for code, attribute in structure.attributes.items()
            if attribute.required and attribute.backend != "static"
        }
        self._sparse: set[str] = set()

    @property
    def count(self) -> int:
        return self._sheet.product_count

    def add(self, change: ProductChange, item: int, *, is_new: bool = False) -> int:
        """Add the change of one numbered item, and return the row in which it starts."""
        if change.images and any(image.content is not None for image in change.images.put):
            images = replace(change.images, put=list(map(self._kept, change.images.put)))
            change = replace(change, images=images)

        rows = self._chain.rows(change, is_new=is_new)
        for row in rows:
            row[columns.ITEM] = str(item)
        self._sparse |= _HARMED_BY_AN_EMPTY_CELL.keys() - rows[0].keys()
        if not is_new:
            self._sparse |= self._required.keys() - rows[0].keys()
        self._sheet.add(rows)
        return self._sheet.row_count - len(rows) + 2

    def write(self, path: Path) -> None:
        sparse = {
            column: code
            for column, code in (self._required | _HARMED_BY_AN_EMPTY_CELL).items()
            if column in self._sparse and self._sheet.filled[column]
        }
        sheet = self._without(sparse) if sparse else self._sheet
        header = sheet.header()
        write_csv_table(path, header, sheet.cells(header))

    def _without(self, sparse: dict[str, str]) -> Sheet:
        """Move the columns that some products leave empty into `additional_attributes`."""
        sheet = Sheet()
        for row in self._sheet:
            for column, code in sparse.items():
                if _FITS_IN_A_PAIR.fullmatch(row.get(column, "")):
                    add_to_additional(row, code, row.pop(column))
            sheet.add([row])
        return sheet

    def _kept(self, image: Image) -> Image:
        if image.content is None:
            return image
        return replace(image, source=self._keep_image(image.source, image.content), content=None)
