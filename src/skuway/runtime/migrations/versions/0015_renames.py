"""The SKUs that the shop has been asked to change."""

import sqlalchemy as sa
from alembic import op

revision = "0015_renames"
down_revision = "0014_receipts"


def upgrade() -> None:
    op.create_table(
        "catalog_rename",
        sa.Column("tenant", sa.String, primary_key=True),
        sa.Column("sku_key", sa.String, primary_key=True),
        sa.Column("new_key", sa.String, nullable=False),
        sa.Column("magento_id", sa.BigInteger, nullable=False),
        sa.Column("who", sa.Text, nullable=False),
    )
