"""A preset's values in the shop's terms.

Nobody has chosen these columns, so a brand or a category that the shop lacks keeps no product
waiting. It is left out, and a warning says so.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache

from skuway.formats.cells import join_path
from skuway.formats.documents.flattening import ListCell
from skuway.formats.magento_csv.attributes import attribute_of
from skuway.formats.supplier.presets.base import Item
from skuway.formats.supplier.vocabulary import BARCODE, Vocabulary
from skuway.formats.table import column_name
from skuway.product.message import Message
from skuway.product.problem import Origin, Problem
from skuway.product.structure import Attribute, Structure, name_key
from skuway.product.values import refusal, shown

OPTION = "Option "
"""With an option's name, the header under which the mapping can give its attribute."""

_EXAMPLES = 5


class PresetValues:
    def __init__(self, name: str, structure: Structure, mapped: dict[str, str]) -> None:
        self._name, self._structure, self._mapped = name, structure, mapped
        self._attribute = lru_cache(maxsize=5000)(self._find_attribute)
        self._category = lru_cache(maxsize=5000)(self._find_category)
        self._left_out: dict[str, dict[str, None]] = defaultdict(dict)

    def cells(self, item: Item) -> dict[str, str]:
        cells = {}
        for name, value in item.features.items():
            attribute = self._attribute(name) if value else None
            if attribute and attribute.input == "text" and attribute.backend == "varchar":
                cells[attribute.code] = value
            elif attribute and attribute.input in ("select", "multiselect"):
                parts = value.split(",") if attribute.input == "multiselect" else [value]
                if all(map(attribute.option, parts)):
                    cells[attribute.code] = value
                else:
                    self._leave_out(attribute.code, value)

        found = [self._category(path) for path in item.categories if path]
        if known := list(filter(None, found)):
            cells["categories"] = ListCell.of(known)

        cells |= {field: cell for field, cell in item.fields.items() if cell}
        if (barcode := cells.pop(BARCODE, "")) and self._vocabulary.barcode and not item.is_parent:
            cells[self._vocabulary.barcode] = barcode
        if "cost" not in self._structure.attributes:
            cells.pop("cost", None)
        return cells

    def take_options(self, item: Item, cells: dict[str, str]) -> list[str]:
        """Add a variant's options to its cells, and return their attributes."""
        codes = []
        for name, value in item.options.items():
            attribute = self._attribute(name)
            if attribute is None or attribute.input != "select":
                cause = Message(
                    "The variants differ by %(name)s, and the shop has no such select attribute.",
                    name=shown(name),
                )
                remedy = Message(
                    "Create it, or map the column %(header)s to one.", header=shown(OPTION + name)
                )
                raise refusal("bad_axis", name, cause, remedy)
            cells.setdefault(attribute.code, value)
            codes.append(attribute.code)
        return codes

    def warnings(self) -> Iterator[Problem]:
        for field, values in self._left_out.items():
            examples = ", ".join(map(shown, values))
            cause = Message(
                "Left out, as the shop lacks them: values such as %(names)s.", names=examples
            )
            remedy = Message("Create them, or map the column so that they wait for a mapping.")
            yield Problem("value_left_out", cause, remedy, field, None, Origin(self._name), True)

    def _leave_out(self, field: str, value: str) -> None:
        if len(self._left_out[field]) < _EXAMPLES:
            self._left_out[field][value] = None

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary(self._structure)

    def _find_attribute(self, name: str) -> Attribute | None:
        code = self._mapped.get(column_name(OPTION + name)) or self._vocabulary.exact(name)
        attribute = attribute_of(code or "", self._structure)
        return attribute if attribute and attribute.user_defined else None

    def _find_category(self, path: tuple[str, ...]) -> str | None:
        """Take the one category whose path, or else whose name, ends as the supplier's does."""
        for ending in (tuple(map(name_key, path)), (name_key(path[-1]),)):
            found = [
                node.path
                for node in self._structure.categories
                if len(node.path) > 1 and tuple(map(name_key, node.path[-len(ending) :])) == ending
            ]
            if len(found) == 1:
                return join_path(found[0])
        self._leave_out("categories", " > ".join(path))
        return None
