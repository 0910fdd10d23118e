"""A JSONL file, such as an export, as an input of an import."""

from collections.abc import Collection, Iterator
from pathlib import Path

from skuway.formats.jsonl import check_lines, read_lines
from skuway.formats.options import ReadOptions
from skuway.product import remedies
from skuway.product.change import ADMIN, Action, ProductChange
from skuway.product.message import Message
from skuway.product.problem import Origin, Problem, Unreadable
from skuway.product.spreadsheet_damage import refuse_damage
from skuway.product.store_rows import only_a_store_view
from skuway.product.structure import Structure


class JsonlFile:
    """Making it checks that the file is whole."""

    def __init__(self, path: Path, name: str, options: ReadOptions) -> None:
        if (options.store or "all").lower() not in ("all", ADMIN):
            cause, remedy = (
                Message("A JSONL line names its own store views."),
                remedies.NO_STORE,
            )
            raise Unreadable(Problem("store_not_applicable", cause, remedy, origin=Origin(name)))

        self.name = name
        self._path = path
        self._action = options.action
        with path.open("rb") as file:
            self.count = check_lines(file, name)

    def changes(self, structure: Structure) -> Iterator[ProductChange]:
        with self._path.open("rb") as file:
            for publication in read_lines(file, self.name):
                change = publication.change
                if change.action is Action.UPSERT:
                    change.action = self._action
                    views = [store for store, values in change.values.items() if values]
                    if change.action is Action.DELETE and views and ADMIN not in views:
                        change.problems.append(only_a_store_view(change.action))
                if change.action is not Action.DELETE:
                    refuse_damage(change)
                yield change

    def warnings(self, structure: Structure) -> list[Problem]:
        return []

    def write_refused(self, reasons: Collection[int], path: Path) -> None:
        with self._path.open("rb") as lines, path.open("wb") as file:
            file.writelines(line for number, line in enumerate(lines, 1) if number in reasons)
