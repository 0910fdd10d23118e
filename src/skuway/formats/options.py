"""What someone may say about an input that it cannot say itself."""

from enum import StrEnum

from msgspec import Struct

from skuway.product.change import Action


class DecimalMark(StrEnum):
    DOT = "dot"
    COMMA = "comma"


class DateOrder(StrEnum):
    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"


class ReadOptions(Struct, frozen=True, omit_defaults=True):
    encoding: str = "utf-8"
    decimal_mark: DecimalMark | None = None
    date_order: DateOrder | None = None
    list_separator: str = ","
    """Magento's "multiple value separator"."""
    store: str | None = None
    """The store view of rows and items that name none. None and `all` mean the default scope."""
    action: Action = Action.UPSERT
