"""Dropping the quantities that an earlier try may have written, or that sales have outdated."""

from collections import defaultdict
from datetime import datetime, timedelta
from decimal import Decimal

from msgspec.structs import replace

from skuway.magento.loader.batch import Batch, PendingProduct
from skuway.product.counts import STOCK_ITEM, STOCK_MOVED, FirstTry, Quantities, quantities_of
from skuway.product.fields import COUNTS, names_counts, without
from skuway.product.skus import shop_key


def drop_stale(batch: Batch) -> dict[PendingProduct, FirstTry]:
    """Return what the shop holds for the products whose counts are tried for the first time."""
    journal = None if batch.is_dry else batch.context.options.count_journal
    products = [
        product
        for product in batch.products
        if (journal or product.change.expected_quantities) and names_counts(product.change)
    ]
    if not products:
        return {}

    present = _read(batch, [product for product in products if product.entity])
    changes = [product.change for product in products]
    earlier = journal.first_tries(changes) if journal else [None] * len(products)

    first_tries = {}
    for product, first in zip(products, earlier, strict=True):
        now = present.get(product, FirstTry(None))
        if now.quantities is not None and _is_stale(product, first, now):
            if not quantities_of(product.change).items() <= now.quantities.items():
                product.warnings.append(STOCK_MOVED)
            product.change = without(product.change, COUNTS)
        elif first is None:
            first_tries[product] = now
    return first_tries


def record(batch: Batch, first_tries: dict[PendingProduct, FirstTry]) -> None:
    journal = batch.context.options.count_journal
    if journal and first_tries:
        changed = {one: first for one, first in first_tries.items() if one.entity and one.changed}
        _move_updated_at(batch, changed)
        journal.record(
            [
                (product.change, first if product in changed else replace(first, updated_at=None))
                for product, first in first_tries.items()
            ]
        )


def _is_stale(product: PendingProduct, first: FirstTry | None, now: FirstTry) -> bool:
    """The quantity alone cannot tell: 5 written over 0 and then sold leave 0 again."""
    held, expected = now.quantities or {}, product.change.expected_quantities or {}
    if any(held.get(place, 0) != quantity for place, quantity in expected.items()):
        return True
    if first is None:
        return False
    return first.quantities != held or first.updated_at not in (None, now.updated_at)


def _read(batch: Batch, products: list[PendingProduct]) -> dict[PendingProduct, FirstTry]:
    """Lock the rows in the order of a shipment: the sources' first."""
    if not products:
        return {}

    connection, ids = batch.connection, [product.id for product in products]
    locking = "" if batch.is_dry else connection.for_update
    in_sources: dict[str, Quantities] = defaultdict(dict)
    if batch.structure.sources:
        for sku, source, quantity in connection.rows(
            "SELECT sku, source_code, quantity FROM {inventory_source_item by sku}"
            f" WHERE sku IN ?{locking}",
            [product.sku for product in products],
        ):
            in_sources[shop_key(sku)][source] = quantity

    in_items: dict[int, Decimal | None] = dict(
        connection.rows(
            "SELECT product_id, qty FROM {cataloginventory_stock_item by product_id}"
            f" WHERE product_id IN ? AND stock_id = 1{locking}",
            ids,
        )
    )
    updated_at = _updated_at(batch, ids)
    return {
        product: FirstTry(
            in_sources[product.draft.key] | {STOCK_ITEM: in_items.get(product.id) or Decimal(0)},
            updated_at[product.id],
        )
        for product in products
    }


def _move_updated_at(batch: Batch, changed: dict[PendingProduct, FirstTry]) -> None:
    """A second write within one second would leave no trace of its commit."""
    written = _updated_at(batch, [product.id for product in changed]) if changed else {}
    unmoved = defaultdict(list)
    for product, first in changed.items():
        if first.updated_at and written[product.id] <= first.updated_at:
            unmoved[first.updated_at].append(product.id)

    for moment, ids in unmoved.items():
        later = str(datetime.fromisoformat(moment) + timedelta(seconds=1))
        statement = "UPDATE {catalog_product_entity} SET updated_at = ? WHERE entity_id IN ?"
        batch.execute(statement, later, ids)


def _updated_at(batch: Batch, ids: list[int]) -> dict[int, str]:
    return dict(
        batch.connection.rows(
            "SELECT entity_id, updated_at FROM {catalog_product_entity by entity_id}"
            " WHERE entity_id IN ?",
            ids,
        )
    )
