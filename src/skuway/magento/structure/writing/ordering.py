"""The order in which changes to the structure depend on each other."""

from collections.abc import Iterable

from skuway.product.change import Action
from skuway.product.structure import name_key
from skuway.product.structure_change import (
    AttributeChange,
    AttributeSetChange,
    CategoryChange,
    OptionsChange,
    StructureChange,
)

_KINDS = [AttributeSetChange, AttributeChange, OptionsChange, CategoryChange]


def in_order(changes: Iterable[StructureChange]) -> list[StructureChange]:
    """Put sets after their bases, then attributes, then categories after their parents.

    Deleting goes the other way.
    """
    listed = list(changes)
    bases = {
        name_key(change.name): name_key(change.based_on)
        for change in listed
        if isinstance(change, AttributeSetChange) and change.based_on
    }

    def rank(change: StructureChange) -> tuple[int, int]:
        depth = 0
        if isinstance(change, CategoryChange):
            depth = len(change.path)
        elif isinstance(change, AttributeSetChange):
            depth = _generation(name_key(change.name), bases)

        direction = -1 if change.action is Action.DELETE else 1
        return direction * _KINDS.index(type(change)), direction * depth

    return sorted(listed, key=rank)


def _generation(name: str, bases: dict[str, str]) -> int:
    seen = set()
    while name in bases and name not in seen:
        seen.add(name)
        name = bases[name]
    return len(seen)
