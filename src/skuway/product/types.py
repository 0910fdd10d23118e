"""Magento's product types and link types."""

PRODUCT_TYPES = ("simple", "virtual", "configurable", "bundle", "grouped", "downloadable")
PARENT_TYPES = ("configurable", "bundle", "grouped")
LINK_TYPES = ("related", "associated", "upsell", "crosssell")
