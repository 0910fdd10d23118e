"""Formats that many suppliers use, and that need no mapping."""

from skuway.formats.supplier.layout import PresetName
from skuway.formats.supplier.presets.base import Preset
from skuway.formats.supplier.presets.bmecat import Bmecat
from skuway.formats.supplier.presets.google import Google
from skuway.formats.supplier.presets.shopify import Shopify
from skuway.formats.supplier.presets.woocommerce import WooCommerce

PRESETS: dict[PresetName, Preset] = {
    PresetName.GOOGLE: Google(),
    PresetName.BMECAT: Bmecat(),
    PresetName.SHOPIFY: Shopify(),
    PresetName.WOOCOMMERCE: WooCommerce(),
}
