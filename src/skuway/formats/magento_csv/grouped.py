"""The members of a grouped product, with their default quantities."""

from collections.abc import Iterator, Mapping

from skuway.formats.cells import CLEAR, split_list
from skuway.formats.magento_csv import columns
from skuway.formats.magento_csv.context import Aspect, RowReading, Rows, Spelling, added, side_list
from skuway.formats.numbers import plain
from skuway.product.change import ADMIN, Link, ProductChange
from skuway.product.structure import Structure

SKUS, POSITIONS = columns.GROUPED
KIND = "associated"


def read(cells: Mapping[str, str], row: RowReading) -> None:
    row.warn_if_alone(cells, POSITIONS, SKUS)
    if cell := cells.get(SKUS):
        members = _members(cell, cells, row.spelling)
        row.change.links[KIND] = added(row.change.links.get(KIND), cell, members)


def convert(change: ProductChange, rows: Rows, structure: Structure) -> None:
    if members := change.links.get(KIND):
        rows[ADMIN][SKUS] = ",".join(
            link.sku if link.quantity is None else f"{link.sku}={plain(link.quantity)}"
            for link in members.put
        )
        rows[ADMIN][POSITIONS] = side_list(link.position for link in members.put)


def _members(cell: str, cells: Mapping[str, str], spelling: Spelling) -> Iterator[Link]:
    entries = list(filter(None, split_list(cell)))
    positions = spelling.positions(cells.get(POSITIONS, ""), len(entries))
    for place, (entry, position) in enumerate(zip(entries, positions, strict=True), 1):
        sku, _, quantity = entry.rpartition("=") if "=" in entry else (entry, "", "")
        quantity = quantity or cells.get(columns.GROUPED_QUANTITY, "")
        yield Link(
            sku.strip(),
            place if position is None else position,
            spelling.number(quantity) if quantity.strip() not in ("", CLEAR) else None,
        )


ASPECT = Aspect((*columns.GROUPED, columns.GROUPED_QUANTITY), read, is_global=True)
