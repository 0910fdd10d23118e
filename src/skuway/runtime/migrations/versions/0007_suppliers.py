"""Column mappings for suppliers' spreadsheets."""

import sqlalchemy as sa
from alembic import op

revision = "0007_suppliers"
down_revision = "0006_drift"


def upgrade() -> None:
    op.create_table(
        "supplier",
        sa.Column("tenant", sa.String, primary_key=True),
        sa.Column("name", sa.String, primary_key=True),
        sa.Column("document", sa.Text, nullable=False),
    )
