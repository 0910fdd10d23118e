"""The names of the columns."""

SKU = "sku"
STORE = "store_view_code"
ATTRIBUTE_SET = "attribute_set_code"
TYPE = "product_type"
KEEP_OLD_URLS = "save_rewrites_history"
ADDITIONAL = "additional_attributes"

CURRENCY = "currency"

ITEM = "skuway_item"
"""Tells apart the changes that one file holds for one SKU. Magento ignores it."""
DETAILS = "skuway_details"
"""Holds what Magento's columns cannot say. Magento ignores it."""
EXPORT = "skuway_export"
"""Tells which cells of an exported row have been edited. Magento ignores it."""

COLUMN_OF = {
    "status": "product_online",
    "tax_class_id": "tax_class_name",
    "image": "base_image",
    "image_label": "base_image_label",
    "thumbnail": "thumbnail_image",
    "thumbnail_label": "thumbnail_image_label",
    "special_from_date": "special_price_from_date",
    "special_to_date": "special_price_to_date",
    "news_from_date": "new_from_date",
    "news_to_date": "new_to_date",
    "meta_keyword": "meta_keywords",
    "options_container": "display_product_options_in",
    "msrp": "msrp_price",
    "minimal_price": "map_price",
    "price_type": "bundle_price_type",
    "sku_type": "bundle_sku_type",
    "weight_type": "bundle_weight_type",
    "price_view": "bundle_price_view",
    "shipment_type": "bundle_shipment_type",
}
"""The attributes whose column is not named by their code."""

STOCK_COLUMN_OF = {
    **{field: field for field in ("qty", "is_in_stock", "is_qty_decimal", "is_decimal_divided")},
    **{field: field for field in ("manage_stock", "qty_increments", "enable_qty_increments")},
    "min_qty": "out_of_stock_qty",
    "backorders": "allow_backorders",
    "min_sale_qty": "min_cart_qty",
    "max_sale_qty": "max_cart_qty",
    "notify_stock_qty": "notify_on_stock_below",
    **{
        f"use_config_{field}": f"use_config_{field}"
        for field in (
            *("min_qty", "backorders", "min_sale_qty", "max_sale_qty", "notify_stock_qty"),
            *("manage_stock", "qty_increments", "enable_qty_inc"),
        )
    },
}

WEBSITES = ("product_websites",)
CATEGORIES = ("categories", "categories_position", "category_ids")
LINKS = tuple(
    f"{kind}_{part}" for kind in ("related", "crosssell", "upsell") for part in ("skus", "position")
)
GROUPED = ("associated_skus", "associated_position")
GALLERY = (
    "additional_images",
    "additional_image_labels",
    "additional_image_positions",
    "hide_from_product_page",
    "disabled_images",
)
CONFIGURABLE = (
    "configurable_variations",
    "configurable_variation_labels",
    "configurable_variations_position",
)
BUNDLE = ("bundle_values", "bundle_values_position")
CUSTOM_OPTIONS = ("custom_options",)
DOWNLOADS = ("downloadable_links", "downloadable_samples")
TIER_PRICES = ("tier_prices",)
SOURCES = ("inventory_source_items",)

ADVANCED_PRICING = (
    "tier_price",
    "tier_price_qty",
    "tier_price_website",
    "tier_price_customer_group",
    "tier_price_value_type",
)
"""Magento's file of tier prices has one on each row."""
STOCK_SOURCES = ("source_code", "quantity", "status")
"""Magento's file of source items has one on each row."""

GROUPED_QUANTITY = "_associated_default_qty"

OTHER_NAMES = {
    "_store": STORE,
    "_attribute_set": ATTRIBUTE_SET,
    "_type": TYPE,
    "_product_websites": "product_websites",
    "_media_image": "additional_images",
    "_media_image_label": "additional_image_labels",
    "_media_label": "additional_image_labels",
    "_media_position": "additional_image_positions",
    "_media_is_disabled": "hide_from_product_page",
    "_tier_price_price": "tier_price",
    **{f"_{column}": column for column in ADVANCED_PRICING[1:]},
    **{
        f"_{kind}_{theirs}": f"{kind}_{ours}"
        for kind in ("related", "crosssell", "upsell", "associated")
        for theirs, ours in (("sku", "skus"), ("position", "position"))
    },
}
"""The other names under which Magento's importer takes a column."""

OTHER_STORE_NAMES = ("store", "store_code", "store_view", "storeview", "store_id")
"""Other tools' names. Were they passed over, a translation would overwrite the default."""

NOT_ATTRIBUTES = frozenset(
    (
        *(SKU, STORE, ATTRIBUTE_SET, TYPE, KEEP_OLD_URLS, ADDITIONAL, ITEM, DETAILS, EXPORT),
        *(*STOCK_COLUMN_OF, *STOCK_COLUMN_OF.values(), *COLUMN_OF.values()),
        *(*WEBSITES, *CATEGORIES, *LINKS, *GROUPED, *GALLERY, *CONFIGURABLE, *BUNDLE),
        *(*CUSTOM_OPTIONS, *DOWNLOADS, *TIER_PRICES, *SOURCES, *ADVANCED_PRICING),
    )
)
"""An attribute with one of these codes can only travel in `additional_attributes`."""

WITHOUT_EFFECT = frozenset(
    (
        *("website_id", "deferred_stock_update", "use_config_deferred_stock_update"),
        *("map_enabled", "product_options_container", "swatch_image_label"),
        *("msrp_enabled", "low_stock_date", "stock_status_changed_auto", "_media_attribute_id"),
        *("_super_attribute_price_website", "_super_attribute_price_corr"),
    )
)
"""Columns of Magento's export that stand for nothing in Magento Open Source."""
