"""Writing attribute sets, attributes and categories: each whole or not at all."""

from collections.abc import Callable, Iterable
from itertools import groupby
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from skuway.magento import caches
from skuway.magento.database.connection import Connection, RowRejected
from skuway.magento.database.shop import Shop
from skuway.magento.structure.reading import read_structure
from skuway.magento.structure.reading.config import read_config
from skuway.magento.structure.writing import attribute_sets, attributes, categories, invalidation
from skuway.magento.structure.writing.dry_run import structure_copy
from skuway.magento.structure.writing.editor import Editor, StructureContext
from skuway.magento.structure.writing.option_edits import edit_options
from skuway.magento.structure.writing.options import option_ids, write_options
from skuway.magento.structure.writing.ordering import in_order
from skuway.product.change import ADMIN, Action
from skuway.product.message import Message, joined
from skuway.product.outcome import Outcome, Result
from skuway.product.problem import Problem, Refused
from skuway.product.structure import Attribute, Structure, name_key
from skuway.product.structure_change import (
    AttributeChange,
    AttributeSetChange,
    CategoryChange,
    OptionChange,
    OptionsChange,
    StructureChange,
)
from skuway.product.values import refusal

Answer = TypeVar("Answer")


class Written(NamedTuple):
    outcomes: list[Outcome]
    """An outcome's `sku` is its change's name, and its `type_id` the change's kind."""
    structure: Structure
    """As it is now or, after a dry run, as it would be."""


def write_structure(
    shop: Shop, changes: Iterable[StructureChange], *, dry_run: bool = False
) -> Written:
    if not dry_run:
        return Written(_Run(shop).write(changes), read_structure(shop))

    with structure_copy(shop) as copy, shop.connect() as live:
        outcomes = _Run(shop, copy, live).write(changes)
        structure = read_structure(copy, read_config(shop))
        return Written(outcomes, replace(structure, is_sandbox=shop.is_sandbox))


def create_categories(shop: Shop, paths: Iterable[tuple[str, ...]]) -> list[int]:
    """Return the ids of the categories at `paths`, making what is missing of each."""
    run = _Run(shop)

    def create(path: tuple[str, ...]) -> int:
        if not path or not all(map(str.strip, path)):
            raise refusal("bad_path", "categories", Message("A category on the path has no name."))
        return run.edit(lambda editor: categories.find_or_create(editor, path, {}).id)

    return [create(path) for path in paths]


def create_options(shop: Shop, attribute: Attribute, labels: Iterable[str]) -> list[int]:
    """Return the ids of the options with these default labels, making those that are missing."""
    wanted = [label.strip() for label in labels]
    if not attribute.editable_options:
        raise refusal(
            "fixed_options", attribute.code, Message("Options cannot be added to this attribute.")
        )
    if not all(wanted):
        raise refusal("empty_option", attribute.code, Message("An option needs a label."))

    def create(editor: Editor) -> list[int]:
        known = option_ids(editor, attribute.id)
        missing = {name_key(one): one for one in wanted[::-1] if name_key(one) not in known}
        options = [
            OptionChange({ADMIN: one}) for one in wanted if missing.get(name_key(one)) == one
        ]
        write_options(editor, attribute.id, options)
        if editor.has_written:
            editor.connection.stale_caches |= caches.ATTRIBUTES
            invalidation.attribute_written(editor, (), attributes.is_swatch(editor, attribute.id))

        known = option_ids(editor, attribute.id)
        return [known[name_key(label)] for label in wanted]

    return _Run(shop).edit(create)


class _Run:
    def __init__(self, shop: Shop, copy: Shop | None = None, live: Connection | None = None):
        self._tables = shop.tables
        self._config = read_config(shop)
        self._target = copy or shop
        self._live = live
        self._context: StructureContext | None = None
        self._renamed: categories.Renamed = {}

    def write(self, changes: Iterable[StructureChange]) -> list[Outcome]:
        outcomes = []
        for _, of_one_kind in groupby(in_order(changes), type):
            # Categories may use the attributes that were written just before them.
            self._context = None
            outcomes += [self._outcome(change) for change in of_one_kind]
        return outcomes

    def edit(self, work: Callable[[Editor], Answer]) -> Answer:
        def locked(connection: Connection) -> Answer:
            connection.lock("structure")
            self._context = self._context or StructureContext(
                connection, self._tables, self._config
            )
            return work(Editor(connection, self._live or connection, self._context))

        try:
            return self._target.transact(locked)
        except RowRejected as error:
            raise refusal(
                "rejected", None, Message("The shop's database refused it: %(error)s", error=error)
            ) from None

    def _outcome(self, change: StructureChange) -> Outcome:
        outcome = Outcome(change.name, Result.REFUSED, type_id=change.kind, origin=change.origin)
        found: list[Problem] = []
        if all(problem.warning for problem in change.problems):
            try:
                outcome.result, editor = self.edit(
                    lambda editor: (self._apply(editor, change), editor)
                )
                found = list(dict.fromkeys(editor.warnings))
                outcome.differences = editor.differences if self._live else []
            except Refused as refused:
                found = [refused.problem]

        prefix = f"{change.name}: " if change.name else ""
        outcome.problems = [
            replace(one, origin=one.origin or change.origin, cause=joined((prefix, one.cause), ""))
            for one in (*change.problems, *found)
        ]
        return outcome

    def _apply(self, editor: Editor, change: StructureChange) -> Result:
        result = self._write_one(editor, change)
        if editor.has_written and not isinstance(change, CategoryChange):
            editor.connection.stale_caches |= caches.ATTRIBUTES
        return result

    def _write_one(self, editor: Editor, change: StructureChange) -> Result:
        if change.action is Action.DELETE:
            if _delete(editor, change):
                return Result.DELETED
            editor.warn("nothing_to_delete", None, Message("The shop does not have it."))
            return Result.UNCHANGED

        if isinstance(change, AttributeSetChange):
            result = attribute_sets.write_set(editor, change)
        elif isinstance(change, AttributeChange):
            result = attributes.write_attribute(editor, change)
        elif isinstance(change, OptionsChange):
            result = edit_options(editor, change)
        else:
            assert isinstance(change, CategoryChange)
            result = categories.write_category(editor, change, self._renamed)
        return result if editor.has_written else Result.UNCHANGED


def _delete(editor: Editor, change: StructureChange) -> bool:
    if isinstance(change, AttributeSetChange):
        return attribute_sets.delete_set(editor, change)
    if isinstance(change, AttributeChange):
        return attributes.delete_attribute(editor, change)
    assert isinstance(change, CategoryChange)
    return categories.delete_category(editor, change)
