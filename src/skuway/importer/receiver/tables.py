"""What the receiver remembers."""

from sqlalchemy import Column, Integer, String, Table, Text

from skuway.runtime.tables import UtcTime, metadata

# The newest version of each product that the shop has taken or refused.
applied_versions = Table(
    "receiver_version",
    metadata,
    Column("tenant", String, primary_key=True),
    Column("sku_key", String, primary_key=True),
    Column("version", Integer, nullable=False),
    # Its outcome, for a line that comes again.
    Column("outcome", Text),
)

# What the shop held before the first try at a line, until the line is answered.
line_tries = Table(
    "receiver_try",
    metadata,
    Column("tenant", String, primary_key=True),
    Column("sku_key", String, primary_key=True),
    Column("earlier_try", Text, nullable=False),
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
