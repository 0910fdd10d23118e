"""Finding a product's categories, and deciding which missing ones may be created."""

import re
from functools import cached_property

from skuway.product import limits
from skuway.product.change import CategoryReference
from skuway.product.message import Message
from skuway.product.problem import Refused
from skuway.product.structure import Structure, name_key
from skuway.product.validation.text import storable_text
from skuway.product.values import refusal, shown

FIELD = "categories"

_NAMES_TABLE = "catalog_category_entity_varchar"
_SEPARATORS = re.compile(r"\s*([,;|>\\])\s*")
_ARROW = re.compile(r" [>»›] \D")


class CategoryPaths:
    def __init__(self, structure: Structure) -> None:
        self._structure = structure

    def id(self, reference: CategoryReference) -> int:
        if node := self._structure.category(reference):
            return node.id
        if isinstance(reference, int):
            raise refusal(
                "unknown_category",
                FIELD,
                Message("No category has the id %(reference)s.", reference=reference),
            )
        self.to_create(reference)
        raise self._unknown(reference, Message("Create it in the shop first."))

    def to_create(self, path: tuple[str, ...]) -> tuple[str, ...]:
        """Return a missing category's path in default names, or raise Refused.

        It must start at one of the shop's root categories, since no store would show a new root.
        """
        parents = (self._structure.category(path[:end]) for end in range(len(path) - 1, 0, -1))
        parent = next(filter(None, parents), None)
        if parent is None:
            roots = ", ".join(
                one.path[0] for one in self._structure.categories if len(one.path) == 1
            )
            raise self._unknown(
                path, Message("A path starts at a root category: %(roots)s.", roots=roots)
            )

        new_names = path[len(parent.path) :]
        for name in new_names:
            if not name.strip() or len(name) > limits.VARCHAR_CHARACTERS:
                cause = Message(
                    "The category %(path)s is not in the shop, and cannot be made.",
                    path=_shown(path),
                )
                remedy = Message("Give each step of the path a name, of at most 255 characters.")
                raise refusal("bad_category", FIELD, cause, remedy)
            storable_text(self._structure, _NAMES_TABLE, FIELD, name)
            if self._joins_other_names(name):
                remedy = Message(
                    "Put a slash between the names of a path, and a comma between paths."
                )
                raise self._unknown(path, remedy)
        return (*parent.path, *new_names)

    def _joins_other_names(self, name: str) -> bool:
        """Tell `Sale;Chairs` or `Sale > Lamps`, which are misspelled paths, from a new name."""
        parts = [name_key(part) for part in _SEPARATORS.split(name)[::2]]
        if _ARROW.search(name) or any(self._structure.category((part,)) for part in parts):
            return True
        return len(parts) > 1 and all(part in self._names for part in parts)

    def _unknown(self, path: tuple[str, ...], remedy: str) -> Refused:
        if nearest := self._nearest(path):
            remedy = Message(
                "Did you mean %(nearest)s? %(remedy)s", nearest=_shown(nearest), remedy=remedy
            )
        cause = Message("The shop has no category %(path)s.", path=_shown(path))
        return refusal("unknown_category", FIELD, cause, remedy)

    def _nearest(self, path: tuple[str, ...]) -> tuple[str, ...] | None:
        from difflib import get_close_matches

        names = [one for name in path for one in _SEPARATORS.split(name_key(name))[::2]]
        last_name = get_close_matches(names[-1][:255], self._names, n=1) if names else None
        if not last_name:
            return None
        return max(
            self._names[last_name[0]],
            key=lambda found: len(set(names).intersection(map(name_key, found))),
        )

    @cached_property
    def _names(self) -> dict[str, list[tuple[str, ...]]]:
        """The paths of the categories with each name."""
        paths: dict[str, list[tuple[str, ...]]] = {}
        for node in self._structure.categories:
            for name in (*node.path[-1:], *node.store_names):
                paths.setdefault(name_key(name), []).append(node.path)
        return paths


def _shown(path: tuple[str, ...]) -> str:
    return shown("/".join(path))
