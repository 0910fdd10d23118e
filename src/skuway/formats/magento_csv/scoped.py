"""Store views' titles and websites' prices of options and downloads.

They stand in a store view's row, which lists the same members in its own language, or in a
record of the default row, under keys such as `name_fr` and `price_website_germany`.
"""

from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Any, NamedTuple

from skuway.formats.cells import CLEAR
from skuway.formats.magento_csv import columns, context
from skuway.formats.magento_csv.context import RowReading, Rows
from skuway.formats.magento_csv.records import Record
from skuway.product.change import ADMIN, Members, StoreTitles, WebsitePrice, WebsitePrices
from skuway.product.compounds import as_translation, parts, translated, with_parts
from skuway.product.message import Message
from skuway.product.structure import Structure

_PRICE, _PRICE_TYPE = "price_website_", "price_type_website_"


class View(NamedTuple):
    store: str
    website: str


def view_of(store_code: str, structure: Structure) -> View:
    """A store view that the shop lacks is refused later, where the change is checked."""
    store = structure.store(store_code)
    website = structure.website(store.website_id) if store else None
    return View(store_code, website.code if website else "")


def added(
    earlier: Members[Any] | None, column: str, cell: str, new: Iterable[Any], row: RowReading
) -> Members[Any] | None:
    """Add a cell's members to those of the product's earlier rows. `new` must be lazy."""
    if row.store == ADMIN:
        return context.added(earlier, cell, new)
    if cell == CLEAR:
        clear_view(earlier.put if earlier else [], column, row)
        return earlier

    view = view_of(row.store, row.spelling.structure)
    earlier = earlier or Members()
    put = translated(earlier.put, [_in_view(member, view) for member in new])
    return Members(put, earlier.remove, earlier.exact)


def clear_view(members: list[Any], column: str, row: RowReading) -> None:
    """Make the row's store view show the default titles and prices of these members."""
    if not members:
        cause = Message("Nothing was cleared in the store view %(store)s.", store=row.store)
        row.warn("nothing_to_clear", column, cause, Message("Give the default row's cell too."))

    view = view_of(row.store, row.spelling.structure)
    for member in flattened(members):
        getattr(member, "titles", {})[view.store] = None
        getattr(member, "prices", {}).setdefault(view.website, None)


def titles_in(record: Record, key: str, row: RowReading) -> StoreTitles:
    keys = {store.code: f"{key}_{store.code.lower()}" for store in row.spelling.structure.stores}
    return {code: record.text(one) for code, one in keys.items() if record.says(one)}


def prices_in(record: Record, row: RowReading) -> WebsitePrices:
    prices: WebsitePrices = {}
    for website in row.spelling.structure.websites:
        code = website.code.lower()
        if record.says(_PRICE + code):
            amount, is_percent = record.number(_PRICE + code), record.is_percent(_PRICE_TYPE + code)
            prices[website.code] = None if amount is None else WebsitePrice(amount, is_percent)
    return prices


def title_pairs(key: str, member: Any) -> dict[str, str | None]:
    return {f"{key}_{store}": title or CLEAR for store, title in member.titles.items()}


def price_pairs(member: Any) -> dict[str, str | Decimal]:
    found: dict[str, str | Decimal] = {}
    for website, price in member.prices.items():
        found[_PRICE + website] = price.amount if price else CLEAR
        if price and price.is_percent:
            found[_PRICE_TYPE + website] = "percent"
    return found


def views_with_own(members: list[Any], structure: Structure) -> list[View]:
    """Return the store views in which any of the members has a title or price of its own."""
    scopes = {
        (kind, scope)
        for member in flattened(members)
        for kind in ("titles", "prices")
        for scope, own in getattr(member, kind, {}).items()
        if own
    }
    views = (view_of(store.code, structure) for store in structure.stores if store.id and scopes)
    return [view for view in views if {("titles", view.store), ("prices", view.website)} & scopes]


def row_of(store: str, rows: Rows) -> dict[str, str]:
    if store not in rows:
        repeated = (columns.SKU, columns.ATTRIBUTE_SET, columns.TYPE)
        rows[store] = {column: rows[ADMIN][column] for column in repeated} | {columns.STORE: store}
    return rows[store]


def flattened(members: list[Any]) -> Iterator[Any]:
    return (one for member in members for one in (member, *parts(member)))


def _in_view(member: Any, view: View) -> Any:
    """Take a member as a store view's row gives it: its title and price are the view's."""
    titles: StoreTitles = {view.store: member.title} if hasattr(member, "titles") else {}
    prices: WebsitePrices = {}
    if hasattr(member, "prices") and "price" not in member.unsaid and view.website:
        is_percent = getattr(member, "price_is_percent", False)
        # Magento's default for a bundle, a price in percent, would be a trap here.
        is_percent = is_percent and "price_is_percent" not in member.unsaid
        if member.price is not None:
            prices[view.website] = WebsitePrice(member.price, is_percent)
        elif hasattr(member, "price_is_percent"):
            prices[view.website] = None

    inner = [_in_view(part, view) for part in parts(member)]
    return as_translation(with_parts(member, inner), titles, prices)
