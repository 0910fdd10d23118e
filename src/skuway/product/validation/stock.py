"""The stock item and the inventory sources."""

from functools import partial

from skuway.product.change import (
    Members,
    ProductChange,
    SourceItem,
    Value,
)
from skuway.product.message import Message
from skuway.product.stock_fields import BOOKKEEPING, FLAGS, NEW_ITEM, QUANTITIES
from skuway.product.structure import Structure
from skuway.product.validation.amounts import quantity
from skuway.product.values import (
    choices,
    refusal,
    shown,
    whole_number,
    yes_or_no,
)


def check(structure: Structure, change: ProductChange) -> None:
    if change.stock:
        change.stock = {
            name: _checked(name, value)
            for name, value in change.stock.items()
            if name not in BOOKKEEPING
        }
    if members := change.sources:
        checked = partial(_checked_source, structure)
        put, remove = list(map(checked, members.put)), list(map(checked, members.remove))
        change.sources = Members(put, remove, members.exact)


def _checked(name: str, value: Value) -> Value:
    if name not in NEW_ITEM:
        raise refusal("unknown_stock_field", name, Message("A stock item has no such field."))
    if value is None:
        default: Value = NEW_ITEM[name]
        return default
    if name in QUANTITIES:
        return quantity(name, value, signed=name in ("qty", "min_qty"))
    if name in FLAGS:
        return value if type(value) is int and value in (0, 1) else yes_or_no(name, value)

    backorders = whole_number(name, value)
    if backorders not in (0, 1, 2):
        cause = Message("%(backorders)s is not a way to take backorders.", backorders=backorders)
        raise refusal(
            "bad_backorders", name, cause, Message("Give 0 (no), 1 (yes) or 2 (yes, and say so).")
        )
    return backorders


def _checked_source(structure: Structure, item: SourceItem) -> SourceItem:
    code = next((one for one in structure.sources if one.lower() == item.source.lower()), None)
    if code is None:
        cause = Message("%(source)s is not an inventory source.", source=shown(item.source))
        raise refusal("unknown_source", "sources", cause, choices(structure.sources))
    amount = None if item.quantity is None else quantity("sources", item.quantity, signed=True)
    return SourceItem(code, amount, item.in_stock)
