"""Stock as flat fields, which people filter and edit like attributes.

qty, is_in_stock                 the stock item, which is also the default source
qty:paris, is_in_stock:paris     another inventory source
backorders, manage_stock, …      the product's own setting; empty where the shop's applies
"""

from skuway.product.change import DEFAULT_SOURCE, Members, ProductChange, SourceItem, Value
from skuway.product.structure import Structure
from skuway.product.values import number, yes_or_no

QUANTITY = "qty"
IN_STOCK = "is_in_stock"
SETTINGS = (
    "manage_stock",
    "backorders",
    "min_qty",
    "min_sale_qty",
    "max_sale_qty",
    "notify_stock_qty",
)
"""Each has a column `use_config_…`, which says that the shop's setting applies."""


def other_sources(structure: Structure) -> list[str]:
    return [code for code in structure.sources if code != DEFAULT_SOURCE]


def stock_value(product: ProductChange, column: str, source: str | None) -> Value:
    if source is not None:
        items = product.sources.put if product.sources else ()
        item = next((one for one in items if one.source == source), None)
        if item is None:
            return None
        return item.quantity if column == QUANTITY else int(item.in_stock is not False)
    if column in SETTINGS and product.stock.get(f"use_config_{column}", 1):
        return None
    return product.stock.get(column, 0 if column == IN_STOCK else None)


def set_stock_value(change: ProductChange, column: str, source: str | None, value: Value) -> None:
    """An empty quantity takes the product out of a source. Raises Refused for a bad value."""
    if source is not None:
        _set_source_value(change, column, source, value)
    elif column in SETTINGS:
        change.stock[f"use_config_{column}"] = int(value is None)
        if value is not None:
            change.stock[column] = value
    else:
        change.stock[column] = value


def _set_source_value(change: ProductChange, column: str, source: str, value: Value) -> None:
    members = change.sources = change.sources or Members()
    if value is None:
        if column == QUANTITY:
            members.put = [one for one in members.put if one.source != source]
            members.remove.append(SourceItem(source))
        return
    if any(one.source == source for one in members.remove):
        return

    item = next((one for one in members.put if one.source == source), None)
    if item is None:
        members.put.append(item := SourceItem(source))
    code = f"{column}:{source.lower()}"
    if column == QUANTITY:
        item.quantity = number(code, value, signed=True)
    else:
        item.in_stock = bool(yes_or_no(code, value))
