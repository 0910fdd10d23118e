"""Finding the products that may have changed in a shop, without adding anything to it.

No one sign is complete. Magento's changelogs exist only for indexers on schedule, `updated_at`
misses sales and plain SQL, and neither tells of a deletion. So a look takes all three, and also
reads the next SWEEP products in turn.
"""

from collections.abc import Collection, Iterable
from datetime import UTC, datetime, timedelta
from typing import Protocol

from msgspec import Struct

from skuway.magento.database.connection import Connection
from skuway.magento.database.shop import Shop

SWEEP = 1000
BATCH = 500
BATCHES_PER_TURN = 10
"""A long look stores its place this often, and lets its worker stop."""

SLOW_COMMIT = timedelta(seconds=10)
"""A row may commit this long after the `updated_at` that it was given."""
_PRODUCT_CHANGELOGS = (
    "catalog_product_attribute_cl",
    "catalog_product_category_cl",
    "catalog_product_price_cl",
    "cataloginventory_stock_cl",
    "catalogsearch_fulltext_cl",
)
_SOURCE_CHANGELOG = "inventory_cl"
_RESERVATIONS = "inventory_reservation"
_NUMBERED_BY = dict.fromkeys((*_PRODUCT_CHANGELOGS, _SOURCE_CHANGELOG), "version_id") | {
    _RESERVATIONS: "reservation_id"
}


class KnownIds(Protocol):
    def __call__(self, above: int, up_to: int | None = None) -> Iterable[int]:
        """List the products in this range of ids that the caller believes the shop to have."""


class Look(Struct):
    """One scan for changed products: its watermarks, and the ids that it has yet to read."""

    started_at: datetime
    changed_after: datetime | None
    """When the previous look started. None in the first."""
    shop_time: str
    changelogs: dict[str, int]
    last_id: int
    id_sum: int
    swept_to: int = 0
    wants_everything: bool = False
    """The next look is to read every product."""
    owes_id_list: bool = False
    """Once it has come to its end, a hub that runs apart is told which ids the shop has."""
    due: list[tuple[int, int]] = []
    """Ranges of product ids, both ends included. Those of deleted products come first."""

    @property
    def last_complete(self) -> datetime | None:
        """The start of the latest look that has come to its end."""
        return self.changed_after if self.due else self.started_at

    def take(self, count: int) -> list[int]:
        ids: list[int] = []
        used = 0
        for first, last in self.due:
            end = min(last, first + count - len(ids) - 1)
            ids += range(first, end + 1)
            if end < last:
                self.due[used] = (end + 1, last)
                break
            used += 1
        del self.due[:used]
        return ids


def start_look(
    shop: Shop,
    previous: Look | None,
    known_ids: KnownIds,
    also: Iterable[int] = (),
    *,
    everything: bool = False,
    sweeps: bool = True,
) -> Look:
    started_at = datetime.now(UTC)
    changelogs = {name: column for name, column in _NUMBERED_BY.items() if name in shop.tables}

    def read(connection: Connection) -> Look:
        ((shop_time, last_id, id_sum),) = connection.rows(
            "SELECT CURRENT_TIMESTAMP, MAX(entity_id), SUM(entity_id) FROM {catalog_product_entity}"
        )
        look = Look(
            started_at,
            previous.started_at if previous else None,
            shop_time,
            {
                name: connection.value(f"SELECT MAX({column}) FROM {{{name}}}") or 0
                for name, column in changelogs.items()
            },
            last_id or 0,
            int(id_sum or 0),
        )
        if previous is None or everything or previous.wants_everything:
            changed = _ids(connection, "")
            deleted = set(known_ids(0)) - changed
        else:
            changed = _changed(connection, previous, look).union(also)
            has_lost = _id_sum(connection, previous.last_id) != previous.id_sum
            # A product may also have come and gone between two looks.
            above = 0 if has_lost else previous.last_id
            deleted = set(known_ids(above)) - _ids(connection, "WHERE entity_id > ?", above)
            look.swept_to = previous.swept_to
            if sweeps:
                changed |= _sweep(connection, look)
                # The caller may have stored a product only after the look that missed it.
                deleted |= set(known_ids(previous.swept_to, look.swept_to or None)) - changed
        look.due = [*id_ranges(deleted), *id_ranges(changed - deleted)]
        return look

    return shop.transact(read, read_only=True)


def skus_by_id(shop: Shop, ids: Collection[int]) -> dict[int, str]:
    with shop.connect() as connection:
        return dict(
            connection.rows(
                "SELECT entity_id, sku FROM {catalog_product_entity by entity_id}"
                " WHERE entity_id IN ? AND sku <> ''",
                list(ids),
            )
        )


def skus_updated_since(shop: Shop, moment: datetime) -> list[str]:
    with shop.connect() as connection:
        statement = "SELECT sku FROM {catalog_product_entity} WHERE updated_at >= ? AND sku <> ''"
        return [sku for (sku,) in connection.rows(statement, f"{moment:%Y-%m-%d %H:%M:%S}")]


def _changed(connection: Connection, previous: Look, look: Look) -> set[int]:
    since = datetime.fromisoformat(previous.shop_time) - SLOW_COMMIT
    ids = _ids(connection, "WHERE updated_at >= ? OR entity_id > ?", str(since), previous.last_id)

    for name, last in look.changelogs.items():
        # Magento numbers a changelog from 1 again when its indexer's mode is switched.
        seen = previous.changelogs.get(name, 0)
        if last != seen:
            ids |= _logged(connection, name, seen if seen < last else 0)
    return ids | _relatives(connection, sorted(ids))


def _sweep(connection: Connection, look: Look) -> set[int]:
    swept = _ids(connection, "WHERE entity_id > ? ORDER BY 1 LIMIT ?", look.swept_to, SWEEP)
    look.swept_to = max(swept) if len(swept) == SWEEP else 0
    return swept


def _relatives(connection: Connection, ids: list[int]) -> set[int]:
    """Whether a parent is for sale depends on its children, and the other way round."""
    return {
        relative
        for start in range(0, len(ids), BATCH)
        for column in ("parent_id", "child_id")
        for pair in connection.rows(
            f"SELECT parent_id, child_id FROM {{catalog_product_relation by {column}}}"
            f" WHERE {column} IN ?",
            ids[start : start + BATCH],
        )
        for relative in pair
    }


def _logged(connection: Connection, changelog: str, after: int) -> set[int]:
    if changelog == _SOURCE_CHANGELOG:
        statement = (
            "SELECT DISTINCT product.entity_id FROM {inventory_cl} logged"
            " JOIN {inventory_source_item} item ON item.source_item_id = logged.entity_id"
            " JOIN {catalog_product_entity} product ON product.sku = item.sku"
            " WHERE logged.version_id > ?"
        )
    elif changelog == _RESERVATIONS:
        statement = (
            "SELECT DISTINCT product.entity_id FROM {inventory_reservation} reservation"
            " JOIN {catalog_product_entity} product ON product.sku = reservation.sku"
            " WHERE reservation.reservation_id > ?"
        )
    else:
        statement = f"SELECT DISTINCT entity_id FROM {{{changelog}}} WHERE version_id > ?"
    return {id_ for (id_,) in connection.rows(statement, after)}


def _ids(connection: Connection, ending: str, *parameters: object) -> set[int]:
    statement = f"SELECT entity_id FROM {{catalog_product_entity}} {ending}"
    return {id_ for (id_,) in connection.rows(statement, *parameters)}


def _id_sum(connection: Connection, last_id: int) -> int:
    statement = "SELECT SUM(entity_id) FROM {catalog_product_entity} WHERE entity_id <= ?"
    return int(connection.value(statement, last_id) or 0)


def id_ranges(ids: set[int]) -> list[tuple[int, int]]:
    ranges: list[tuple[int, int]] = []
    for id_ in sorted(ids):
        if ranges and ranges[-1][1] == id_ - 1:
            ranges[-1] = (ranges[-1][0], id_)
        else:
            ranges.append((id_, id_))
    return ranges
