"""Giving a product another SKU. Its id stays, so only the tables that go by SKU are touched."""

from skuway.magento.loader.aspects import stock
from skuway.magento.loader.batch import Batch
from skuway.magento.loader.draft import Entity
from skuway.product.outcome import Difference
from skuway.product.skus import shop_key

ASPECT = "sku"


def write(batch: Batch) -> None:
    for product in batch.products:
        old, new = product.sku, product.change.new_sku
        if new is None or new == old:
            continue

        product.changed.add(ASPECT)
        if batch.is_dry:
            product.differences.append(Difference(ASPECT, old, new))
            simulated = batch.context.simulated.entities
            simulated[shop_key(old)] = None
            simulated[shop_key(new)] = Entity(product.id, new, product.type_id, product.set_id)
            continue

        if shop_key(new) != shop_key(old):
            # A deleted product of that SKU may have left rows behind.
            stock.delete_by_sku(batch, [new])
        for table in stock.tables_by_sku(batch):
            batch.execute(f"UPDATE {{{table}}} SET sku = ? WHERE sku = ?", new, old)
        if stock.RESERVATIONS in batch.context.shop.tables:
            statement = f"UPDATE {{{stock.RESERVATIONS}}} SET sku = ? WHERE {stock.OF_SKUS}"
            batch.execute(statement, new, [old])
        statement = "UPDATE {catalog_product_entity} SET sku = ? WHERE entity_id = ?"
        batch.execute(statement, new, product.id)
        product.sku = new
