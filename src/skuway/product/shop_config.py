"""The paths of the Magento settings that writes depend on, and the refusal of a guess."""

from datetime import tzinfo

from skuway.product.message import Message
from skuway.product.problem import Problem, Refused

PRICE_SCOPE = "catalog/price/scope"
PRODUCT_URL_SUFFIX = "catalog/seo/product_url_suffix"
CATEGORY_URL_SUFFIX = "catalog/seo/category_url_suffix"
CATEGORY_PRODUCT_URLS = "catalog/seo/generate_category_product_rewrites"
KEEP_OLD_URLS = "catalog/seo/save_rewrites_history"
MANAGE_STOCK = "cataloginventory/item_options/manage_stock"
BACKORDERS = "cataloginventory/item_options/backorders"
MIN_QTY = "cataloginventory/item_options/min_qty"
TIMEZONE = "general/locale/timezone"

DEFAULTS = {
    PRICE_SCOPE: "0",
    PRODUCT_URL_SUFFIX: ".html",
    CATEGORY_URL_SUFFIX: ".html",
    CATEGORY_PRODUCT_URLS: "0",
    KEEP_OLD_URLS: "1",
    MANAGE_STOCK: "1",
    BACKORDERS: "0",
    MIN_QTY: "0",
    TIMEZONE: "America/Los_Angeles",
}


def guessed_setting(path: str, field: str | None) -> Problem:
    return Problem(
        "locked_setting",
        Message(
            "This depends on Magento's setting %(path)s, and the shop has locked settings that"
            " Skuway cannot see.",
            path=path,
        ),
        Message('Set shop.command, or give "%(path)s" under [shop.config].', path=path),
        field,
    )


def shop_zone(timezone: str | None, field: str | None = None) -> tzinfo:
    """Return the zone for a date that is to be written. Pass `Structure.known_timezone`."""
    from zoneinfo import ZoneInfo

    if timezone is None:
        raise Refused(guessed_setting(TIMEZONE, field))
    return ZoneInfo(timezone)
