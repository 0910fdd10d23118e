"""The categories, and on request the options, that changes name and the shop lacks."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache

from msgspec.structs import replace

from skuway.magento.database.connection import Connection
from skuway.magento.loader.checking import Checker
from skuway.magento.loader.context import Context
from skuway.magento.loader.draft import Draft
from skuway.magento.structure.reading import read_structure
from skuway.product.change import Action, ProductChange, Value
from skuway.product.problem import Problem, Refused
from skuway.product.structure import Attribute, CategoryNode, Option, Structure, name_key
from skuway.product.validation.categories import CategoryPaths
from skuway.product.validation.text import storable_text
from skuway.product.values import options_with_store_label

TAX_CLASS = "tax_class_id"

Need = tuple[str | None, tuple[str, ...]]
"""An attribute's code and an option's label, or None and a category's path."""


def add_missing(context: Context, changes: Sequence[ProductChange]) -> dict[int, Problem]:
    """Extend the shop for these changes. Return what could not be made, by the change's index."""
    needs = _needs(context, changes)
    if not needs:
        return {}

    simulated = _with_additions(context, [need for own in needs.values() for need in own])
    if context.options.dry_run:
        context.structure = simulated
        return {}

    # A change that is refused anyway must leave no category or option behind.
    checker = Checker(context, simulated)
    checked = {index: checker.check(changes[index]) for index in needs}
    failures = {
        index: next(problem for problem in one.problems if not problem.warning)
        for index, one in checked.items()
        if not isinstance(one, Draft)
    }

    wanted = dict.fromkeys(need for i in needs if i not in failures for need in needs[i])
    unmet = _create_all(context, list(wanted))
    if wanted:
        context.structure = read_structure(context.shop)
    return {i: unmet[need] for i in needs for need in needs[i] if need in unmet} | failures


def _needs(context: Context, changes: Sequence[ProductChange]) -> dict[int, list[Need]]:
    structure = context.structure
    needs: dict[int, list[Need]] = defaultdict(list)
    paths = CategoryPaths(structure)

    @cache
    def missing(path: tuple[str, ...]) -> tuple[str, ...] | None:
        """A path that may not be created is left to the checks, which say why."""
        try:
            return None if structure.category(path) else paths.to_create(path)
        except Refused:
            return None

    for index, change in enumerate(changes):
        if change.action is Action.DELETE:
            continue

        for member in change.categories.put if change.categories else ():
            if not isinstance(member.reference, int) and (path := missing(member.reference)):
                needs[index].append((None, path))
        if context.options.create_options:
            for need in _missing_options(structure, change):
                needs[index].append(need)
    return needs


def _missing_options(structure: Structure, change: ProductChange) -> Iterator[Need]:
    given: list[tuple[str, Value]] = [
        pair for view in change.values.values() for pair in view.items()
    ]
    for variant in change.variants.put if change.variants else ():
        given += variant.options.items()

    for code, value in given:
        attribute = structure.attributes.get(code)
        if attribute and (attribute.editable_options or code == TAX_CLASS):
            for label in value if isinstance(value, list) else [value]:
                if isinstance(label, str) and _is_new_option(attribute, label):
                    yield (code, (label.strip(),))


def _is_new_option(attribute: Attribute, label: str) -> bool:
    is_unknown = label.strip() and not attribute.option(label)
    return bool(is_unknown) and not options_with_store_label(attribute, label)


def _with_additions(context: Context, needs: list[Need]) -> Structure:
    """Return the structure as it would be, with ids below zero for what is not there."""
    structure, ids = context.structure, context.simulated.ids
    nodes: dict[tuple[str, ...], CategoryNode] = {}
    options: dict[str, dict[str, Option]] = defaultdict(dict)

    for code, names in dict.fromkeys(needs):
        if code:
            options[code].setdefault(name_key(names[0]), Option(next(ids), names[0]))
        else:
            parent_id = 1
            for path in (names[:length] for length in range(1, len(names) + 1)):
                node = structure.category(path) or nodes.get(path)
                if node is None:
                    node = nodes[path] = CategoryNode(next(ids), parent_id, path)
                parent_id = node.id

    attributes = structure.attributes.copy()
    for code, new in options.items():
        attribute = attributes[code]
        attributes[code] = replace(attribute, options=[*attribute.options, *new.values()])
    categories = [*structure.categories, *nodes.values()]
    return replace(structure, attributes=attributes, categories=categories)


def _create_all(context: Context, needs: list[Need]) -> dict[Need, Problem]:
    """Categories are made together, and one by one only to find which is refused."""
    from skuway.magento.structure.writing import create_categories

    if paths := [names for code, names in needs if code is None]:
        with suppress(Refused):
            create_categories(context.shop, paths)
            needs = [(code, names) for code, names in needs if code]
    return {need: problem for need in needs if (problem := _create(context, need))}


def _create(context: Context, need: Need) -> Problem | None:
    from skuway.magento.structure.writing import create_categories, create_options

    code, names = need
    try:
        if code is None:
            create_categories(context.shop, [names])
        elif code == TAX_CLASS:
            _create_tax_class(
                context, storable_text(context.structure, "tax_class", code, names[0])
            )
        else:
            label = storable_text(context.structure, "eav_attribute_option_value", code, names[0])
            create_options(context.shop, context.structure.attributes[code], [label])
    except Refused as error:
        return replace(error.problem, field=code or "categories")
    return None


def _create_tax_class(context: Context, name: str) -> None:
    def create(connection: Connection) -> None:
        connection.lock("structure")
        statement = "SELECT 1 FROM {tax_class} WHERE class_name = ? AND class_type = 'PRODUCT'"
        if not connection.rows(statement, name):
            connection.insert_one("tax_class", class_name=name, class_type="PRODUCT")

    context.shop.transact(create)
