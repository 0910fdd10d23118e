"""Deleting products. Foreign keys take most of a product's rows with it; the rest is here."""

from skuway.magento.loader.aspects import carts, gallery, relations, rewrites, stock
from skuway.magento.loader.batch import Batch

# The rows that name a product without a foreign key, by table.
_BY_ID = {
    "cataloginventory_stock_status": "product_id IN ?",
    "review": "entity_pk_value IN ? AND entity_id IN"
    " (SELECT entity_id FROM {review_entity} WHERE entity_code = 'product')",
    "review_entity_summary": "entity_pk_value IN ? AND entity_type IN"
    " (SELECT entity_id FROM {review_entity} WHERE entity_code = 'product')",
    "wishlist_item": "wishlist_item_id IN"
    " (SELECT wishlist_item_id FROM {wishlist_item_option} WHERE product_id IN ?)",
    "googleoptimizer_code": "entity_id IN ? AND entity_type = 'product'",
}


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

    urls = {
        url: rewrite.id
        for own in rewrites.of_products(batch, ids).values()
        for url, rewrite in own.items()
    }
    batch.delete("url_rewrite", "url_rewrite_id", urls.values())
    if batch.is_dry:
        batch.context.simulated.paths.update(dict.fromkeys(urls))

    stock.delete_by_sku(batch, [product.sku for product in batch.deleted])
    carts.remove(batch, ids)
    tables = batch.context.shop.tables
    for table in filter(tables.__contains__, _BY_ID):
        batch.execute(f"DELETE FROM {{{table}}} WHERE {_BY_ID[table]}", ids)
    batch.delete("catalog_product_entity", "entity_id", ids)
    return parents
