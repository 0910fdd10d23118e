"""Making the categories, options and tax classes that some changes name and the shop lacks."""

import dataclasses

from msgspec.structs import replace

from skuway.magento.load_options import LoadOptions
from skuway.magento.loader.additions import add_missing
from skuway.magento.loader.context import Context
from skuway.magento.rest.mirror import Mirror
from skuway.magento.rest.shop import RestShop
from skuway.magento.rest.structure_writer import editing
from skuway.product.change import ProductChange


def with_additions(
    shop: RestShop, changes: list[ProductChange], options: LoadOptions
) -> list[ProductChange]:
    """Return the changes, each with a problem if what it needs could not be made."""
    with shop.mirror() as mirror:
        if not _lacks_any(mirror, changes, options):
            return changes

    with editing(shop, groups=False, category_values=True) as editor:
        mirror = editor.mirror
        context = Context(mirror.shop, dataclasses.replace(options, structure=mirror.structure))
        unmet = add_missing(context, changes)
        if options.before_commit:
            options.before_commit()
        failures = editor.send()

    if failures:
        problem = next(iter(failures.values()))
        with shop.mirror() as mirror:
            unmet = {
                i: problem for i, one in enumerate(changes) if _lacks_any(mirror, [one], options)
            } | unmet
    return [
        replace(change, problems=[unmet[index], *change.problems]) if index in unmet else change
        for index, change in enumerate(changes)
    ]


def _lacks_any(mirror: Mirror, changes: list[ProductChange], options: LoadOptions) -> bool:
    context = Context(
        mirror.shop, dataclasses.replace(options, structure=mirror.structure, dry_run=True)
    )
    add_missing(context, changes)
    return context.structure is not mirror.structure
