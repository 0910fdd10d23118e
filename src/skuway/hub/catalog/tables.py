"""The catalog's tables. The indexes by which the grid sorts and searches are the grid's."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    String,
    Table,
    Text,
    text,
)

from skuway.runtime.tables import RowId, UtcTime, metadata

products = Table(
    "catalog_product",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("tenant", String, nullable=False),
    Column("sku_key", String, nullable=False),
    Column("sku", String, nullable=False),
    Column("version", Integer, nullable=False),
    # A deleted product keeps its row, so that its versions go on counting.
    Column("deleted", Boolean, nullable=False),
    Column("state", String, nullable=False),
    Column("problems", Text, nullable=False),
    Column("once", Text, nullable=False),
    Column("live_version", Integer),
    Column("magento_id", BigInteger),
    Column("url", Text),
    Column("new_product_id", String),
    Column("updated_at", UtcTime, nullable=False),
    # From here on, drawn from the document for sorting and filtering.
    Column("name_key", String, nullable=False),
    Column("search_text", Text, nullable=False),
    Column("price", Double),
    Column("is_enabled", Boolean, nullable=False),
    Column("type_id", String, nullable=False),
    Column("attribute_set_id", Integer, nullable=False),
    Column("completeness", Integer, nullable=False),
    Column("store_completeness", Text, nullable=False),
    Column("document", Text, nullable=False),
    Index("catalog_product_by_sku", "tenant", "sku_key", unique=True),
    Index("catalog_product_by_state", "tenant", "state", "id", "deleted"),
    sqlite_autoincrement=True,
)

versions = Table(
    "catalog_version",
    metadata,
    Column("tenant", String, primary_key=True),
    Column("sku_key", String, primary_key=True),
    Column("version", Integer, primary_key=True),
    Column("result", String, nullable=False),
    Column("kind", String, nullable=False),
    Column("who", Text, nullable=False),
    Column("job_id", BigInteger),
    Column("new_product_id", String),
    Column("origin", Text),
    Column("at", UtcTime, nullable=False),
    # Each a ProductChange that holds only the changed fields.
    Column("before", Text, nullable=False),
    Column("after", Text, nullable=False),
    Index("catalog_version_by_job", "tenant", "job_id", "sku_key"),
)

outbox = Table(
    "catalog_outbox",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("tenant", String, nullable=False),
    Column("sku_key", String, nullable=False),
    Column("version", Integer, nullable=False),
    Column("at", UtcTime, nullable=False),
    # The export that carries it. The row is removed once that file is in pending.
    Column("export", String),
    Index("catalog_outbox_in_order", "tenant", "export", "id"),
    sqlite_autoincrement=True,
)

NUDGED = text("nudges > 0")
"""Without a bound value, so that a query is known to fit the partial index."""

waiting = Table(
    "catalog_waiting",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("tenant", String, nullable=False),
    Column("sku_key", String, nullable=False),
    Column("source", String, nullable=False),
    Column("job_id", BigInteger, nullable=False),
    Column("cause", Text, nullable=False),
    Column("at", UtcTime, nullable=False),
    # In the supplier's own words.
    Column("change", Text, nullable=False),
    # All that was saved for this SKU afterwards, folded. It wins over the waiting change.
    Column("newer", Text),
    # How often something has happened that may let it go on, since it was last looked at.
    Column("nudges", Integer, nullable=False),
    Index("catalog_waiting_by_sku", "tenant", "sku_key"),
    Index("catalog_waiting_nudged", "tenant", "id", sqlite_where=NUDGED, postgresql_where=NUDGED),
    sqlite_autoincrement=True,
)

image_urls = Table(
    "catalog_image_url",
    metadata,
    Column("tenant", String, primary_key=True),
    Column("url_digest", String, primary_key=True),
    Column("source", String, nullable=False),
)
