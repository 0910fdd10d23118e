"""Making configurable products of the lines that share a parent's SKU."""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from skuway.formats.cells import quoted
from skuway.formats.documents.flattening import ListCell
from skuway.formats.magento_csv import columns
from skuway.formats.supplier.layout import PARENT_NAME, PARENT_SKU, Layout
from skuway.formats.supplier.lines import Cells, Line
from skuway.product.change import sku_key
from skuway.product.message import Message
from skuway.product.problem import Problem
from skuway.product.values import shown

_VARIATIONS, _, _AXES = columns.CONFIGURABLE
_IMAGES = "additional_images"
_FROM_FIRST_VARIANT = (columns.ATTRIBUTE_SET, "categories", "product_websites", _IMAGES)
_NOT_VISIBLE = "1"


class _Parent(Struct):
    sku: str
    first: Line | None = None
    """What it takes from its first variant, if it has no line of its own."""
    name: str = ""
    variants: list[str] = []
    refused: list[str] = []
    axes: list[str] = []
    images: list[str] = []
    """From rows that hold nothing else."""
    has_line: bool = False


class Variants:
    """See every line first, then ask for them in the order in which they can be written."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._parents: dict[str, _Parent] = {}

    def see(self, line: Line) -> None:
        cells = line.cells
        if not (parent_sku := cells.get(PARENT_SKU, "").strip()):
            return
        parent = self._parents.setdefault(sku_key(parent_sku), _Parent(parent_sku))
        parent.name = parent.name or cells.get(PARENT_NAME, "")
        if _only_adds_images(line):
            parent.images += _images(cells)
            return

        sku = cells.get(columns.SKU, "").strip()
        if sku and sku_key(sku) != sku_key(parent_sku):
            (parent.refused if line.fault else parent.variants).append(sku)
            parent.axes = list(dict.fromkeys((*parent.axes, *(line.axes or self._layout.vary_by))))
            if parent.first is None and not line.fault:
                shared = {one: cells[one] for one in (*_FROM_FIRST_VARIANT, "name") if one in cells}
                parent.first = Line(line.number, {"": shared}, implied=line.implied.copy())

    def in_order(self, lines: Iterable[Line]) -> Iterator[Line]:
        """Parents come last, after all their variants. `lines` is read twice."""
        for line in lines:
            if self._parent_described_by(line) is None and not _only_adds_images(line):
                yield self._as_variant(line) if PARENT_SKU in line.cells else line
        if not self._parents:
            return

        for line in lines:
            if parent := self._parent_described_by(line):
                parent.has_line = True
                yield self._completed(parent, line)
        for parent in self._parents.values():
            if parent.first and not parent.has_line:
                yield self._completed(parent, _made_up(parent, parent.first))

    def _parent_described_by(self, line: Line) -> _Parent | None:
        return self._parents.get(sku_key(line.cells.get(columns.SKU, "")))

    def _as_variant(self, line: Line) -> Line:
        cells = line.cells
        parent = self._parents[sku_key(cells[PARENT_SKU])]
        if "visibility" not in cells:
            cells["visibility"] = _NOT_VISIBLE
            line.implied.append("visibility")

        name = parent.name or (parent.first.cells.get("name") if parent.first else None)
        if name and "name" not in cells:
            options = (cells[code] for code in parent.axes if code in cells)
            cells["name"] = " - ".join(filter(None, (name, " / ".join(options))))
            line.implied.append("name")
        return line

    def _completed(self, parent: _Parent, line: Line) -> Line:
        cells = line.cells
        if parent.images:
            cells[_IMAGES] = ListCell.of([*_images(cells), *parent.images])
        if not parent.variants:
            if parent.refused and not line.fault:
                cause = Message("Its child %(child)s was refused.", child=shown(parent.refused[0]))
                line.fault = Problem("unknown_child", cause)
            return line

        line.implied = [field for field in line.implied if field != columns.TYPE]
        axes = (f"{code}={position}" for position, code in enumerate(parent.axes))
        cells[columns.TYPE] = "configurable"
        cells[_AXES] = self._layout.list_separator.join(axes)
        cells[_VARIATIONS] = "|".join(
            f"sku={quoted(sku)}" for sku in dict.fromkeys(parent.variants)
        )
        return line


def _made_up(parent: _Parent, first: Line) -> Line:
    """A parent without a line or a name of its own starts with its first variant's name."""
    cells = first.cells | {columns.SKU: parent.sku}
    if parent.name:
        cells["name"] = parent.name
    return Line(first.number, {"": cells}, implied=first.implied + ["name"] * (not parent.name))


def _only_adds_images(line: Line) -> bool:
    given = line.cells.keys() - line.implied
    return not line.fault and given - {PARENT_NAME} == {PARENT_SKU, _IMAGES}


def _images(cells: Cells) -> tuple[str, ...]:
    images = cells.get(_IMAGES)
    return images.members if isinstance(images, ListCell) else ()
