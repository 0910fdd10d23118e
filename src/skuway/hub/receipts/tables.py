"""The rows of the files that were taken in or tried. They go when their job does."""

from sqlalchemy import Boolean, Column, ForeignKey, Index, Integer, String, Table, Text, text

from skuway.runtime.tables import RowId, metadata

# Without bound values, so that a query is known to fit its partial index.
REFUSED = text("receipt_row.result = 'refused'")
UNREPORTED = text("receipt_row.is_unreported")

receipt_rows = Table(
    "receipt_row",
    metadata,
    Column("job_id", RowId, ForeignKey("job.id", ondelete="CASCADE"), primary_key=True),
    # A parent that is made from its variants shares a row with the first of them.
    Column("number", Integer, primary_key=True),
    Column("sku_key", String, primary_key=True),
    Column("tenant", String, nullable=False),
    Column("sku", String, nullable=False),
    Column("unit", String, nullable=False),
    # Of the part that does not wait for a mapping.
    Column("result", String, nullable=False),
    Column("is_waiting", Boolean, nullable=False),
    # The row has reached the shop once this version of its product has.
    Column("version", Integer, nullable=False),
    Column("problems", Text),
    # Logidav sent it, and no answer of the shop will tell Logidav what became of it.
    Column("is_unreported", Boolean, nullable=False),
    # Only a dry run stores these. Those of a real file are worked out when they are read.
    Column("status", String),
    Column("not_for_sale", String),
    Index(
        "receipt_row_refused", "sku_key", "job_id", sqlite_where=REFUSED, postgresql_where=REFUSED
    ),
    Index("receipt_row_unreported", "job_id", sqlite_where=UNREPORTED, postgresql_where=UNREPORTED),
    sqlite_with_rowid=False,
)
