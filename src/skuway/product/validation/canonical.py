"""A change as the loader would take it, for a caller that holds the product itself.

In canonical form, sets, websites, categories and options are ids, attributes and store views
are codes, and each value stands under every store view in which the shop will hold it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from msgspec.structs import replace

from skuway.product.change import Action, Members, ProductChange
from skuway.product.folding import COLLECTIONS
from skuway.product.message import Message
from skuway.product.problem import Problem, Refused
from skuway.product.slug import url_key
from skuway.product.structure import Scope, Structure
from skuway.product.validation.admission import Admission, unknown_sku
from skuway.product.validation.completion import check_against
from skuway.product.validation.places import Place, Stored
from skuway.product.validation.spelling import Spelling
from skuway.product.validation.validator import Checked, Validator


@dataclass
class _Candidate:
    change: ProductChange
    type_id: str
    set_id: int
    starts_afresh: bool
    values: dict[Place, Stored]
    stored: dict[Place, Stored]
    warnings: list[Problem]

    def value(self, place: Place) -> Stored:
        return self.values[place] if place in self.values else self.stored.get(place)

    def warn(self, code: str, field: str | None, cause: str, remedy: str = "") -> None:
        self.warnings.append(Problem(code, cause, remedy, field, warning=True))


class Canonical:
    def __init__(self, structure: Structure) -> None:
        self._structure = structure
        self._validator = Validator(structure)
        self._admission = Admission(structure)
        self._spelling = Spelling(structure)
        self._url_key_id = structure.attributes["url_key"].id
        self._by_website = {
            one.id for one in structure.attributes.values() if one.scope is Scope.WEBSITE
        }

    def checked(
        self, change: ProductChange, present: ProductChange | None, *, with_defaults: bool = False
    ) -> ProductChange:
        """Return the change in canonical form, with its warnings, or raise Refused.

        `present` is the whole product in canonical form, or None if there is none. The result
        names only what the change names. `with_defaults` adds what the loader gives a new or
        replaced product: its type, its set and its attributes' defaults.
        """
        try:
            if error := next((one for one in change.problems if not one.warning), None):
                raise Refused(error)
            return self._checked(change, present, with_defaults)
        except Refused as refused:
            raise Refused(_located(change, [refused.problem])[0]) from None

    def valid_parts(self, change: ProductChange, *, placed: bool = True) -> ProductChange:
        """Return the change without the parts that are wrong, and with a problem for each.

        It makes only the checks that do not depend on the present product. Without
        `placed`, each value stays under the store view that it was given for, as `checked` needs.
        """
        try:
            return self._by_structure(change, placed)
        except Refused:
            errors: list[Problem] = []

        def is_valid(**part: Any) -> bool:
            try:
                self._validator.check(replace(ProductChange("any"), **part))
            except Refused as refused:
                errors.append(refused.problem)
                return False
            return True

        has_sku = is_valid(sku=change.sku)
        rest = replace(change, sku=change.sku if has_sku else "any", **_valid(change, is_valid))
        try:
            result = self._by_structure(replace(rest, problems=[]), placed)
        except Refused as refused:
            result = ProductChange(change.sku, change.action, origin=change.origin)
            errors.append(refused.problem)

        result.sku = change.sku.strip()
        warnings = [replace(problem, sku=None) for problem in result.problems]
        result.problems = _located(result, [*change.problems, *errors, *warnings])
        return result

    def _by_structure(self, change: ProductChange, placed: bool) -> ProductChange:
        # Checked as an update, a replacement does not gain an empty list for each that it lacks.
        is_replacement = change.action is Action.REPLACE
        given = replace(change, action=Action.UPSERT) if is_replacement else change
        checked = self._validator.check(given)
        values = checked.values if placed else self._as_given(checked)
        result = self._spelling.as_read(checked.change, values)
        result.action = change.action
        result.problems = _located(result, checked.warnings)
        return result

    def _as_given(self, checked: Checked) -> dict[Place, Stored]:
        given = {
            (attribute_id, store_id): value for attribute_id, store_id, value in checked.shared
        }
        moved = {attribute_id for attribute_id, _ in given}
        # A website value's default is never among the shared values.
        own = {
            place: value
            for place, value in checked.values.items()
            if place[0] not in moved or (place[1] == 0 and place[0] in self._by_website)
        }
        return own | given

    def _checked(
        self, given: ProductChange, present: ProductChange | None, with_defaults: bool
    ) -> ProductChange:
        change, values, warnings, shared = self._validator.check(given)
        if present is None and change.must_exist:
            raise unknown_sku(Message("Import the product first."))
        if change.action is Action.DELETE:
            return replace(change, problems=_located(change, warnings))

        old_type = (present.type_id or "simple") if present else None
        product = _Candidate(
            change,
            change.type_id or old_type or "simple",
            int(change.attribute_set or (present and present.attribute_set) or 0),
            present is None or change.action is Action.REPLACE,
            values,
            self._spelling.as_stored(present) if present else {},
            warnings,
        )
        named = values.copy()
        self._admission.admit(product, old_type, shared)
        check_against(self._structure, product.change, present)

        if product.starts_afresh and not with_defaults:
            kept = {attribute_id for attribute_id, _ in product.values}
            product.values = {place: value for place, value in named.items() if place[0] in kept}
        self._spell_url_keys(product)

        result = self._spelling.as_read(product.change, product.values)
        result.problems = _located(result, product.warnings)
        if not product.starts_afresh:
            result.websites_if_new = given.websites_if_new and result.websites_if_new
        elif with_defaults:
            result.type_id, result.attribute_set = product.type_id, product.set_id
        return result

    def _spell_url_keys(self, product: _Candidate) -> None:
        for place, given in product.values.items():
            if place[0] == self._url_key_id and given:
                product.values[place] = url_key(str(given), product.stored.get(place)) or None


def _valid(change: ProductChange, is_valid: Callable[..., bool]) -> dict[str, Any]:
    """Return the change's fields, without each value or member that fails a check by itself."""

    def members(given: Members[Any], as_part: Callable[[Members[Any]], Any]) -> Members[Any]:
        put = [one for one in given.put if is_valid(**as_part(Members([one])))]
        remove = [one for one in given.remove if is_valid(**as_part(Members(remove=[one])))]
        return Members(put, remove, given.exact)

    fields: dict[str, Any] = {
        name: None
        for name in ("type_id", "attribute_set")
        if not is_valid(**{name: getattr(change, name)})
    }
    fields["websites_if_new"] = [
        website for website in change.websites_if_new if is_valid(websites_if_new=[website])
    ]
    fields["values"] = {
        store: {code: one for code, one in view.items() if is_valid(values={store: {code: one}})}
        for store, view in change.values.items()
    }
    fields["stock"] = {
        name: one for name, one in change.stock.items() if is_valid(stock={name: one})
    }
    fields["links"] = {
        kind: members(links, partial(_as_links, kind))
        for kind, links in change.links.items()
        if is_valid(links={kind: Members()})
    }
    for name in COLLECTIONS:
        if (given := getattr(change, name)) is not None:
            fields[name] = members(given, partial(_as_field, name))
    return fields


def _as_links(kind: str, members: Members[Any]) -> dict[str, Any]:
    return {"links": {kind: members}}


def _as_field(name: str, members: Members[Any]) -> dict[str, Any]:
    return {name: members}


def _located(change: ProductChange, problems: list[Problem]) -> list[Problem]:
    placed = (
        replace(
            problem,
            sku=problem.sku or change.sku.strip() or None,
            origin=problem.origin or change.origin,
        )
        for problem in problems
    )
    return list(dict.fromkeys(placed))
