"""Prices and stock pass a large load, in the outbox and in the receiver's lane."""

import sqlalchemy as sa
from alembic import op

revision = "0021_urgent_changes"
down_revision = "0020_forgotten_writes"


def upgrade() -> None:
    for table in ("catalog_outbox", "job"):
        op.add_column(
            table, sa.Column("is_urgent", sa.Boolean, nullable=False, server_default=sa.false())
        )
