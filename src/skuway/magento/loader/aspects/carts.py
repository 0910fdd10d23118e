"""Shoppers' carts, which keep their totals until they are told to add them up again."""

from skuway.magento.loader.batch import Batch, PendingProduct

_PRICED_ASPECTS = frozenset(
    {
        "tier_prices",
        "custom_options",
        "bundle",
        "variants",
        "download_links",
        "fixed_taxes",
        "websites",
    }
)
PRICED_ATTRIBUTES = (
    "status",
    "price",
    "special_price",
    "special_from_date",
    "special_to_date",
    "tax_class_id",
    "price_type",
)


def recollect(batch: Batch) -> None:
    """Mark the open carts that hold a product whose price or status has changed."""
    if "quote_item" not in batch.context.shop.tables:
        return

    attributes = batch.structure.attributes
    priced = {attributes[code].id for code in PRICED_ATTRIBUTES if code in attributes}

    def is_repriced(product: PendingProduct) -> bool:
        return not _PRICED_ASPECTS.isdisjoint(product.changed) or any(
            place[0] in priced for place in product.changed_values
        )

    ids = [product.id for product in batch.products if product.entity and is_repriced(product)]
    if not ids:
        return
    carts = batch.connection.rows(
        "SELECT DISTINCT quote_id FROM {quote_item by product_id}"
        " JOIN {quote} ON entity_id = quote_id"
        " WHERE product_id IN ? AND is_active = 1 AND trigger_recollect = 0",
        ids,
    )
    if carts:
        # `updated_at` tells when a cart was abandoned.
        batch.execute(
            "UPDATE {quote} SET trigger_recollect = 1, updated_at = updated_at"
            " WHERE entity_id IN ?",
            [id_ for (id_,) in carts],
        )


def remove(batch: Batch, product_ids: list[int]) -> None:
    """Take deleted products out of carts. A line goes with its variant or its bundle's part."""
    if batch.is_dry or "quote_item" not in batch.context.shop.tables:
        return

    lines = batch.connection.rows(
        "SELECT DISTINCT COALESCE(parent_item_id, item_id) FROM {quote_item by product_id}"
        " WHERE product_id IN ?",
        product_ids,
    )
    if not lines:
        return

    ids = [row[0] for row in lines]
    batch.execute(
        "UPDATE {quote} JOIN (SELECT quote_id, COUNT(*) AS count, SUM(qty) AS qty"
        "  FROM {quote_item} WHERE item_id IN ? GROUP BY quote_id) gone ON quote_id = entity_id"
        " SET items_count = GREATEST(items_count, gone.count) - gone.count,"
        "  items_qty = GREATEST(items_qty - gone.qty, 0),"
        "  trigger_recollect = 1, updated_at = updated_at"
        " WHERE is_active = 1",
        ids,
    )
    batch.delete("quote_item", "item_id", ids)
