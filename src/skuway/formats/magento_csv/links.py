"""Related products, cross-sells and up-sells."""

from collections.abc import Mapping
from functools import partial

from skuway.formats.cells import CLEAR, split_list
from skuway.formats.magento_csv.context import Aspect, RowReading, Rows, added, joined, side_list
from skuway.product.change import ADMIN, Link, Members, ProductChange
from skuway.product.structure import Structure

KINDS = ("related", "crosssell", "upsell")


def read(kind: str, cells: Mapping[str, str], row: RowReading) -> None:
    row.warn_if_alone(cells, f"{kind}_position", f"{kind}_skus")
    if cells.get(f"{kind}_skus") == CLEAR:
        row.change.links[kind] = Members(exact=True)
    elif cell := cells.get(f"{kind}_skus"):
        skus = split_list(cell, row.spelling.separator)
        positions = row.spelling.positions(cells.get(f"{kind}_position", ""), len(skus), cleared=0)
        links = (link for link in map(Link, skus, positions) if link.sku)
        row.change.links[kind] = added(row.change.links.get(kind), cell, links)


def convert(change: ProductChange, rows: Rows, structure: Structure) -> None:
    for kind in KINDS:
        if members := change.links.get(kind):
            rows[ADMIN][f"{kind}_skus"] = joined(members, (link.sku for link in members.put))
            rows[ADMIN][f"{kind}_position"] = side_list(link.position for link in members.put)


ASPECTS = [
    Aspect((f"{kind}_skus", f"{kind}_position"), partial(read, kind), is_global=True)
    for kind in KINDS
]
