"""Magento's caches that wait to be cleaned."""

import sqlalchemy as sa
from alembic import op

revision = "0010_stale_caches"
down_revision = "0009_nudged"

ROW_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "stale_cache",
        sa.Column("id", ROW_ID, primary_key=True),
        sa.Column("tenant", sa.String, nullable=False),
        sa.Column("job_id", ROW_ID, sa.ForeignKey("job.id", ondelete="SET NULL")),
        sa.Column("cache", sa.String, nullable=False),
        sa.Column("since", sa.DateTime, nullable=False),
        sa.Column("error", sa.Text),
        sqlite_autoincrement=True,
    )
    op.create_index("stale_cache_by_job", "stale_cache", ["job_id"])
