"""A supplier's change in the shop's terms."""

import json
from collections.abc import Callable, Container
from functools import lru_cache
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import select

from skuway.formats.cells import join_path
from skuway.hub.intake.mapping.tables import mappings
from skuway.hub.intake.mapping.terms import Target, Term, TermKind, find, find_exactly
from skuway.product.change import (
    Action,
    Axis,
    Category,
    Members,
    ProductChange,
    Reference,
    Value,
    Variant,
)
from skuway.product.fields import value_field
from skuway.product.structure import Attribute, Structure
from skuway.runtime.storage.installation import Tenant

Member = TypeVar("Member")

_UNKNOWN: Any = object()
_NOBODY = ProductChange("")


class Translated(Struct):
    change: ProductChange
    """Without what is unknown."""
    unknown: list[Term]
    incomplete: set[str] = set()
    """The fields that have lost a member, and so must not be written as they are."""


class Translator:
    """A source's mappings as they were when this was made. They win over the shop's own ids."""

    def __init__(self, tenant: Tenant, source: str, structure: Structure) -> None:
        self.structure = structure
        # Logidav sends ids, even as text. A spreadsheet's "6" is sooner a size than an id.
        self._sends_ids = source == "logidav"
        self._look_up = lru_cache(maxsize=50_000)(self._find)

        query = select(mappings).filter_by(tenant=tenant.name, source=source)
        with tenant.database.read() as connection:
            self._mappings: dict[tuple[str, str, str], Target] = {
                (row.kind, row.attribute, row.value_key): json.loads(row.target)
                for row in connection.execute(query)
            }

        # Most values need no translating: their attribute has no mapping and no options.
        self._as_they_are = {
            code
            for code, attribute in structure.attributes.items()
            if not _has_options(attribute) and self._look_up(TermKind.ATTRIBUTE, code) == code
        }

    def attribute(self, code: str) -> Attribute | None:
        """Return the shop's attribute for a supplier's code."""
        return self.structure.attributes.get(self._look_up(TermKind.ATTRIBUTE, code))

    def if_known(self, change: ProductChange) -> ProductChange:
        """For a change in Magento's form, which is checked as it is unless mappings explain it."""
        if not self._mappings:
            return change
        translated = self.translate(change)
        return change if translated.unknown else translated.change

    def translate(self, change: ProductChange, overtaken: Container[str] = ()) -> Translated:
        """`overtaken` names fields that newer data has replaced: their terms no longer matter."""
        result = Translated(replace(change, values={}), [])
        if change.action is Action.DELETE:
            return result

        shop, unknown = result.change, result.unknown

        by_part: dict[str, list[Term]] = {}

        def unknown_in(part: str) -> list[Term]:
            return by_part.setdefault(f"product.{part}", [])

        if change.attribute_set is not None:
            family = change.attribute_set
            shop.attribute_set = self._term(
                TermKind.ATTRIBUTE_SET, family, unknown_in("attribute_set")
            )
        for store, values in change.values.items():
            if code := self._term(TermKind.STORE, store, unknown):
                translated = self._values(values, code, overtaken, result)
                shop.values.setdefault(code, {}).update(translated)

        shop.websites = _members(change.websites, self._website, unknown_in("websites"))
        shop.categories = _members(change.categories, self._category, unknown_in("categories"))
        shop.axes = _members(change.axes, self._axis, unknown_in("axes"))
        shop.variants = _members(change.variants, self._variant, unknown_in("variants"))

        for field, terms in by_part.items():
            if terms:
                result.incomplete.add(field)
                unknown += [] if field in overtaken else terms
        result.unknown = list(dict.fromkeys(unknown))
        return result

    def _values(
        self, given: dict[str, Value], store: str, overtaken: Container[str], result: Translated
    ) -> dict[str, Value]:
        values, unknown = {}, result.unknown
        for name, value in given.items():
            if name in self._as_they_are and not overtaken:
                values[name] = value
                continue

            code = self._term(TermKind.ATTRIBUTE, name, unknown)
            if code is None or (overtaken and value_field(code, store) in overtaken):
                continue

            attribute = self.structure.attributes[code]
            if value is None or value == "" or not _has_options(attribute):
                values[code] = value
                continue

            known_so_far = len(unknown)
            if options := self._options(attribute, value, unknown):
                values[code] = options
            if len(unknown) > known_so_far:
                result.incomplete.add(value_field(code, store))
        return values

    def _options(self, attribute: Attribute, value: Any, unknown: list[Term]) -> list[Reference]:
        if isinstance(value, str) and attribute.input == "multiselect":
            is_one = self._look_up(TermKind.OPTION, value, attribute.code) is not _UNKNOWN
            value = [value] if is_one else [part for part in value.split(",") if part.strip()]

        members = value if isinstance(value, list) else [value]
        found = (self._term(TermKind.OPTION, one, unknown, attribute.code) for one in members)
        return [option for option in found if option is not None]

    def _website(self, website: Reference, unknown: list[Term]) -> Any:
        return self._term(TermKind.WEBSITE, website, unknown)

    def _category(self, category: Category, unknown: list[Term]) -> Category | None:
        given = category.reference
        written = given if isinstance(given, int) else join_path(given)
        target = self._term(TermKind.CATEGORY, written, unknown)
        return None if target is None else Category(target, category.position)

    def _axis(self, axis: Axis, unknown: list[Term]) -> Axis | None:
        code = self._term(TermKind.ATTRIBUTE, axis.attribute, unknown)
        return None if code is None else replace(axis, attribute=code)

    def _variant(self, variant: Variant, unknown: list[Term]) -> Variant:
        options: Any = self._values(dict(variant.options), "", (), Translated(_NOBODY, unknown))
        return Variant(variant.product, options)

    def _term(self, kind: TermKind, given: Any, unknown: list[Term], attribute: str = "") -> Any:
        """Return the target, or None for a term that is left out or unknown."""
        target = self._look_up(kind, given, attribute)
        if target is _UNKNOWN:
            unknown.append(Term(kind, str(given).strip().replace("\0", "")[:500], attribute))
            return None
        return target

    def _find(self, kind: TermKind, given: Any, attribute: str = "") -> Any:
        term = Term(kind, str(given).replace("\0", ""), attribute)
        mapped = self._mappings.get((kind, attribute, term.key), _UNKNOWN)
        if mapped is None:
            return None

        if mapped is not _UNKNOWN:
            # What it was mapped to may have left the shop since.
            target = find_exactly(self.structure, term, mapped)
        else:
            target = find(self.structure, term, id_first=self._sends_ids or isinstance(given, int))

        if target is None and attribute and self.structure.attributes[attribute].open_options:
            return given
        return _UNKNOWN if target is None else target


def _has_options(attribute: Attribute) -> bool:
    is_choice = attribute.input in ("select", "multiselect")
    return is_choice and bool(attribute.options or attribute.user_defined)


def _members(
    members: Members[Member] | None,
    translate: Callable[[Member, list[Term]], Member | None],
    unknown: list[Term],
) -> Members[Member] | None:
    if members is None:
        return None

    put = [one for member in members.put if (one := translate(member, unknown)) is not None]
    remove = [one for member in members.remove if (one := translate(member, [])) is not None]
    # A list whose members are all left out changes nothing, as an empty one does.
    return None if members.put and not (put or remove) else Members(put, remove, members.exact)
