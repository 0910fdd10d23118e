"""A supplier's spreadsheet as product changes."""

from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from skuway.formats.logidav_lists import give_unclaimed_roles
from skuway.formats.magento_csv.columns import SKU
from skuway.formats.magento_csv.reader import ProductTable
from skuway.formats.options import ReadOptions
from skuway.formats.supplier.layout import Layout
from skuway.formats.supplier.mapped_table import MappedTable
from skuway.formats.table import column_name, open_table
from skuway.product.change import ADMIN, ProductChange
from skuway.product.message import Message
from skuway.product.problem import Origin, Problem, Unreadable
from skuway.product.spreadsheet_damage import is_row_of_totals, row_of_totals
from skuway.product.structure import Structure


class SupplierFile:
    """Making it checks that the file is whole."""

    def __init__(self, path: Path, name: str, layout: Layout) -> None:
        sku_header = layout.header_of(SKU)
        if sku_header is None:
            cause = Message("None of the supplier's columns is mapped to the SKU.")
            raise Unreadable(
                Problem("no_sku_column", cause, Message("Map one."), origin=Origin(name))
            )

        table = open_table(
            path,
            name=name,
            encoding=layout.encoding,
            is_header=lambda columns: column_name(sku_header) in columns,
            expected=Message('the column "%(sku_header)s"', sku_header=sku_header),
        )
        options = ReadOptions(
            layout.encoding, layout.decimal_mark, layout.date_order, layout.list_separator
        )
        self._layout = layout
        self._mapped = MappedTable(table, layout)
        self._table = ProductTable(self._mapped, options)
        self.count = self._table.count

    def changes(self, structure: Structure) -> Iterator[ProductChange]:
        for change in self._table.changes(structure):
            self._replace_lists(change)
            row = (change.origin and change.origin.row) or 0
            change.new_only = self._mapped.new_only(row, is_parent=change.variants is not None)
            _refuse_a_total(change)
            change.problems = list(map(self._in_suppliers_words, change.problems))
            yield change

    def warnings(self, structure: Structure) -> list[Problem]:
        return self._table.warnings(structure)

    def _replace_lists(self, change: ProductChange) -> None:
        """As in a Logidav file, a list that the supplier fills replaces the old one."""
        lists = {
            "categories": change.categories,
            "additional_images": change.images,
            **{f"{kind}_skus": members for kind, members in change.links.items()},
        }
        for field, members in lists.items():
            if members and self._layout.header_of(field) and field not in self._layout.fixed:
                members.exact = True

        give_unclaimed_roles(change.images.put if change.images else [])

    def _in_suppliers_words(self, problem: Problem) -> Problem:
        if problem.code.startswith("ambiguous_"):
            problem = replace(problem, remedy=Message("Say which in the supplier's mapping."))
        return replace(problem, field=self._layout.header_of(problem.field or "") or problem.field)


def _refuse_a_total(change: ProductChange) -> None:
    name = change.values.get(ADMIN, {}).get("name")
    if is_row_of_totals(change.sku, str(name or "")):
        change.problems.append(replace(row_of_totals(), sku=change.sku, origin=change.origin))
