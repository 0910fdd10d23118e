"""The values that a restored hub had published after its backup."""

import sqlalchemy as sa
from alembic import op

revision = "0020_forgotten_writes"
down_revision = "0019_forgotten_changes"


def upgrade() -> None:
    op.create_table(
        "restore_forgotten_write",
        sa.Column("tenant", sa.String, primary_key=True),
        sa.Column("sku_key", sa.String, primary_key=True),
        sa.Column("version", sa.Integer, primary_key=True),
        sa.Column("written", sa.Text, nullable=False),
    )
