"""A row for each product of a file."""

import sqlalchemy as sa
from alembic import op

revision = "0014_receipts"
down_revision = "0013_grid_stock"

ROW_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "receipt_row",
        sa.Column("job_id", ROW_ID, sa.ForeignKey("job.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("sku_key", sa.String, primary_key=True),
        sa.Column("tenant", sa.String, nullable=False),
        sa.Column("sku", sa.String, nullable=False),
        sa.Column("unit", sa.String, nullable=False),
        sa.Column("result", sa.String, nullable=False),
        sa.Column("is_waiting", sa.Boolean, nullable=False),
        sa.Column("version", sa.Integer, nullable=False),
        sa.Column("problems", sa.Text),
        sa.Column("is_unreported", sa.Boolean, nullable=False),
        sa.Column("status", sa.String),
        sa.Column("not_for_sale", sa.String),
        sqlite_with_rowid=False,
    )
    for name, columns, condition in (
        ("receipt_row_refused", ["sku_key", "job_id"], "receipt_row.result = 'refused'"),
        ("receipt_row_unreported", ["job_id"], "receipt_row.is_unreported"),
    ):
        where = sa.text(condition)
        op.create_index(name, "receipt_row", columns, sqlite_where=where, postgresql_where=where)
