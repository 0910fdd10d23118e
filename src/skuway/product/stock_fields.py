"""The columns of Magento's stock item, each with the value that a new item has."""

from decimal import Decimal
from typing import Any

QUANTITIES = {
    "qty": Decimal(0),
    "min_qty": Decimal(0),
    "min_sale_qty": Decimal(1),
    "max_sale_qty": Decimal(10000),
    "notify_stock_qty": Decimal(1),
    "qty_increments": Decimal(0),
}
FLAGS = {
    "is_in_stock": 1,
    "manage_stock": 1,
    "is_qty_decimal": 0,
    "is_decimal_divided": 0,
    "enable_qty_increments": 0,
    "use_config_min_qty": 1,
    "use_config_backorders": 1,
    "use_config_min_sale_qty": 1,
    "use_config_max_sale_qty": 1,
    "use_config_notify_stock_qty": 1,
    "use_config_manage_stock": 1,
    "use_config_qty_increments": 1,
    "use_config_enable_qty_inc": 1,
}
BOOKKEEPING = {"stock_status_changed_auto": 0, "low_stock_date": None}
NEW_ITEM: dict[str, Any] = {**QUANTITIES, **FLAGS, "backorders": 0, **BOOKKEEPING}
