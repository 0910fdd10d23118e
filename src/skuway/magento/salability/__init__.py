"""Whether a shopper can buy a product, worked out from Magento's tables.

`inventory` reads the shop's stocks and settings, `stock_levels` applies Magento's rules for
stock, and `reasons` adds status, visibility and websites.
"""

from skuway.magento.salability.inventory import Inventory, read_inventory
from skuway.magento.salability.reasons import not_for_sale
from skuway.magento.salability.stranded import find_stranded, free_stranded

__all__ = ["Inventory", "find_stranded", "free_stranded", "not_for_sale", "read_inventory"]
