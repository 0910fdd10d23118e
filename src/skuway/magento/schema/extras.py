"""What comes with a product: custom options, downloads and fixed product taxes."""

from skuway.magento.schema.table import table

TABLES = [
    table(
        "catalog_product_option",
        """
        option_id serial
        product_id int >catalog_product_entity
        type varchar(50) ?
        is_require smallint =1
        sku varchar(64) ?
        max_characters int ?
        file_extension varchar(50) ?
        image_size_x smallint ?
        image_size_y smallint ?
        sort_order int =0
        """,
    ),
    table(
        "catalog_product_option_title",
        """
        option_title_id serial
        option_id int >catalog_product_option
        store_id smallint =0 >store
        title varchar(255) ?
        """,
        unique="option_id store_id",
    ),
    table(
        "catalog_product_option_price",
        """
        option_price_id serial
        option_id int >catalog_product_option
        store_id smallint =0 >store
        price decimal(20,6) =0
        price_type varchar(7) =fixed
        """,
        unique="option_id store_id",
    ),
    table(
        "catalog_product_option_type_value",
        """
        option_type_id serial
        option_id int >catalog_product_option
        sku varchar(64) ?
        sort_order int =0
        """,
    ),
    table(
        "catalog_product_option_type_title",
        """
        option_type_title_id serial
        option_type_id int >catalog_product_option_type_value
        store_id smallint =0 >store
        title varchar(255) ?
        """,
        unique="option_type_id store_id",
    ),
    table(
        "catalog_product_option_type_price",
        """
        option_type_price_id serial
        option_type_id int >catalog_product_option_type_value
        store_id smallint =0 >store
        price decimal(20,6) =0
        price_type varchar(7) =fixed
        """,
        unique="option_type_id store_id",
    ),
    table(
        "downloadable_link",
        """
        link_id serial
        product_id int >catalog_product_entity
        sort_order int =0
        number_of_downloads int ?
        is_shareable smallint =0
        link_url varchar(255) ?
        link_file varchar(255) ?
        link_type varchar(20) ?
        sample_url varchar(255) ?
        sample_file varchar(255) ?
        sample_type varchar(20) ?
        """,
    ),
    table(
        "downloadable_link_title",
        """
        title_id serial
        link_id int >downloadable_link
        store_id smallint =0 >store
        title varchar(255) ?
        """,
        unique="link_id store_id",
    ),
    table(
        "downloadable_link_price",
        """
        price_id serial
        link_id int >downloadable_link
        website_id smallint >store_website
        price decimal(20,6) =0
        """,
    ),
    table(
        "downloadable_sample",
        """
        sample_id serial
        product_id int >catalog_product_entity
        sample_url varchar(255) ?
        sample_file varchar(255) ?
        sample_type varchar(20) ?
        sort_order int =0
        """,
    ),
    table(
        "downloadable_sample_title",
        """
        title_id serial
        sample_id int >downloadable_sample
        store_id smallint =0 >store
        title varchar(255) ?
        """,
        unique="sample_id store_id",
    ),
    table(
        "weee_tax",
        """
        value_id serial
        website_id smallint =0 >store_website
        entity_id int >catalog_product_entity
        country varchar(2) ?
        value decimal(12,4) =0
        state int =0
        attribute_id smallint >eav_attribute
        """,
    ),
    table(
        "directory_country_region",
        """
        region_id serial
        country_id varchar(4) =0
        code varchar(32) ?
        """,
    ),
]
