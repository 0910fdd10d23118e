"""What a batch wrote, for a hub that follows the shop."""

from skuway.magento.loader.batch import Batch
from skuway.product.change import ProductChange
from skuway.product.fields import flatten
from skuway.product.observation import OwnWrite
from skuway.product.validation.spelling import Spelling


def describe(batch: Batch) -> list[OwnWrite]:
    if batch.is_dry or batch.context.options.after_commit is None:
        return []

    spelling = Spelling(batch.structure)
    writes = [OwnWrite(ProductChange(product.sku), whole=True) for product in batch.deleted]
    for product in batch.products:
        if product.entity and product.entity.sku != product.sku:
            skus = (product.entity.sku, product.sku)
            writes += [OwnWrite(ProductChange(sku), whole=True) for sku in skus]
        elif product.entity is None or (product.changed and product.starts_afresh):
            writes.append(OwnWrite(ProductChange(product.sku), whole=True))
        elif product.changed:
            stored = {place: product.value(place) for place in product.changed_values}
            values = spelling.as_read(ProductChange(product.sku), stored)
            writes.append(OwnWrite(values, list(flatten(product.change))))
    return writes
