"""The six kinds of thing that a supplier names, and how each is found in the shop."""

from enum import StrEnum
from typing import TypeAlias

from msgspec import Struct

from skuway.formats.cells import join_path, split_path
from skuway.product.change import Reference
from skuway.product.structure import Structure

Target: TypeAlias = Reference | None
"""The shop's id or code. None means that the supplier's value is left out."""

_ID_DIGITS = 10


class TermKind(StrEnum):
    ATTRIBUTE_SET = "attribute_set"
    ATTRIBUTE = "attribute"
    OPTION = "option"
    CATEGORY = "category"
    WEBSITE = "website"
    STORE = "store"


class Term(Struct, frozen=True):
    """One of a supplier's ids or names. A category's path is joined by slashes."""

    kind: TermKind
    value: str
    attribute: str = ""
    """For an option, the shop's code of its attribute."""

    @property
    def key(self) -> str:
        return self.value.strip().casefold()[:500]


class Choice(Struct, frozen=True):
    """Something in the shop that a term can be mapped to."""

    target: Reference
    label: str


def choices(structure: Structure, kind: TermKind, attribute: str = "") -> list[Choice]:
    match kind:
        case TermKind.ATTRIBUTE_SET:
            return [Choice(one.id, one.name) for one in structure.attribute_sets]
        case TermKind.ATTRIBUTE:
            return [Choice(code, code) for code in sorted(structure.attributes)]
        case TermKind.OPTION:
            owner = structure.attribute(attribute)
            return [Choice(one.value, one.label) for one in owner.options] if owner else []
        case TermKind.CATEGORY:
            return [Choice(one.id, join_path(one.path)) for one in structure.categories if one.path]
        case TermKind.WEBSITE:
            return [Choice(one.id, one.code) for one in structure.websites if one.id]
        case TermKind.STORE:
            return [Choice(one.code, one.code) for one in structure.stores]


def find(structure: Structure, term: Term, *, id_first: bool) -> Reference | None:
    """Look for a term in the shop. Digits may be an id or a name: `id_first` says which wins."""
    text = term.value.strip()
    references: list[Reference] = [text]
    if text.isascii() and text.isdigit() and len(text) <= _ID_DIGITS:
        references.insert(0 if id_first else 1, int(text))

    found = (find_exactly(structure, term, reference) for reference in references)
    return next((target for target in found if target is not None), None)


def find_exactly(structure: Structure, term: Term, reference: Reference) -> Reference | None:
    """Look for something of the term's kind. An int is an id, a str a name."""
    match term.kind:
        case TermKind.ATTRIBUTE_SET:
            attribute_set = structure.attribute_set(reference)
            return attribute_set.id if attribute_set else None
        case TermKind.ATTRIBUTE:
            attribute = structure.attribute(reference)
            return attribute.code if attribute else None
        case TermKind.OPTION:
            owner = structure.attribute(term.attribute)
            option = owner.option(reference) if owner else None
            return option.value if option else None
        case TermKind.CATEGORY:
            node = structure.category(
                reference if isinstance(reference, int) else split_path(reference)
            )
            return node.id if node else None
        case TermKind.WEBSITE:
            website = structure.website(reference)
            return website.id if website else None
        case TermKind.STORE:
            store = structure.store(reference)
            return store.code if store else None
