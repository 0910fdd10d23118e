"""A supplier's file as product changes."""

from collections.abc import Iterator, Mapping
from decimal import Decimal
from pathlib import Path

from msgspec.structs import replace

from skuway.formats.archives import ZipArchive
from skuway.formats.documents.flattening import loose_name
from skuway.formats.logidav_lists import give_unclaimed_roles
from skuway.formats.magento_csv.columns import SKU
from skuway.formats.magento_csv.reader import ProductTable
from skuway.formats.options import ReadOptions
from skuway.formats.supplier.layout import Layout
from skuway.formats.supplier.mapped_table import MappedTable
from skuway.formats.supplier.opening import open_supplier_table
from skuway.formats.supplier.presets import PRESETS
from skuway.formats.table import column_name
from skuway.formats.table.headers import HeaderSearch
from skuway.formats.table.rows import PROBLEM
from skuway.product.change import ADMIN, Members, ProductChange, SourceItem
from skuway.product.message import Message
from skuway.product.problem import Origin, Problem, Unreadable
from skuway.product.spreadsheet_damage import is_row_of_totals, row_of_totals
from skuway.product.structure import Structure
from skuway.product.types import PARENT_TYPES
from skuway.product.values import shown


class SupplierFile:
    """Making it checks that the file is whole, and computes its formulas."""

    def __init__(
        self, path: Path, name: str, layout: Layout, structure: Structure, first: int | None = None
    ) -> None:
        """With `first`, only so many rows become changes."""
        search = PRESETS[layout.preset] if layout.preset else _header_search(layout, name)
        self._opened = open_supplier_table(path, name, layout, search, set(layout.used_headers()))
        self._layout, self._structure = layout, structure
        self._mapped = MappedTable(self._opened.table, layout, structure, first)
        options = ReadOptions(
            layout.encoding, layout.decimal_mark, layout.date_order, layout.list_separator
        )
        self._table = ProductTable(self._mapped, options)
        self.count = self._table.count
        self.holds_refused_rows = self._opened.table.columns[:1] == [PROBLEM]
        self.passed_over = self._mapped.passed_over
        """The rows for which the filter is false."""

    def changes(self) -> Iterator[ProductChange]:
        archive = self._opened.archive
        for change in self._table.changes(self._structure):
            row = (change.origin and change.origin.row) or 0
            change.origin = self._mapped.origin_of(row)
            change.new_only = self._mapped.new_only(row, change.sku)
            self._replace_lists(change)
            if isinstance(archive, ZipArchive):
                _take_images(change, archive)
            give_unclaimed_roles(change.images.put if change.images else [])
            if self._layout.stock_source:
                _move_stock(change, self._layout.stock_source)
            _refuse_a_total(change)
            change.problems = [self._in_suppliers_words(one, change) for one in change.problems]
            yield change

    def warnings(self) -> list[Problem]:
        warnings = self._table.warnings(self._structure)
        if self.passed_over:
            cause = Message("Rows that the filter passed over: %(count)s.", count=self.passed_over)
            warnings.append(
                Problem("filtered", cause, origin=Origin(self._table.name), warning=True)
            )
        return warnings

    def write_refused(self, reasons: Mapping[int, str], path: Path) -> None:
        """Write the supplier's own rows, with those that share a SKU or a parent with them."""
        source = self._opened.table
        refused = {
            row.number: reasons[number]
            for row in source.scan()
            if (number := source.origin(row).row or 0) in reasons
        }
        numbers = self._mapped.rows_beside(refused)
        rows = (row for row in source.scan() if row.number in numbers)
        source.write_copy(path, ((row, refused.get(row.number, "")) for row in rows))

    def _replace_lists(self, change: ProductChange) -> None:
        """As in a Logidav file, a list that the supplier fills replaces the old one."""
        lists = {
            "categories": change.categories,
            "additional_images": change.images,
            **{f"{kind}_skus": members for kind, members in change.links.items()},
        }
        layout = self._layout
        for field, members in lists.items():
            # A preset gives only the categories that the shop has, which may not be all.
            is_given = layout.gives(field) or (layout.preset and field != "categories")
            if members and is_given and field not in layout.fixed:
                members.exact = True

    def _in_suppliers_words(self, problem: Problem, change: ProductChange) -> Problem:
        if problem.code in ("ambiguous_number", "ambiguous_date"):
            problem = replace(problem, remedy=Message("Say which in the supplier's mapping."))
        origin = problem.origin
        if origin is None or origin.file == self._table.name:
            origin = self._mapped.origin_of(origin.row) if origin and origin.row else change.origin
        field = problem.field or ""
        header = None if field in self._layout.formulas else self._layout.header_of(field)
        return replace(problem, field=header or problem.field, origin=origin)


def _header_search(layout: Layout, name: str) -> HeaderSearch:
    """The header is the row that has the columns by which a row finds its product."""
    headers = layout.headers_for(layout.match_by or SKU)
    if not headers:
        cause = Message("None of the supplier's columns is mapped to the SKU.")
        raise Unreadable(Problem("no_sku_column", cause, Message("Map one."), origin=Origin(name)))

    needed = {loose_name(column_name(header)) for header in headers}
    return HeaderSearch(
        lambda columns: needed.issubset(map(loose_name, columns)),
        Message('the column "%(sku_header)s"', sku_header='", "'.join(headers)),
        layout.header_row,
    )


def _take_images(change: ProductChange, archive: ZipArchive) -> None:
    if not (gallery := change.images):
        return
    found = []
    for image in gallery.put:
        if "://" not in image.source:
            image.content = archive.image(image.source)
        if image.content is None and "://" not in image.source:
            cause = Message("The archive has no image %(name)s.", name=shown(image.source))
            problem = Problem("image_missing", cause, "", "additional_images", warning=True)
            change.problems.append(replace(problem, sku=change.sku))
        else:
            found.append(image)
    # A list with a hole must not take away the images that the product has.
    is_whole = len(found) == len(gallery.put)
    change.images = Members(found, exact=gallery.exact and is_whole) if found or is_whole else None


def _move_stock(change: ProductChange, source: str) -> None:
    """Put the quantity and the availability in an inventory source, and leave the default one."""
    quantity, flag = change.stock.pop("qty", None), change.stock.pop("is_in_stock", None)
    if change.type_id not in PARENT_TYPES and (quantity is not None or flag is not None):
        item = SourceItem(
            source,
            None if quantity is None else Decimal(str(quantity)),
            None if flag is None else bool(flag),
        )
        change.sources = change.sources or Members()
        change.sources.put.append(item)


def _refuse_a_total(change: ProductChange) -> None:
    name = change.values.get(ADMIN, {}).get("name")
    if is_row_of_totals(change.sku, str(name or "")):
        change.problems.append(replace(row_of_totals(), sku=change.sku))
