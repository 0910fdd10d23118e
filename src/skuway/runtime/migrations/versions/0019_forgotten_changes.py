"""The changes that a restored hub had already published after its backup."""

import sqlalchemy as sa
from alembic import op

revision = "0019_forgotten_changes"
down_revision = "0018_drift_found_at"


def upgrade() -> None:
    op.create_table(
        "restore_forgotten_change",
        sa.Column("tenant", sa.String, primary_key=True),
        sa.Column("sku_key", sa.String, primary_key=True),
        sa.Column("arrived_at", sa.DateTime, nullable=False),
    )
