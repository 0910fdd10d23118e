"""The titles that store views, and the prices that websites, give to options and downloads."""

from collections import defaultdict
from typing import Any, NamedTuple

from skuway.magento.database.connection import Connection
from skuway.magento.reader.batch import plain
from skuway.product.change import Members, StoreTitles, WebsitePrice, WebsitePrices
from skuway.product.compounds import parts
from skuway.product.structure import Structure
from skuway.product.website_prices import has_website_prices


class Titles(NamedTuple):
    default: str
    by_store: StoreTitles


class Prices(NamedTuple):
    default: WebsitePrice | None
    by_website: WebsitePrices


class Scopes:
    def __init__(self, connection: Connection, structure: Structure) -> None:
        self.connection = connection
        self._structure = structure

    def titles(self, table: str, owner: str, ids: list[int]) -> dict[int, Titles]:
        codes = {store.id: store.code for store in self._structure.stores}
        found = {id_: Titles("", {}) for id_ in ids}
        statement = f"SELECT {owner}, store_id, title FROM {{{table}}} WHERE {owner} IN ?"
        for id_, store_id, title in self._rows(statement, ids):
            if store_id == 0:
                found[id_] = found[id_]._replace(default=title or "")
            elif title and store_id in codes:
                found[id_].by_store[codes[store_id]] = title
        return found

    def prices(self, statement: str, ids: list[int], by_store: bool = False) -> dict[int, Prices]:
        """`statement` selects the owner, its website or store view, the price and its kind."""
        codes = self._website_codes(by_store) if has_website_prices(self._structure) else {}
        found: dict[int, Prices] = defaultdict(lambda: Prices(None, {}))
        for id_, scope_id, amount, kind in self._rows(statement, ids):
            price = WebsitePrice(plain(amount), kind in (1, "percent"))
            if scope_id == 0:
                found[id_] = found[id_]._replace(default=price)
            elif scope_id in codes:
                found[id_].by_website.setdefault(codes[scope_id], price)
        return found

    def _website_codes(self, by_store: bool) -> dict[int, str]:
        codes = {website.id: website.code for website in self._structure.websites}
        if by_store:
            return {store.id: codes[store.website_id] for store in self._structure.stores}
        return codes

    def _rows(self, statement: str, ids: list[int]) -> Any:
        return self.connection.rows(f"{statement} ORDER BY 1, 2", ids) if ids else ()


def without_ids(members: list[Any]) -> Members[Any]:
    """Return the whole collection as it would be in any shop."""
    for member in members:
        for one in (member, *parts(member)):
            one.id = None
    return Members(members, exact=True)
