"""The contents that intake has seen."""

from sqlalchemy import Column, String, Table

from skuway.runtime.tables import UtcTime, metadata

seen_files = Table(
    "intake_file",
    metadata,
    Column("tenant", String, primary_key=True),
    Column("source", String, primary_key=True),
    Column("digest", String, primary_key=True),
    Column("first_at", UtcTime, nullable=False),
)
