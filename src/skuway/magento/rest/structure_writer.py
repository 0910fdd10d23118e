"""Sending what the structure writer has changed in a mirror."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from msgspec.structs import replace

from skuway.magento.rest import limits, structure_payloads
from skuway.magento.rest.api import ApiRefused, Filter, Json, SaveFailed, refusal_by_magento
from skuway.magento.rest.mirror import Mirror
from skuway.magento.rest.shop import RestShop
from skuway.magento.rest.structure_rows import groups_of
from skuway.magento.rest.structure_state import SetState, StructureState
from skuway.magento.structure.writing import write_structure
from skuway.product.change import ADMIN
from skuway.product.message import Message, joined
from skuway.product.outcome import Outcome, Result
from skuway.product.problem import Problem, Refused
from skuway.product.structure import Structure, name_key
from skuway.product.structure_change import (
    AttributeChange,
    AttributeSetChange,
    CategoryChange,
    StructureChange,
)
from skuway.product.values import refusal

Subject = tuple[str, object]
"""The kind of a change, and a set's name key, an attribute's code or a category's id."""

_SETS = "products/attribute-sets"
_AFTER_ALL_OTHERS = 30_000
"""The API does not show the positions of options."""


def write_through_api(
    shop: RestShop, changes: Sequence[StructureChange], dry_run: bool
) -> tuple[list[Outcome], Structure]:
    changes = list(map(limits.checked_structure, changes))
    kinds = {one.kind for one in changes}
    with editing(shop, groups=kinds != {"category"}, category_values="category" in kinds) as editor:
        mirror = editor.mirror
        if dry_run:
            outcomes, structure = write_structure(mirror.shop, changes, dry_run=True)
            return outcomes, replace(structure, is_sandbox=False)

        outcomes, structure = write_structure(mirror.shop, changes)
        bases = {
            name_key(one.name): one.based_on
            for one in changes
            if isinstance(one, AttributeSetChange)
        }
        failures = editor.send(bases)

    subjects = {(one.kind, one.name): _subject(one, mirror.structure, structure) for one in changes}
    for outcome in outcomes:
        subject = subjects[str(outcome.type_id), outcome.sku]
        found = [*editor.warnings.get(subject, ()), *filter(None, [failures.get(subject)])]
        outcome.problems += [
            replace(one, origin=outcome.origin, cause=joined((outcome.sku, one.cause), ": "))
            for one in found
        ]
        if subject in failures:
            outcome.result = Result.REFUSED
        elif outcome.result is Result.UPDATED and subject not in editor.written:
            outcome.result = Result.UNCHANGED
    return outcomes, shop.template.structure


@contextmanager
def editing(shop: RestShop, *, groups: bool, category_values: bool) -> Iterator["Editor"]:
    """Change the editor's mirror, then call `send`."""
    template = shop.read_template(groups=groups, category_values=category_values)
    with shop.mirror(template) as mirror:
        yield Editor(shop, mirror)


class Editor:
    def __init__(self, shop: RestShop, mirror: Mirror) -> None:
        self.mirror = mirror
        self.written: set[Subject] = set()
        self.warnings: dict[Subject, list[Problem]] = {}
        self.category_ids: dict[int, int] = {}
        """The shop's id of each category, by its id in the mirror."""
        self._shop = shop
        self._api = shop.api
        self._before = mirror.shop.transact(StructureState, read_only=True)
        self._failures: dict[Subject, Problem] = {}

    def send(self, bases: dict[str, str | None] | None = None) -> dict[Subject, Problem]:
        """Return why Magento refused what it did. `bases` has the set that each new one copies."""
        before = self._before
        self._after = after = self.mirror.shop.transact(StructureState, read_only=True)
        self.category_ids.update((id_, id_) for id_ in before.categories)
        self._sets = {name_key(one.name): (id_, one) for id_, one in before.sets.items()}

        for id_ in after.tax_classes.keys() - before.tax_classes.keys():
            body = {"taxClass": {"class_name": after.tax_classes[id_], "class_type": "PRODUCT"}}
            self._try(("tax_class", id_), partial(self._write, "POST", "taxClasses", body))
        for id_, one in after.sets.items():
            base = (bases or {}).get(name_key(one.name))
            self._try(("attribute_set", name_key(one.name)), partial(self._put_set, id_, base))
        for code in after.attributes:
            self._try(("attribute", code), partial(self._put_attribute, code))
        for id_ in after.categories:
            self._try(("category", id_), partial(self._put_category, id_))
        self._delete()

        self._shop.read_structure()
        return self._failures

    def _try(self, subject: Subject, work: Callable[[], Any]) -> None:
        self._subject = subject
        try:
            work()
        except Refused as error:
            self._failures[subject] = error.problem
        except SaveFailed as error:
            self._failures[subject] = refusal_by_magento(error)

    def _write(self, method: str, path: str, body: Json | None = None, store: str = ADMIN) -> Any:
        answer = self._api.write(method, path, body, store)
        self.written.add(self._subject)
        return answer

    def _is_used(self, field: str, value: object, condition: str = "eq") -> int:
        stores = [ADMIN, *(one.code for one in self._shop.template.views)]
        pages = (
            self._api.page("products", [Filter(field, value, condition)], size=1, store=one)
            for one in stores
        )
        return next((total for _, total in pages if total), 0)

    def _delete(self) -> None:
        before, after = self._before, self._after
        for id_, one in before.categories.items():
            if id_ not in after.categories and one.parent_id in after.categories:
                self._try(("category", id_), partial(self._write, "DELETE", f"categories/{id_}"))
        for code in before.attributes.keys() - after.attributes.keys():
            self._try(
                ("attribute", code), partial(self._write, "DELETE", f"products/attributes/{code}")
            )
        for id_ in before.sets.keys() - after.sets.keys():
            self._try(
                ("attribute_set", name_key(before.sets[id_].name)), partial(self._delete_set, id_)
            )

    def _delete_set(self, id_: int) -> None:
        # Magento would delete the set's products with it.
        if count := self._is_used("attribute_set_id", id_):
            cause = Message("The set is in use %(count)s times.", count=f"{count:,}")
            raise refusal("set_in_use", None, cause, Message("Move or delete its products first."))
        self._write("DELETE", f"{_SETS}/{id_}")

    def _put_set(self, id_: int, base: str | None) -> None:
        wanted, old = self._after.sets[id_], self._before.sets.get(id_)
        body = {"attributeSet": {"attribute_set_name": wanted.name, "sort_order": wanted.position}}
        if old is None:
            base_id, old = self._set_named(base) if base else next(iter(self._sets.values()))
            id_ = self._write("POST", _SETS, body | {"skeletonId": base_id})["attribute_set_id"]
        elif old.position != wanted.position:
            self._write("PUT", f"{_SETS}/{id_}", body)

        self._sets[name_key(wanted.name)] = (
            id_,
            SetState(wanted.name, wanted.position, old.groups.copy(), old.members),
        )
        for name in wanted.groups:
            if name not in old.groups:
                self._group_id(wanted.name, name)

    def _set_named(self, name: str) -> tuple[int, SetState]:
        if name_key(name) not in self._sets:
            raise ApiRefused(
                400, Message("The attribute set %(name)s could not be made.", name=name)
            )
        return self._sets[name_key(name)]

    def _group_id(self, set_name: str, name: str) -> int:
        set_id, _ = self._set_named(set_name)
        groups = groups_of(self._api, set_id)
        group = next((one for one in groups if one["attribute_group_name"] == name), None)
        body = {"group": {"attribute_group_name": name, "attribute_set_id": set_id}}
        return int((group or self._write("POST", f"{_SETS}/groups", body))["attribute_group_id"])

    def _put_attribute(self, code: str) -> None:
        old, new = self._before.attributes.get(code), self._after.attributes[code]
        path = f"products/attributes/{code}"
        if old is None:
            self._write(
                "POST", "products/attributes", structure_payloads.attribute(code, None, new)
            )
        elif old.settings["frontend_input"] != new.settings["frontend_input"]:
            raise Refused(
                limits.cannot(Message("another input type of an attribute"), "frontend_input")
            )
        elif old != new or list(old.options) != list(new.options):
            for id_ in [id_ for id_ in old.options if id_ not in new.options]:
                if self._keeps_option(code, id_, old.options[id_][0]):
                    new.options[id_] = old.options[id_]
                else:
                    self._write("DELETE", f"{path}/options/{id_}")
                    del old.options[id_]

            held = list(old.options.items())
            wanted = list(new.options.items())
            if (old.settings, old.labels, held) != (new.settings, new.labels, wanted[: len(held)]):
                self._write("PUT", path, structure_payloads.attribute(code, old, new))
            else:
                for position, (_, labels) in enumerate(
                    wanted[len(held) :], _AFTER_ALL_OTHERS + len(held)
                ):
                    self._write(
                        "POST",
                        f"{path}/options",
                        {"option": structure_payloads.option(labels, position)},
                    )
        self._place(code)

    def _keeps_option(self, code: str, id_: int, label: str) -> bool:
        if not self._is_used(code, id_, "finset"):
            return False
        cause = Message(
            'The option "%(label)s" is not in the file, but is kept since it is in use.',
            label=label,
        )
        problem = Problem("option_in_use", cause, field="attribute_option_values", warning=True)
        self.warnings.setdefault(self._subject, []).append(problem)
        return True

    def _place(self, code: str) -> None:
        for wanted in self._after.sets.values():
            set_id, held = self._sets.get(name_key(wanted.name), (0, wanted))
            old, new = held.members.get(code), wanted.members.get(code)
            if old and not new:
                self._write("DELETE", f"{_SETS}/{set_id}/attributes/{code}")
            elif new and (not old or old[0] != new[0]):
                body = {
                    "attributeSetId": set_id,
                    "attributeGroupId": self._group_id(wanted.name, new[0]),
                    "attributeCode": code,
                    "sortOrder": new[1],
                }
                self._write("POST", f"{_SETS}/attributes", body)

    def _put_category(self, id_: int) -> None:
        old, new = self._before.categories.get(id_), self._after.categories[id_]
        if new.parent_id and new.parent_id not in self.category_ids:
            raise Refused(self._failures["category", new.parent_id])
        parent_id = self.category_ids.get(new.parent_id)

        if old and old.parent_id != new.parent_id:
            self._write("PUT", f"categories/{id_}/move", {"parentId": parent_id})

        for store in self.mirror.structure.stores:
            was, will = old.values[store.id] if old else {}, new.values[store.id]
            values = {
                code: will.get(code) for code in was | will if was.get(code) != will.get(code)
            }
            if not store.id and (
                not old or (old.parent_id, old.position) != (new.parent_id, new.position)
            ):
                values["position"] = new.position
            if not values:
                continue

            if old and "url_key" in values:
                values["save_rewrites_history"] = self.mirror.keeps_old_urls
            body = structure_payloads.category(values)
            if id_ in self.category_ids:
                self._write(
                    "PUT", f"categories/{self.category_ids[id_]}", {"category": body}, store.code
                )
            else:
                body["parent_id"] = parent_id
                self.category_ids[id_] = self._write("POST", "categories", {"category": body})["id"]


def _subject(change: StructureChange, before: Structure, after: Structure) -> Subject:
    if isinstance(change, CategoryChange):
        if change.id:
            return change.kind, change.id
        name = change.values.get(ADMIN, {}).get("name") or change.path[-1]
        renamed = (*change.path[:-1], str(name))
        node = (
            before.category(change.path) or after.category(renamed) or after.category(change.path)
        )
        return change.kind, node.id if node else None
    return change.kind, change.name if isinstance(change, AttributeChange) else name_key(
        change.name
    )
