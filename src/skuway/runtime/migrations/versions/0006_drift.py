"""Differences between the hub and the shop."""

from alembic import op
from sqlalchemy import BigInteger, Column, String, Text

revision = "0006_drift"
down_revision = "0005_shop"


def upgrade() -> None:
    op.create_table(
        "drift_finding",
        Column("tenant", String, primary_key=True),
        Column("sku_key", String, primary_key=True),
        Column("field", String, primary_key=True),
        Column("sku", String, nullable=False),
        Column("kind", String, nullable=False),
        Column("ours", Text, nullable=False),
        Column("theirs", Text, nullable=False),
        Column("job_id", BigInteger, nullable=False),
    )
