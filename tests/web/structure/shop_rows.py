"""Categories and options as the shop's tables hold them."""

FURNITURE, CHAIRS, OFFICE_CHAIRS, TABLES, SALE = 3, 4, 5, 6, 7
RED, BLUE, GREEN, BLACK = 4, 5, 6, 7


def category_values(shop, category_id, code, backend="varchar"):
    return dict(
        shop.run(
            f"SELECT store.code, value FROM catalog_category_entity_{backend}"
            " JOIN eav_attribute USING (attribute_id) JOIN store USING (store_id)"
            " WHERE entity_id = ? AND attribute_code = ?",
            category_id,
            code,
        )
    )


def children(shop, parent_id):
    query = "SELECT entity_id FROM catalog_category_entity WHERE parent_id = ? ORDER BY position"
    return [id_ for (id_,) in shop.run(query, parent_id)]


def redirects(shop, store):
    return dict(
        shop.run(
            "SELECT request_path, target_path FROM url_rewrite JOIN store USING (store_id)"
            " WHERE entity_type = 'category' AND redirect_type = 301 AND code = ?",
            store,
        )
    )


def option_labels(shop, code, store="admin"):
    rows = shop.run(
        "SELECT value FROM eav_attribute_option o JOIN eav_attribute USING (attribute_id)"
        " JOIN eav_attribute_option_value USING (option_id) JOIN store USING (store_id)"
        " WHERE attribute_code = ? AND code = ? ORDER BY o.sort_order, option_id",
        code,
        store,
    )
    return [label for (label,) in rows]


def swatches(shop, option_id):
    rows = shop.run(
        "SELECT code, type, value FROM eav_attribute_option_swatch JOIN store USING (store_id)"
        " WHERE option_id = ?",
        option_id,
    )
    return {store: (kind, value) for store, kind, value in rows}
