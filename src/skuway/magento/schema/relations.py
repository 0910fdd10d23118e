"""What ties products together: links, variants and bundles."""

from skuway.magento.schema.table import table

TABLES = [
    table(
        "catalog_product_relation",
        """
        parent_id int >catalog_product_entity
        child_id int >catalog_product_entity
        """,
        key="parent_id child_id",
    ),
    table(
        "catalog_product_link_type",
        """
        link_type_id serial
        code varchar(32) ?
        """,
    ),
    table(
        "catalog_product_link_attribute",
        """
        product_link_attribute_id serial
        link_type_id smallint >catalog_product_link_type
        product_link_attribute_code varchar(32) ?
        data_type varchar(32) ?
        """,
    ),
    table(
        "catalog_product_link",
        """
        link_id serial
        product_id int >catalog_product_entity
        linked_product_id int >catalog_product_entity
        link_type_id smallint >catalog_product_link_type
        """,
        unique="link_type_id product_id linked_product_id",
    ),
    table(
        "catalog_product_link_attribute_int",
        """
        value_id serial
        product_link_attribute_id smallint ? >catalog_product_link_attribute
        link_id int >catalog_product_link
        value int =0
        """,
        unique="product_link_attribute_id link_id",
    ),
    table(
        "catalog_product_link_attribute_decimal",
        """
        value_id serial
        product_link_attribute_id smallint ? >catalog_product_link_attribute
        link_id int >catalog_product_link
        value decimal(20,6) =0
        """,
        unique="product_link_attribute_id link_id",
    ),
    table(
        "catalog_product_super_attribute",
        """
        product_super_attribute_id serial
        product_id int >catalog_product_entity
        attribute_id smallint =0
        position smallint =0
        """,
        unique="product_id attribute_id",
    ),
    table(
        "catalog_product_super_attribute_label",
        """
        value_id serial
        product_super_attribute_id int >catalog_product_super_attribute
        store_id smallint =0 >store
        use_default smallint ? =0
        value varchar(255) ?
        """,
        unique="product_super_attribute_id store_id",
    ),
    table(
        "catalog_product_super_link",
        """
        link_id serial
        product_id int >catalog_product_entity
        parent_id int >catalog_product_entity
        """,
        unique="product_id parent_id",
    ),
    table(
        "catalog_product_bundle_option",
        """
        option_id serial
        parent_id int >catalog_product_entity
        required smallint =0
        position int =0
        type varchar(255) ?
        """,
    ),
    table(
        "catalog_product_bundle_option_value",
        """
        value_id serial
        option_id int >catalog_product_bundle_option
        store_id smallint
        title varchar(255) ?
        parent_product_id int
        """,
        unique="option_id parent_product_id store_id",
    ),
    table(
        "catalog_product_bundle_selection",
        """
        selection_id serial
        option_id int >catalog_product_bundle_option
        parent_product_id int
        product_id int >catalog_product_entity
        position int =0
        is_default smallint =0
        selection_price_type smallint =0
        selection_price_value decimal(12,4) =0
        selection_qty decimal(12,4) ?
        selection_can_change_qty smallint =0
        """,
    ),
    table(
        "catalog_product_bundle_selection_price",
        """
        selection_id int >catalog_product_bundle_selection
        website_id smallint >store_website
        selection_price_type smallint =0
        selection_price_value decimal(20,6) =0
        parent_product_id int
        """,
        key="selection_id parent_product_id website_id",
    ),
]
