"""The hub's catalog, its intake, mappings and exports, and what the receiver remembers."""

import sqlalchemy as sa
from alembic import op

from skuway.runtime.tables import RowId, UtcTime

revision = "0003_catalog"
down_revision = "0002_access"


def upgrade() -> None:
    _create_products()
    _create_outbox_and_waiting()
    _create_intake()
    _create_mappings()
    _create_exports()
    _create_receiver()


def _create_products() -> None:
    op.create_table(
        "catalog_product",
        sa.Column("id", RowId, primary_key=True),
        sa.Column("tenant", sa.String, nullable=False),
        sa.Column("sku_key", sa.String, nullable=False),
        sa.Column("sku", sa.String, nullable=False),
        sa.Column("version", sa.Integer, nullable=False),
        sa.Column("deleted", sa.Boolean, nullable=False),
        sa.Column("state", sa.String, nullable=False),
        sa.Column("problems", sa.Text, nullable=False),
        sa.Column("once", sa.Text, nullable=False),
        sa.Column("live_version", sa.Integer),
        sa.Column("magento_id", sa.BigInteger),
        sa.Column("url", sa.Text),
        sa.Column("new_product_id", sa.String),
        sa.Column("updated_at", UtcTime, nullable=False),
        sa.Column("name_key", sa.String, nullable=False),
        sa.Column("search_text", sa.Text, nullable=False),
        sa.Column("price", sa.Double),
        sa.Column("is_enabled", sa.Boolean, nullable=False),
        sa.Column("type_id", sa.String, nullable=False),
        sa.Column("attribute_set_id", sa.Integer, nullable=False),
        sa.Column("completeness", sa.Integer, nullable=False),
        sa.Column("store_completeness", sa.Text, nullable=False),
        sa.Column("document", sa.Text, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("catalog_product_by_sku", "catalog_product", ["tenant", "sku_key"], unique=True)
    op.create_index(
        "catalog_product_by_state", "catalog_product", ["tenant", "state", "id", "deleted"]
    )
    op.create_table(
        "catalog_version",
        sa.Column("tenant", sa.String, primary_key=True),
        sa.Column("sku_key", sa.String, primary_key=True),
        sa.Column("version", sa.Integer, primary_key=True),
        sa.Column("result", sa.String, nullable=False),
        sa.Column("kind", sa.String, nullable=False),
        sa.Column("who", sa.Text, nullable=False),
        sa.Column("job_id", sa.BigInteger),
        sa.Column("new_product_id", sa.String),
        sa.Column("origin", sa.Text),
        sa.Column("at", UtcTime, nullable=False),
        sa.Column("before", sa.Text, nullable=False),
        sa.Column("after", sa.Text, nullable=False),
    )
    op.create_index("catalog_version_by_job", "catalog_version", ["tenant", "job_id", "sku_key"])


def _create_outbox_and_waiting() -> None:
    op.create_table(
        "catalog_outbox",
        sa.Column("id", RowId, primary_key=True),
        sa.Column("tenant", sa.String, nullable=False),
        sa.Column("sku_key", sa.String, nullable=False),
        sa.Column("version", sa.Integer, nullable=False),
        sa.Column("at", UtcTime, nullable=False),
        sa.Column("export", sa.String),
        sqlite_autoincrement=True,
    )
    op.create_index("catalog_outbox_in_order", "catalog_outbox", ["tenant", "export", "id"])
    op.create_table(
        "catalog_waiting",
        sa.Column("id", RowId, primary_key=True),
        sa.Column("tenant", sa.String, nullable=False),
        sa.Column("sku_key", sa.String, nullable=False),
        sa.Column("source", sa.String, nullable=False),
        sa.Column("job_id", sa.BigInteger, nullable=False),
        sa.Column("cause", sa.Text, nullable=False),
        sa.Column("at", UtcTime, nullable=False),
        sa.Column("change", sa.Text, nullable=False),
        sa.Column("newer", sa.Text),
        sa.Column("nudges", sa.Integer, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("catalog_waiting_by_sku", "catalog_waiting", ["tenant", "sku_key"])
    op.create_index("catalog_waiting_in_order", "catalog_waiting", ["tenant", "id"])


def _create_intake() -> None:
    op.create_table(
        "catalog_image_url",
        sa.Column("tenant", sa.String, primary_key=True),
        sa.Column("url_digest", sa.String, primary_key=True),
        sa.Column("source", sa.String, nullable=False),
    )
    op.create_table(
        "catalog_structure",
        sa.Column("tenant", sa.String, primary_key=True),
        sa.Column("digest", sa.String, nullable=False),
        sa.Column("changed_at", UtcTime, nullable=False),
        sa.Column("measured_by", sa.String),
        sa.Column("document", sa.Text, nullable=False),
    )
    op.create_table(
        "intake_file",
        sa.Column("tenant", sa.String, primary_key=True),
        sa.Column("source", sa.String, primary_key=True),
        sa.Column("digest", sa.String, primary_key=True),
        sa.Column("first_at", UtcTime, nullable=False),
    )


def _create_mappings() -> None:
    op.create_table(
        "mapping",
        sa.Column("tenant", sa.String, primary_key=True),
        sa.Column("source", sa.String, primary_key=True),
        sa.Column("kind", sa.String, primary_key=True),
        sa.Column("attribute", sa.String, primary_key=True),
        sa.Column("value_key", sa.String, primary_key=True),
        sa.Column("value", sa.Text, nullable=False),
        sa.Column("target", sa.Text, nullable=False),
        sa.Column("who", sa.Text, nullable=False),
        sa.Column("at", UtcTime, nullable=False),
    )
    op.create_table(
        "mapping_block",
        sa.Column("id", RowId, primary_key=True),
        sa.Column("tenant", sa.String, nullable=False),
        sa.Column(
            "waiting_id",
            RowId,
            sa.ForeignKey("catalog_waiting.id", ondelete="CASCADE"),
            nullable=False,
        ),
        sa.Column("sku_key", sa.String, nullable=False),
        sa.Column("source", sa.String, nullable=False),
        sa.Column("kind", sa.String, nullable=False),
        sa.Column("attribute", sa.String, nullable=False),
        sa.Column("value_key", sa.String, nullable=False),
        sa.Column("value", sa.Text, nullable=False),
    )
    op.create_index("mapping_block_by_change", "mapping_block", ["waiting_id"])
    op.create_index(
        "mapping_block_by_value",
        "mapping_block",
        ["tenant", "source", "kind", "attribute", "value_key"],
    )


def _create_exports() -> None:
    op.create_table(
        "export_file",
        sa.Column("tenant", sa.String, primary_key=True),
        sa.Column("name", sa.String, primary_key=True),
        sa.Column("digest", sa.String, nullable=False),
        sa.Column("lines", sa.Integer, nullable=False),
        sa.Column("sent_at", UtcTime),
    )
    op.create_table(
        "export_delivery",
        sa.Column("tenant", sa.String, primary_key=True),
        sa.Column("sku_key", sa.String, primary_key=True),
        sa.Column("version", sa.Integer, primary_key=True),
        sa.Column("export", sa.String, nullable=False),
        sa.Column("at", UtcTime, nullable=False),
        sa.Column("warnings", sa.Text),
        sa.Column("result", sa.String),
        sa.Column("error", sa.Text),
        sa.Column("magento_id", sa.BigInteger),
        sa.Column("feedback", sa.String),
        sa.Column("answered_at", UtcTime),
    )
    op.create_index("export_delivery_by_answer", "export_delivery", ["tenant", "answered_at"])
    op.create_table(
        "export_early_link",
        sa.Column("tenant", sa.String, primary_key=True),
        sa.Column("sku_key", sa.String, primary_key=True),
        sa.Column("target_key", sa.String, primary_key=True),
        sa.Column("version", sa.Integer, nullable=False),
        sa.Column("is_missed", sa.Boolean, nullable=False),
    )
    op.create_table(
        "export_image",
        sa.Column("tenant", sa.String, primary_key=True),
        sa.Column("name", sa.String, primary_key=True),
        sa.Column("at", UtcTime, nullable=False),
    )
    op.create_table(
        "feedback_file",
        sa.Column("tenant", sa.String, primary_key=True),
        sa.Column("digest", sa.String, primary_key=True),
        sa.Column("name", sa.String, primary_key=True),
        sa.Column("at", UtcTime, nullable=False),
    )


def _create_receiver() -> None:
    op.create_table(
        "receiver_version",
        sa.Column("tenant", sa.String, primary_key=True),
        sa.Column("sku_key", sa.String, primary_key=True),
        sa.Column("version", sa.Integer, nullable=False),
    )
    op.create_table(
        "receiver_file",
        sa.Column("tenant", sa.String, primary_key=True),
        sa.Column("digest", sa.String, primary_key=True),
        sa.Column("feedback_digest", sa.String, nullable=False),
        sa.Column("at", UtcTime, nullable=False),
    )
