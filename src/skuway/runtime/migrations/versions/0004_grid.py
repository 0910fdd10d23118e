"""What the products grid stores, and the indexes by which it sorts and searches."""

import sqlalchemy as sa
from alembic import op

revision = "0004_grid"
down_revision = "0003_catalog"

SORT_KEYS = {
    "name": "name_key",
    "price": "coalesce(price, -1e15)",
    "status": "is_enabled",
    "state": "state",
    "completeness": "completeness",
    "change": "updated_at",
}

# FTS5 writes a segment for each statement, which is ten times slower a row at a time. So changed
# products wait in a backlog, which searches read too, and are indexed a thousand at once.
SQLITE_SEARCH = [
    """
    CREATE VIRTUAL TABLE product_search
    USING fts5(search_text, tokenize = 'trigram', detail = none, columnsize = 0)
    """,
    "CREATE TABLE product_search_backlog (id INTEGER PRIMARY KEY, product_id INTEGER NOT NULL)",
    """
    CREATE TRIGGER product_search_new AFTER INSERT ON catalog_product BEGIN
        INSERT INTO product_search_backlog (product_id) VALUES (new.id);
    END
    """,
    """
    CREATE TRIGGER product_search_changed AFTER UPDATE OF search_text ON catalog_product
    WHEN new.search_text != old.search_text BEGIN
        INSERT INTO product_search_backlog (product_id) VALUES (new.id);
    END
    """,
    """
    CREATE TRIGGER product_search_due AFTER INSERT ON product_search_backlog
    WHEN new.id >= 1000 BEGIN
        DELETE FROM product_search WHERE rowid IN (SELECT product_id FROM product_search_backlog);
        INSERT INTO product_search (rowid, search_text)
        SELECT id, search_text FROM catalog_product
        WHERE id IN (SELECT product_id FROM product_search_backlog);
        DELETE FROM product_search_backlog;
    END
    """,
]

# On the products' own table, the index would be written again at each change of state.
POSTGRESQL_SEARCH = [
    "CREATE EXTENSION IF NOT EXISTS pg_trgm",
    "CREATE TABLE product_search (id bigint PRIMARY KEY, search_text text NOT NULL)",
    """
    CREATE INDEX product_search_trigrams ON product_search USING gin (search_text gin_trgm_ops)
    """,
    """
    CREATE FUNCTION index_product() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        INSERT INTO product_search VALUES (new.id, new.search_text)
        ON CONFLICT (id) DO UPDATE SET search_text = excluded.search_text;
        RETURN NULL;
    END $$
    """,
    """
    CREATE TRIGGER product_search_new AFTER INSERT ON catalog_product
    FOR EACH ROW EXECUTE FUNCTION index_product()
    """,
    """
    CREATE TRIGGER product_search_changed AFTER UPDATE OF search_text ON catalog_product
    FOR EACH ROW WHEN (new.search_text != old.search_text) EXECUTE FUNCTION index_product()
    """,
]


def upgrade() -> None:
    is_sqlite = op.get_bind().dialect.name == "sqlite"

    op.create_table(
        "grid_view",
        sa.Column("id", sa.Integer if is_sqlite else sa.BigInteger, primary_key=True),
        sa.Column("tenant", sa.String, nullable=False),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("query", sa.Text, nullable=False),
        sa.UniqueConstraint("tenant", "name", name="grid_view_by_name"),
    )

    # SQLite uses a partial index only for a query that spells its condition the same way.
    is_listed = "deleted = 0" if is_sqlite else "NOT deleted"
    for name, key in SORT_KEYS.items():
        op.execute(
            f"CREATE INDEX grid_by_{name} ON catalog_product (tenant, {key}, id) WHERE {is_listed}"
        )

    for statement in SQLITE_SEARCH if is_sqlite else POSTGRESQL_SEARCH:
        op.execute(statement)
