"""Writes product changes into a shop's tables: in batches, and only what differs.

`run` cuts the changes into batches and `checking` makes a draft of each. `transaction` takes a
batch through the aspects, a module each: first all that can refuse a product, then the writes.
"""

from collections.abc import Iterable, Iterator

from skuway.magento.database.shop import Shop
from skuway.magento.load_options import LoadOptions
from skuway.magento.loader import exported_rows
from skuway.magento.loader.run import Run
from skuway.product.change import ProductChange
from skuway.product.outcome import Outcome

__all__ = ["LoadOptions", "load"]


def load(
    shop: Shop, changes: Iterable[ProductChange], options: LoadOptions | None = None
) -> Iterator[Outcome]:
    """Yield one outcome for each change, once its effect is committed.

    Changes to one SKU are applied in their order. Outcomes need not come in order: a change that
    waits for a later product, or for a URL key to be given up, comes last.
    """
    options = options or LoadOptions()
    changes = exported_rows.resolve(shop, changes, options.batch_size)
    if options.adjust:
        changes = map(options.adjust, changes)
    if options.read_image:
        from skuway.magento.loader import attribute_files

        changes = attribute_files.place_files(shop, changes, options)
    return Run(shop, options).outcomes(changes)
