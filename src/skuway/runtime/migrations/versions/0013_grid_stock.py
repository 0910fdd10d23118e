"""Stock in the grid: a column for the quantity, and the indexes that sort and filter by stock."""

import sqlalchemy as sa
from alembic import op

revision = "0013_grid_stock"
down_revision = "0012_stopped_jobs"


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

    def index(name: str, key: str, condition: str | None) -> None:
        where = f" WHERE {condition}" if condition else ""
        op.execute(f"CREATE INDEX {name} ON catalog_product (tenant, {key}, id){where}")

    # SQLite uses a partial index only for a query that spells its condition the same way.
    is_listed = "deleted = 0" if is_sqlite else "NOT deleted"
    index("grid_by_stock", "is_in_stock", is_listed)
    index("grid_by_index_lag", "magento_id", "is_indexed = 0" if is_sqlite else "NOT is_indexed")

    # PostgreSQL takes no statistics of an expression from a partial index, and filters need them.
    index("grid_by_qty", "coalesce(qty, -1e15)", is_listed if is_sqlite else None)
    if not is_sqlite:
        op.drop_index("grid_by_price")
        index("grid_by_price", "coalesce(price, -1e15)", None)
        op.execute("ANALYZE catalog_product")
