"""Stock in the grid: a column for the quantity, and the indexes that sort and filter by stock."""

import sqlalchemy as sa
from alembic import op

revision = "0013_grid_stock"
down_revision = "0012_stopped_jobs"

SORT_KEYS = {"qty": "coalesce(qty, -1e15)", "stock": "is_in_stock"}


def upgrade() -> None:
    is_sqlite = op.get_bind().dialect.name == "sqlite"

    def stock(column: str) -> str:
        if is_sqlite:
            return f"json_extract(document, '$.stock.{column}')"
        # One NUL character in one product would fail the whole statement.
        return rf"CAST(replace(document, '\u0000', '\u0020') AS jsonb) #>> '{{stock,{column}}}'"

    op.add_column("catalog_product", sa.Column("qty", sa.Double))
    op.execute(
        f"""
        UPDATE catalog_product SET
            qty = CASE WHEN type_id NOT IN ('configurable', 'bundle', 'grouped')
                THEN CAST({stock("qty")} AS double precision) END,
            is_in_stock = coalesce(CAST({stock("is_in_stock")} AS text), '0') = '1'
        WHERE document LIKE '%"stock"%'
        """
    )

    # SQLite uses a partial index only for a query that spells its condition the same way.
    is_listed = "deleted = 0" if is_sqlite else "NOT deleted"
    for name, key in SORT_KEYS.items():
        op.execute(
            f"CREATE INDEX grid_by_{name} ON catalog_product (tenant, {key}, id) WHERE {is_listed}"
        )
