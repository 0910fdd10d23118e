"""Deleting products. Foreign keys take most of a product's rows with it; the rest is here."""

from skuway.magento.loader import gallery, relations, rewrites, stock
from skuway.magento.loader.batch import Batch

_BY_SKU = ("inventory_source_item", "inventory_low_stock_notification_configuration")


def write(batch: Batch) -> set[int]:
    """Delete the batch's products. Return the ids of the parents that lose a child by it."""
    ids = [product.id for product in batch.deleted]
    if not ids:
        return set()

    parents = relations.parents_of(batch, ids) - set(ids)
    entries = batch.connection.rows(
        f"SELECT entity_id, value_id FROM {{{gallery.OWNERS}}} WHERE entity_id IN ?", ids
    )
    gallery.remove_entries(batch, list(entries))

    addresses = {
        address: rewrite.id
        for own in rewrites.of_products(batch, ids).values()
        for address, rewrite in own.items()
    }
    batch.delete("url_rewrite", "url_rewrite_id", addresses.values())
    if batch.is_dry:
        batch.context.imagined.paths.update(dict.fromkeys(addresses))

    skus = [product.sku for product in batch.deleted]
    stock.delete_reservations(batch, skus)
    for table in _BY_SKU:
        if table in batch.context.shop.tables:
            batch.delete(table, "sku", skus)
    batch.delete("catalog_product_entity", "entity_id", ids)
    return parents
