"""Attributes, their options and swatches, and attribute sets."""

from skuway.magento.schema.table import table

TABLES = [
    table(
        "eav_entity_type",
        """
        entity_type_id serial
        entity_type_code varchar(50)
        default_attribute_set_id smallint =0
        """,
    ),
    table(
        "eav_attribute",
        """
        attribute_id serial
        entity_type_id smallint >eav_entity_type
        attribute_code varchar(255)
        attribute_model varchar(255) ?
        backend_model varchar(255) ?
        backend_type varchar(8) =static
        backend_table varchar(255) ?
        frontend_model varchar(255) ?
        frontend_input varchar(50) ?
        frontend_label varchar(255) ?
        frontend_class varchar(255) ?
        source_model varchar(255) ?
        is_required smallint =0
        is_user_defined smallint =0
        default_value text ?
        is_unique smallint =0
        note varchar(255) ?
        """,
        unique="entity_type_id attribute_code",
    ),
    table(
        "catalog_eav_attribute",
        """
        attribute_id smallint >eav_attribute
        frontend_input_renderer varchar(255) ?
        is_global smallint =1
        is_visible smallint =1
        is_searchable smallint =0
        is_filterable smallint =0
        is_comparable smallint =0
        is_visible_on_front smallint =0
        is_html_allowed_on_front smallint =0
        is_used_for_price_rules smallint =0
        is_filterable_in_search smallint =0
        used_in_product_listing smallint =0
        used_for_sort_by smallint =0
        apply_to varchar(255) ?
        is_visible_in_advanced_search smallint =0
        position int =0
        is_wysiwyg_enabled smallint =0
        is_used_for_promo_rules smallint =0
        is_required_in_admin_store smallint =0
        is_used_in_grid smallint =0
        is_visible_in_grid smallint =0
        is_filterable_in_grid smallint =0
        search_weight float =1
        additional_data text ?
        """,
    ),
    table(
        "eav_attribute_label",
        """
        attribute_label_id serial
        attribute_id smallint >eav_attribute
        store_id smallint =0 >store
        value varchar(255) ?
        """,
    ),
    table(
        "eav_attribute_option",
        """
        option_id serial
        attribute_id smallint >eav_attribute
        sort_order smallint =0
        """,
    ),
    table(
        "eav_attribute_option_value",
        """
        value_id serial
        option_id int >eav_attribute_option
        store_id smallint =0 >store
        value varchar(255) ?
        """,
    ),
    table(
        "eav_attribute_option_swatch",
        """
        swatch_id serial
        option_id int >eav_attribute_option
        store_id smallint >store
        type smallint
        value varchar(255) ?
        """,
        unique="store_id option_id",
    ),
    table(
        "eav_attribute_set",
        """
        attribute_set_id serial
        entity_type_id smallint >eav_entity_type
        attribute_set_name varchar(255) ?
        sort_order smallint =0
        """,
        unique="entity_type_id attribute_set_name",
    ),
    table(
        "eav_attribute_group",
        """
        attribute_group_id serial
        attribute_set_id smallint >eav_attribute_set
        attribute_group_name varchar(255) ?
        sort_order smallint =0
        default_id smallint ? =0
        attribute_group_code varchar(255)
        tab_group_code varchar(255) ?
        """,
        unique="attribute_set_id attribute_group_code, attribute_set_id attribute_group_name",
    ),
    table(
        "eav_entity_attribute",
        """
        entity_attribute_id serial
        entity_type_id smallint =0
        attribute_set_id smallint =0
        attribute_group_id smallint >eav_attribute_group
        attribute_id smallint >eav_attribute
        sort_order smallint =0
        """,
        unique="attribute_set_id attribute_id, attribute_group_id attribute_id",
    ),
]
