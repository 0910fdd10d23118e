"""The stock item, and the sources of a shop with MSI."""

from skuway.magento.schema.table import table

TABLES = [
    table(
        "cataloginventory_stock",
        """
        stock_id serial
        website_id smallint
        stock_name varchar(255) ?
        """,
    ),
    table(
        "cataloginventory_stock_item",
        """
        item_id serial
        product_id int >catalog_product_entity
        stock_id smallint >cataloginventory_stock
        qty decimal(12,4) ?
        min_qty decimal(12,4) =0
        use_config_min_qty smallint =1
        is_qty_decimal smallint =0
        backorders smallint =0
        use_config_backorders smallint =1
        min_sale_qty decimal(12,4) =1
        use_config_min_sale_qty smallint =1
        max_sale_qty decimal(12,4) =0
        use_config_max_sale_qty smallint =1
        is_in_stock smallint =0
        low_stock_date timestamp ?
        notify_stock_qty decimal(12,4) ?
        use_config_notify_stock_qty smallint =1
        manage_stock smallint =0
        use_config_manage_stock smallint =1
        stock_status_changed_auto smallint =0
        use_config_qty_increments smallint =1
        qty_increments decimal(12,4) =0
        use_config_enable_qty_inc smallint =1
        enable_qty_increments smallint =0
        is_decimal_divided smallint =0
        website_id smallint =0
        """,
        unique="product_id stock_id",
    ),
    table(
        "cataloginventory_stock_status",
        """
        product_id int
        website_id smallint
        stock_id smallint
        qty decimal(12,4) =0
        stock_status smallint
        """,
        key="product_id website_id stock_id",
    ),
    table(
        "inventory_source",
        """
        source_code varchar(255)
        name varchar(255)
        enabled smallint =1
        country_id varchar(2)
        postcode varchar(255)
        """,
    ),
    table(
        "inventory_source_item",
        """
        source_item_id serial
        source_code varchar(255) >inventory_source
        sku varchar(64)
        quantity decimal(12,4) =0
        status smallint =0
        """,
        unique="source_code sku",
        index="sku",
    ),
    table(
        "inventory_stock",
        """
        stock_id serial
        name varchar(255)
        """,
    ),
    table(
        "inventory_source_stock_link",
        """
        link_id serial
        stock_id int >inventory_stock
        source_code varchar(255) >inventory_source
        priority smallint
        """,
        unique="stock_id source_code",
    ),
    table(
        "inventory_stock_sales_channel",
        """
        type varchar(64)
        code varchar(64)
        stock_id int >inventory_stock
        """,
        key="type code",
    ),
    table(
        "inventory_reservation",
        """
        reservation_id serial
        stock_id int
        sku varchar(64)
        quantity decimal(10,4) =0
        metadata varchar(255) ?
        """,
        index="stock_id sku",
    ),
    table(
        "inventory_low_stock_notification_configuration",
        """
        source_code varchar(255)
        sku varchar(64)
        notify_stock_qty decimal(12,4) ?
        """,
        key="source_code sku",
        index="sku",
    ),
]
