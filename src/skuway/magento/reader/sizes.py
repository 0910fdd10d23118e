"""How much text products hold, so that a batch can be cut by bytes before it is read."""

from collections.abc import Collection

from skuway.magento.database.shop import Shop


def text_sizes(shop: Shop, ids: Collection[int]) -> dict[int, int]:
    """Return the length of each product's long texts, by id."""
    if not ids:
        return {}
    with shop.connect() as connection:
        rows = connection.rows(
            "SELECT entity_id, SUM(LENGTH(value)) FROM {catalog_product_entity_text by entity_id}"
            " WHERE entity_id IN ? GROUP BY 1",
            list(ids),
        )
    return {product_id: int(size or 0) for product_id, size in rows}
