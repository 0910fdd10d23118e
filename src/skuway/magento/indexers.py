"""Telling Magento's indexers of a direct write.

An indexer on schedule learns of it from Magento's own triggers. Any other is marked invalid,
and Magento's cron then rebuilds it.
"""

from collections.abc import Collection

from skuway.magento.connection import Connection


def invalidate(connection: Connection, indexers: Collection[str]) -> None:
    """Mark as invalid those of `indexers` that are not on schedule."""
    stale = connection.rows(
        "SELECT indexer_id FROM {indexer_state} WHERE indexer_id IN ? AND status <> 'invalid'"
        " AND indexer_id NOT IN"
        " (SELECT view_id FROM {mview_state} WHERE mode = 'enabled' AND view_id IS NOT NULL)",
        set(indexers),
    )
    if stale:
        connection.execute(
            "UPDATE {indexer_state} SET status = 'invalid' WHERE indexer_id IN ?",
            [indexer for (indexer,) in stale],
        )
