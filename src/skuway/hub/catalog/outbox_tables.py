"""What has been sent to the shop side, and what came of it."""

from sqlalchemy import BigInteger, Boolean, Column, Index, Integer, String, Table, Text

from skuway.runtime.tables import StoredMessage, UtcTime, metadata

# A JSONL file, from when it is written until its feedback has been read.
exports = Table(
    "export_file",
    metadata,
    Column("tenant", String, primary_key=True),
    Column("name", String, primary_key=True),
    Column("digest", String, nullable=False),
    Column("lines", Integer, nullable=False),
    Column("sent_at", UtcTime),
)

# One version of one product in one file.
deliveries = Table(
    "export_delivery",
    metadata,
    Column("tenant", String, primary_key=True),
    Column("sku_key", String, primary_key=True),
    Column("version", Integer, primary_key=True),
    Column("export", String, nullable=False),
    Column("at", UtcTime, nullable=False),
    # What the hub left out of it, such as an image that could not be had.
    Column("warnings", Text),
    Column("result", String),
    Column("error", StoredMessage),
    Column("magento_id", BigInteger),
    Column("feedback", String),
    Column("answered_at", UtcTime),
    Index("export_delivery_by_answer", "tenant", "answered_at"),
)

# A product that was sent before the shop had one that it links to.
early_links = Table(
    "export_early_link",
    metadata,
    Column("tenant", String, primary_key=True),
    Column("sku_key", String, primary_key=True),
    Column("target_key", String, primary_key=True),
    Column("version", Integer, nullable=False),
    # What that version changed, to be sent again.
    Column("change", Text),
    # Whether that version's feedback came, and was not free of problems.
    Column("is_missed", Boolean, nullable=False),
)

# When each image was last known to be in the exchange.
sent_images = Table(
    "export_image",
    metadata,
    Column("tenant", String, primary_key=True),
    Column("name", String, primary_key=True),
    Column("at", UtcTime, nullable=False),
)

feedback_files = Table(
    "feedback_file",
    metadata,
    Column("tenant", String, primary_key=True),
    Column("digest", String, primary_key=True),
    Column("name", String, primary_key=True),
    Column("at", UtcTime, nullable=False),
)
