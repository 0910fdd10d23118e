"""Mappings, and the unknown values for which changes wait."""

from sqlalchemy import Column, ForeignKey, Index, String, Table, Text

from skuway.runtime.tables import RowId, UtcTime, metadata

mappings = Table(
    "mapping",
    metadata,
    Column("tenant", String, primary_key=True),
    Column("source", String, primary_key=True),
    Column("kind", String, primary_key=True),
    # For an option, the shop's code of its attribute; otherwise empty.
    Column("attribute", String, primary_key=True),
    Column("value_key", String, primary_key=True),
    Column("value", Text, nullable=False),
    # The shop's id or code, as JSON. Null: the value is left out.
    Column("target", Text, nullable=False),
    Column("who", Text, nullable=False),
    Column("at", UtcTime, nullable=False),
)

blocks = Table(
    "mapping_block",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("tenant", String, nullable=False),
    Column(
        "waiting_id", RowId, ForeignKey("catalog_waiting.id", ondelete="CASCADE"), nullable=False
    ),
    Column("sku_key", String, nullable=False),
    Column("source", String, nullable=False),
    Column("kind", String, nullable=False),
    Column("attribute", String, nullable=False),
    Column("value_key", String, nullable=False),
    Column("value", Text, nullable=False),
    Index("mapping_block_by_value", "tenant", "source", "kind", "attribute", "value_key"),
    Index("mapping_block_by_change", "waiting_id"),
)
