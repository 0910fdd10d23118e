"""Telling Magento's indexers of a direct write, and asking what they have taken in.

An indexer on schedule works through its changelog, which Magento's own triggers fill for most
tables. Any other can only be marked invalid, and Magento's cron then rebuilds it whole.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator

from skuway.magento.database.connection import Connection

STOCK = "cataloginventory_stock"
SOURCES = "inventory"
PRICE = "catalog_product_price"
SEARCH = "catalogsearch_fulltext"
RULES = "catalogrule_product"
FILTERS = "catalog_product_attribute"
PRODUCT_CATEGORIES = "catalog_product_category"
CATEGORY_PRODUCTS = "catalog_category_product"
FLAT_PRODUCTS = "catalog_product_flat"
FLAT_CATEGORIES = "catalog_category_flat"

DEPEND_ON_STOCK_STATUS = (PRICE, SEARCH)
"""These indexers omit products that are out of stock, but have no trigger on a stock table."""

_BY_PRODUCT_ID = (STOCK, PRICE, SEARCH, RULES, FILTERS, PRODUCT_CATEGORIES)
_OF_PRODUCTS = (*_BY_PRODUCT_ID, SOURCES)
_STATES = (
    "SELECT indexer_id, state.status, state.updated, mode, version_id"
    " FROM {indexer_state} state LEFT JOIN {mview_state} ON view_id = indexer_id"
    " WHERE indexer_id IN ? ORDER BY 1"
)
_LAST_SAVE = "SELECT COUNT(*), MAX(updated_at) FROM {catalog_product_entity}"


class Indexers:
    """Their states within one transaction."""

    def __init__(self, connection: Connection, tables: Collection[str]) -> None:
        self._connection = connection
        self._tables = tables
        states = connection.rows(
            "SELECT indexer_id, state.status, mode FROM {indexer_state} state"
            " LEFT JOIN {mview_state} ON view_id = indexer_id"
        )
        self.on_schedule = {id_ for id_, _, mode in states if mode == "enabled"}
        self.working = {id_ for id_, status, _ in states if status == "working"}
        self._not_invalid = {id_ for id_, status, _ in states if status != "invalid"}

    @property
    def valid_on_save(self) -> set[str]:
        """The indexers for which `invalidate_on_save` would make a difference."""
        return self._not_invalid - self.on_schedule

    def add_to_changelog(self, indexer: str, ids: Collection[int]) -> None:
        """Do what a trigger would. An indexer that is not on schedule has no changelog."""
        if indexer in self.on_schedule and f"{indexer}_cl" in self._tables:
            self._connection.insert(
                f"{indexer}_cl", ("entity_id",), [(one,) for one in sorted(ids)]
            )

    def invalidate_on_save(self, indexers: Collection[str]) -> None:
        self.invalidate(set(indexers) - self.on_schedule)

    def invalidate(self, indexers: Collection[str]) -> None:
        if stale := self._not_invalid.intersection(indexers):
            self._connection.execute(
                "UPDATE {indexer_state} SET status = 'invalid' WHERE indexer_id IN ?", stale
            )
            self._not_invalid -= stale


def has_active_rules(connection: Connection, tables: Collection[str]) -> bool:
    """Without a catalog price rule, the rule indexer has nothing to do."""
    statement = "SELECT 1 FROM {catalogrule} WHERE is_active = 1 LIMIT 1"
    return "catalogrule" in tables and bool(connection.rows(statement))


def not_yet_indexed(
    connection: Connection, tables: Collection[str], product_ids: Collection[int]
) -> dict[int, list[str]]:
    """Return the indexers that have yet to take in a change, for the products that have any."""
    waiting: dict[int, set[str]] = defaultdict(set)
    for indexer, ids in backlogs(connection, tables, list(product_ids)) if product_ids else ():
        for id_ in ids:
            waiting[id_].add(indexer)
    return {id_: sorted(indexers) for id_, indexers in waiting.items()}


def backlogs(
    connection: Connection, tables: Collection[str], ids: list[int] | None
) -> Iterator[tuple[str, list[int]]]:
    """Yield indexers with the products that wait for them, among `ids` or else among all."""
    for indexer, status, since, mode, version in connection.rows(_STATES, _OF_PRODUCTS):
        if status != "valid":
            yield indexer, _changed_since(connection, ids, since if status == "invalid" else None)
        if mode == "enabled" and f"{indexer}_cl" in tables:
            yield indexer, _in_changelog(connection, ids, indexer, version or 0)


def progress(connection: Connection, tables: Collection[str]) -> list[object]:
    """Return all that the backlogs rest on, without reading them."""
    states = connection.rows(_STATES, _OF_PRODUCTS)
    found: list[object] = [*states]
    if any(status != "valid" for _, status, *_ in states):
        found += connection.rows(_LAST_SAVE)
    for indexer, _, _, mode, _ in states:
        if mode == "enabled" and f"{indexer}_cl" in tables:
            found.append(connection.value(f"SELECT MAX(version_id) FROM {{{indexer}_cl}}"))
    return found


def _changed_since(connection: Connection, ids: list[int] | None, since: str | None) -> list[int]:
    statement = "SELECT entity_id FROM {catalog_product_entity} product WHERE updated_at >= ?"
    return _among(connection, ids, statement, since or "1971-01-01")


def _in_changelog(
    connection: Connection, ids: list[int] | None, indexer: str, version: int
) -> list[int]:
    if indexer == SOURCES:
        statement = (
            "SELECT DISTINCT product.entity_id FROM {inventory_cl} log"
            " JOIN {inventory_source_item} ON source_item_id = log.entity_id"
            " JOIN {catalog_product_entity} product USING (sku) WHERE version_id > ?"
        )
    else:
        statement = f"SELECT DISTINCT entity_id FROM {{{indexer}_cl}} product WHERE version_id > ?"
    return _among(connection, ids, statement, version)


def _among(
    connection: Connection, ids: list[int] | None, statement: str, parameter: object
) -> list[int]:
    if ids is None:
        return [id_ for (id_,) in connection.rows(statement, parameter)]
    rows = connection.rows(f"{statement} AND product.entity_id IN ?", parameter, ids)
    return [id_ for (id_,) in rows]
