"""Which products a supplier no longer delivers, and the index by which rows find their product."""

import sqlalchemy as sa
from alembic import op

revision = "0017_supplier_ranges"
down_revision = "0016_supplier_feeds"


def upgrade() -> None:
    op.add_column("catalog_source_product", sa.Column("missing_since", sa.DateTime))
    op.create_index(
        "catalog_source_product_by_source",
        "catalog_source_product",
        ["tenant", "source", "sku_key"],
    )
    op.create_table(
        "catalog_match_attribute",
        sa.Column("tenant", sa.String, primary_key=True),
        sa.Column("code", sa.String, primary_key=True),
        sa.Column("is_complete", sa.Boolean, nullable=False),
    )
    op.create_table(
        "catalog_match_key",
        sa.Column("tenant", sa.String, primary_key=True),
        sa.Column("code", sa.String, primary_key=True),
        sa.Column("sku_key", sa.String, primary_key=True),
        sa.Column("key", sa.String, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_index(
        "catalog_match_key_by_key", "catalog_match_key", ["tenant", "code", "key", "sku_key"]
    )
