"""The body of a bulk request, saved as a file."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from skuway.formats.json_items import read_items
from skuway.formats.options import ReadOptions
from skuway.formats.rest import check_item, to_change
from skuway.product.change import Action, ProductChange
from skuway.product.encoding import to_json
from skuway.product.problem import Origin, Problem, Refused
from skuway.product.spreadsheet_damage import refuse_damage
from skuway.product.structure import Structure


class RestFile:
    """Making it checks that the file is whole. An item of the wrong shape is refused alone."""

    def __init__(self, path: Path, name: str, options: ReadOptions) -> None:
        self.name = name
        self._path = path
        self._options = options
        self.count = sum(1 for _ in self._items())

    def changes(self, structure: Structure) -> Iterator[ProductChange]:
        action, store = self._options.action, self._options.store or "all"
        for number, item in enumerate(self._items(), 1):
            origin = Origin(self.name, number, "item")
            if action is Action.DELETE:
                yield ProductChange(_sku(item), action, origin=origin)
                continue
            try:
                change = to_change(check_item(item), structure, store, origin)
            except Refused as refused:
                problem = replace(refused.problem, sku=_sku(item) or None, origin=origin)
                change = ProductChange(_sku(item), origin=origin, problems=[problem])
            change.action = action
            refuse_damage(change)
            yield change

    def warnings(self, structure: Structure) -> list[Problem]:
        return []

    def write_refused(self, reasons: Collection[int], path: Path) -> None:
        """Write the items with these numbers as a file of the same kind."""
        refused = (item for number, item in enumerate(self._items(), 1) if number in reasons)
        with path.open("w", encoding=self._options.encoding) as file:
            for index, item in enumerate(refused):
                file.write(f"{',' if index else '['}\n{to_json(item).decode()}")
            file.write("\n]\n")

    def _items(self) -> Iterator[Any]:
        with self._path.open("rb") as file:
            yield from read_items(
                file, self.name, encoding=self._options.encoding, lone_object=True
            )


def _sku(item: Any) -> str:
    """Find the SKU of an item that is to be deleted, or that is not in shape."""
    if not isinstance(item, dict):
        return ""
    sku = item.get("sku")
    return str(sku).strip() if isinstance(sku, str | int) else _sku(item.get("product"))
