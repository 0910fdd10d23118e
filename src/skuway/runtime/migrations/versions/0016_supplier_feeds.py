"""Where suppliers' feeds are fetched from."""

import sqlalchemy as sa
from alembic import op

revision = "0016_supplier_feeds"
down_revision = "0015_renames"


def upgrade() -> None:
    op.create_table(
        "supplier_feed",
        sa.Column("tenant", sa.String, primary_key=True),
        sa.Column("supplier", sa.String, primary_key=True),
        sa.Column("settings", sa.Text, nullable=False),
        sa.Column("last_fetch", sa.Text),
        sa.Column("next_fetch_at", sa.DateTime),
        sa.Column("changed_at", sa.DateTime, nullable=False),
        sa.Column("late_since", sa.DateTime),
        sa.ForeignKeyConstraint(
            ["tenant", "supplier"], ["supplier.tenant", "supplier.name"], ondelete="CASCADE"
        ),
    )
