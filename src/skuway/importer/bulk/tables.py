"""A bulk request and its items. Both are deleted with their job."""

from sqlalchemy import BigInteger, Boolean, Column, ForeignKey, Index, Integer, String, Table, Text

from skuway.runtime.tables import RowId, StoredMessage, UtcTime, metadata

requests = Table(
    "bulk_request",
    metadata,
    # A request has its job's id, and so its place in the queue.
    Column("id", RowId, ForeignKey("job.id", ondelete="CASCADE"), primary_key=True),
    Column("tenant", String, nullable=False),
    Column("uuid", String, nullable=False, unique=True),
    Column("method", String, nullable=False),
    Column("store", String),
    Column("topic", String, nullable=False),
    Column("way", String, nullable=False),
    Column("user_type", Integer, nullable=False),
    Column("user_id", BigInteger, nullable=False),
    Column("size", Integer, nullable=False),
    # The digest of the stored file that holds the items, one a line.
    Column("body", String, nullable=False),
    Column("retried", Boolean, nullable=False),
    Column("expires_at", UtcTime, nullable=False),
    Index("bulk_request_by_tenant", "tenant", "id"),
)

items = Table(
    "bulk_item",
    metadata,
    Column(
        "request_id", RowId, ForeignKey("bulk_request.id", ondelete="CASCADE"), primary_key=True
    ),
    Column("position", Integer, primary_key=True),
    Column("tenant", String, nullable=False),
    Column("sku", Text, nullable=False),
    Column("sku_key", Text, nullable=False),
    # Where the item's line starts in the body.
    Column("start", BigInteger, nullable=False),
    Column("status", Integer, nullable=False),
    Column("result", String),
    Column("message", StoredMessage),
    Column("error_code", BigInteger),
    Column("product_id", BigInteger),
    Index("bulk_item_by_sku", "tenant", "sku_key", "request_id"),
    sqlite_with_rowid=False,
)
