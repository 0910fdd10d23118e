"""What direct loads overwrote."""

import sqlalchemy as sa
from alembic import op

from skuway.runtime.tables import RowId

revision = "0008_notify_undo"
down_revision = "0007_suppliers"


def upgrade() -> None:
    op.create_table(
        "direct_load",
        sa.Column("job_id", RowId, sa.ForeignKey("job.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("tenant", sa.String, nullable=False),
        sa.Column("shop", sa.Text, nullable=False),
        sa.Column("media", sa.Text),
    )
    op.create_table(
        "earlier_value",
        sa.Column("id", RowId, primary_key=True),
        sa.Column("tenant", sa.String, nullable=False),
        sa.Column("job_id", RowId, sa.ForeignKey("job.id", ondelete="CASCADE"), nullable=False),
        sa.Column("sku_key", sa.String, nullable=False),
        sa.Column("earlier", sa.Text),
        sa.Column("written", sa.Text),
    )
    op.create_index("earlier_value_by_job", "earlier_value", ["job_id", "sku_key"])
