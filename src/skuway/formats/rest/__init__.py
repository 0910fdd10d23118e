"""Products as Magento's REST API takes them."""

from skuway.formats.rest.product import to_change
from skuway.formats.rest.shapes import RestItem, check_item

__all__ = ["RestItem", "check_item", "to_change"]
