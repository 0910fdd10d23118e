"""Websites, store views, settings, and the lists that attributes draw on."""

from skuway.magento.schema.table import table

TABLES = [
    table(
        "store_website",
        """
        website_id serial
        code varchar(32) ?
        name varchar(64) ?
        sort_order smallint =0
        default_group_id smallint =0
        is_default smallint ? =0
        """,
        unique="code",
    ),
    table(
        "store_group",
        """
        group_id serial
        website_id smallint >store_website
        name varchar(255)
        root_category_id int =0
        default_store_id smallint =0
        code varchar(32) ?
        """,
        unique="code",
    ),
    table(
        "store",
        """
        store_id serial
        code varchar(32) ?
        website_id smallint >store_website
        group_id smallint >store_group
        name varchar(255)
        sort_order smallint =0
        is_active smallint =0
        """,
        unique="code",
    ),
    table(
        "core_config_data",
        """
        config_id serial
        scope varchar(8) =default
        scope_id int =0
        path varchar(255) =general
        value text ?
        updated_at timestamp =now
        """,
        unique="scope scope_id path",
    ),
    table(
        "customer_group",
        """
        customer_group_id serial
        customer_group_code varchar(32)
        tax_class_id int =0
        """,
    ),
    table(
        "tax_class",
        """
        class_id serial
        class_name varchar(255)
        class_type varchar(8) =CUSTOMER
        """,
    ),
    table(
        "theme",
        """
        theme_id serial
        theme_title varchar(255)
        area varchar(255)
        """,
    ),
    table(
        "indexer_state",
        """
        state_id serial
        indexer_id varchar(255) ?
        status varchar(16) ? =invalid
        updated datetime ?
        """,
    ),
    table(
        "mview_state",
        """
        state_id serial
        view_id varchar(255) ?
        mode varchar(16) ? =disabled
        status varchar(16) ? =idle
        updated datetime ?
        version_id int ?
        """,
    ),
]
