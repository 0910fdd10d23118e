"""A file in Magento's form creates the categories that it names, as a direct import does."""

from collections.abc import Iterable
from contextlib import suppress

from msgspec.structs import replace

from skuway.exchange import open_tree
from skuway.exchange.category_requests import request_categories
from skuway.hub.catalog.structure import reaches_shop
from skuway.hub.catalog.writing import Catalog
from skuway.hub.intake.mapping.translation import Translator
from skuway.magento.destination import open_destination
from skuway.product.change import Action, ProductChange
from skuway.product.message import Message
from skuway.product.problem import Problem, Refused
from skuway.product.structure import Structure
from skuway.product.validation.categories import CategoryPaths
from skuway.runtime.jobs.job import Wait

CategoryPath = tuple[str, ...]

NEW_CATEGORY = "new_category"


def create_missing(
    catalog: Catalog, translator: Translator, changes: Iterable[ProductChange]
) -> bool:
    """Say if the shop has gained any. A hub that runs apart asks the shop side, and waits."""
    wanted: dict[CategoryPath, None] = {}
    for change in changes:
        rest, paths = without_new_categories(catalog.structure, translator.if_known(change))
        is_news = not wanted.keys() >= set(paths)
        # A change that is refused anyway must leave no category behind.
        if is_news and all(problem.warning for problem in catalog.problems_of(rest)):
            wanted |= dict.fromkeys(paths)
    if not wanted:
        return False

    tenant = catalog.tenant
    if reaches_shop(tenant):
        with open_destination(tenant.shop) as shop:
            shop.create_categories(wanted)
        return True

    with open_tree(tenant.settings.exchange) as tree:
        request_categories(tree, tenant.settings.menzzo.reports_folder, list(wanted))
    reason = Message("The shop side has yet to create the file's new categories.")
    raise Wait(reason)


def without_new_categories(
    structure: Structure, change: ProductChange
) -> tuple[ProductChange, list[CategoryPath]]:
    """Take out the paths that may be created. Any other is left to the checks, which say why."""
    if change.categories is None or change.action is Action.DELETE:
        return change, []

    new = {}
    for reference in (member.reference for member in change.categories.put):
        if not isinstance(reference, int) and structure.category(reference) is None:
            with suppress(Refused):
                new[reference] = CategoryPaths(structure).to_create(reference)
    if not new:
        return change, []
    put = [member for member in change.categories.put if member.reference not in new]
    return replace(change, categories=replace(change.categories, put=put)), list(new.values())


def will_be_created(change: ProductChange, path: CategoryPath) -> Problem:
    cause = Message('The category "%(path)s" will be created.', path="/".join(path))
    return Problem(NEW_CATEGORY, cause, "", "categories", change.sku, change.origin, warning=True)
