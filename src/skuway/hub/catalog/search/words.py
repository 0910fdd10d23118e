"""Searching SKUs and names for parts of words, through an index of their trigrams.

The database's own triggers keep the index: see the migration that makes it. It only names
candidates, and each product's own text decides.
"""

from typing import Any

from sqlalchemy import CompoundSelect, Select, column, select, table

from skuway.hub.catalog.rows import plain
from skuway.hub.catalog.search.expressions import Expression
from skuway.hub.catalog.tables import products

TRIGRAM = 3

_index = table("product_search", column("id"), column("rowid"), column("search_text"))
_backlog = table("product_search_backlog", column("product_id"))


class Words:
    """A search. A product matches if each word is somewhere in its SKU or one of its names."""

    def __init__(self, search: str, *, is_sqlite: bool) -> None:
        self._words = plain(search).replace("\0", " ").split()
        self._indexed = [word for word in self._words if len(word) >= TRIGRAM]
        self._is_sqlite = is_sqlite

    @property
    def can_use_index(self) -> bool:
        return bool(self._indexed)

    def found_in(self, text: Expression = products.c.search_text) -> list[Expression]:
        return [text.contains(word, autoescape=True) for word in self._words]

    def candidates(self) -> Select[Any] | CompoundSelect[Any]:
        """Return the ids, of any tenant, among which all matches are."""
        if not self._is_sqlite:
            return select(_index.c.id).where(*self.found_in(_index.c.search_text))

        trigrams = {
            word[start : start + TRIGRAM].replace('"', '""')
            for word in self._indexed
            for start in range(len(word) - TRIGRAM + 1)
        }
        query = " AND ".join(f'"{trigram}"' for trigram in sorted(trigrams))
        indexed = select(_index.c.rowid).where(column("product_search").match(query))
        return indexed.union_all(select(_backlog.c.product_id))
