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
    false,
    text,
    true,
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
    # The changes on their way, with the product as the shop holds it without them.
    Column("pending", Text),
    Column("notes", Text),
    Column("published_version", Integer, nullable=False, server_default="0"),
    Column("live_version", Integer),
    Column("seen_at", UtcTime),
    # The reasons, each between commas, so that a filter can look for one.
    Column("not_for_sale", String, nullable=False, server_default=""),
    Column("is_indexed", Boolean, nullable=False, server_default=true()),
    Column("magento_id", BigInteger),
    Column("url", Text),
    Column("new_product_id", String),
    Column("updated_at", UtcTime, nullable=False),
    # From here on, drawn from the document for sorting and filtering.
    Column("name_key", String, nullable=False),
    Column("search_text", Text, nullable=False),
    Column("price", Double),
    Column("qty", Double),
    Column("is_enabled", Boolean, nullable=False),
    Column("is_in_stock", Boolean, nullable=False, server_default=false()),
    Column("type_id", String, nullable=False),
    Column("attribute_set_id", Integer, nullable=False),
    Column("completeness", Integer, nullable=False),
    Column("store_completeness", Text, nullable=False),
    Column("document", Text, nullable=False),
    Index("catalog_product_by_sku", "tenant", "sku_key", unique=True),
    Index("catalog_product_by_state", "tenant", "state", "id", "deleted"),
    Index("catalog_product_by_magento_id", "tenant", "magento_id"),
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
    Column("is_urgent", Boolean, nullable=False, server_default=false()),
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
    # The fields that went on without it.
    Column("done", Text),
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

# Which products each product links to or contains.
references = Table(
    "catalog_reference",
    metadata,
    Column("tenant", String, primary_key=True),
    Column("sku_key", String, primary_key=True),
    Column("target_key", String, primary_key=True),
    Index("catalog_reference_by_target", "tenant", "target_key"),
)

# A product that the shop has been asked to give another SKU, until it is seen to have that.
renames = Table(
    "catalog_rename",
    metadata,
    Column("tenant", String, primary_key=True),
    Column("sku_key", String, primary_key=True),
    Column("new_key", String, nullable=False),
    Column("magento_id", BigInteger, nullable=False),
    Column("who", Text, nullable=False),
)

# What each source has said of a product.
source_products = Table(
    "catalog_source_product",
    metadata,
    Column("tenant", String, primary_key=True),
    Column("sku_key", String, primary_key=True),
    Column("source", String, primary_key=True),
    Column("arrived_at", UtcTime, nullable=False),
    Column("said", Text, nullable=False),
    # When each field arrived that the latest delivery did not name.
    Column("earlier", Text, nullable=False),
    # When the first delivery arrived that lacked the product, until one has it again.
    Column("missing_since", UtcTime),
    Index("catalog_source_product_by_source", "tenant", "source", "sku_key"),
)

# A source's value that waits for a person: a suggestion, or a price that a guard holds.
proposals = Table(
    "catalog_proposal",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("tenant", String, nullable=False),
    Column("sku_key", String, nullable=False),
    Column("field", String, nullable=False),
    Column("is_held", Boolean, nullable=False),
    Column("source", String, nullable=False),
    Column("job_id", BigInteger),
    Column("proposal", Text, nullable=False),
    Index("catalog_proposal_by_sku", "tenant", "sku_key", "field", unique=True),
    Index("catalog_proposal_in_order", "tenant", "is_held", "id"),
    sqlite_autoincrement=True,
)

# Drift: a row for each field that others changed, or one without a field for a whole product.
findings = Table(
    "drift_finding",
    metadata,
    Column("tenant", String, primary_key=True),
    Column("sku_key", String, primary_key=True),
    Column("field", String, primary_key=True),
    Column("sku", String, nullable=False),
    Column("kind", String, nullable=False),
    # Both values in words.
    Column("ours", Text, nullable=False),
    Column("theirs", Text, nullable=False),
    # The change that puts ours back.
    Column("earlier", Text),
    Column("found_at", UtcTime),
)
