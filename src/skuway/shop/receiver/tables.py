"""What the receiver remembers."""

from sqlalchemy import Column, Integer, String, Table

from skuway.runtime.tables import UtcTime, metadata

# The newest version of each product that has been written to the shop.
applied_versions = Table(
    "receiver_version",
    metadata,
    Column("tenant", String, primary_key=True),
    Column("sku_key", String, primary_key=True),
    Column("version", Integer, nullable=False),
)

# JSONL files by content, each with the digest of its feedback in the file store.
answered_files = Table(
    "receiver_file",
    metadata,
    Column("tenant", String, primary_key=True),
    Column("digest", String, primary_key=True),
    Column("feedback_digest", String, nullable=False),
    Column("at", UtcTime, nullable=False),
)
