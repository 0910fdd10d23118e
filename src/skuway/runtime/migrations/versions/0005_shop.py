"""Bulk requests, uploads and pipelines."""

import sqlalchemy as sa
from alembic import op

from skuway.runtime.tables import RowId, UtcTime

revision = "0005_shop"
down_revision = "0004_grid"


def upgrade() -> None:
    _create_bulk_requests()
    _create_pipelines()
    _create_uploads()


def _owned_by(parent: str) -> sa.ForeignKey:
    return sa.ForeignKey(f"{parent}.id", ondelete="CASCADE")


def _create_bulk_requests() -> None:
    op.create_table(
        "bulk_request",
        sa.Column("id", RowId, _owned_by("job"), primary_key=True),
        sa.Column("tenant", sa.String, nullable=False),
        sa.Column("uuid", sa.String, nullable=False, unique=True),
        sa.Column("method", sa.String, nullable=False),
        sa.Column("store", sa.String),
        sa.Column("topic", sa.String, nullable=False),
        sa.Column("way", sa.String, nullable=False),
        sa.Column("user_type", sa.Integer, nullable=False),
        sa.Column("user_id", sa.BigInteger, nullable=False),
        sa.Column("size", sa.Integer, nullable=False),
        sa.Column("body", sa.String, nullable=False),
        sa.Column("retried", sa.Boolean, nullable=False),
        sa.Column("expires_at", UtcTime, nullable=False),
        sa.Index("bulk_request_by_tenant", "tenant", "id"),
    )
    op.create_table(
        "bulk_item",
        sa.Column("request_id", RowId, _owned_by("bulk_request"), primary_key=True),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("tenant", sa.String, nullable=False),
        sa.Column("sku", sa.Text, nullable=False),
        sa.Column("sku_key", sa.Text, nullable=False),
        sa.Column("start", sa.BigInteger, nullable=False),
        sa.Column("status", sa.Integer, nullable=False),
        sa.Column("result", sa.String),
        sa.Column("message", sa.Text),
        sa.Column("error_code", sa.BigInteger),
        sa.Column("product_id", sa.BigInteger),
        sa.Index("bulk_item_by_sku", "tenant", "sku_key", "request_id"),
        sqlite_with_rowid=False,
    )


def _create_pipelines() -> None:
    op.create_table(
        "pipeline",
        sa.Column("id", RowId, primary_key=True),
        sa.Column("tenant", sa.String, nullable=False),
        sa.Column("job_id", RowId, _owned_by("job"), nullable=False, unique=True),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("state", sa.String, nullable=False),
        sa.Column("created_at", UtcTime, nullable=False),
        sa.Column("not_before", UtcTime, nullable=False),
        sa.Column("expires_at", UtcTime, nullable=False),
        sa.Column("ended_at", UtcTime),
        sa.Index("pipeline_by_tenant", "tenant", "id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "pipeline_step",
        sa.Column("id", RowId, primary_key=True),
        sa.Column("tenant", sa.String, nullable=False),
        sa.Column("pipeline_id", RowId, _owned_by("pipeline"), nullable=False),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("state", sa.String, nullable=False),
        sa.Column("attempts", sa.Integer, nullable=False, server_default="0"),
        sa.Column("failures", sa.Integer, nullable=False, server_default="0"),
        sa.Column("next_attempt_at", UtcTime),
        sa.Column("started_at", UtcTime),
        sa.Column("ended_at", UtcTime),
        sa.Column("log", sa.Text, nullable=False, server_default=""),
        sa.Index("pipeline_step_by_pipeline", "pipeline_id", "id"),
        sqlite_autoincrement=True,
    )


def _create_uploads() -> None:
    op.create_table(
        "upload",
        sa.Column("id", RowId, primary_key=True),
        sa.Column("tenant", sa.String, nullable=False),
        sa.Column("pipeline_id", RowId, _owned_by("pipeline")),
        sa.Column("pipeline_name", sa.String, nullable=False),
        sa.Column("step", sa.String, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("mode", sa.String, nullable=False),
        sa.Column("digest", sa.String, nullable=False),
        sa.Column("size", sa.BigInteger, nullable=False),
        sa.Column("actor", sa.Text, nullable=False),
        sa.Column("created_at", UtcTime, nullable=False),
        sa.Column("dropped_at", UtcTime),
        sa.Index("upload_by_pipeline", "tenant", "pipeline_id"),
        sqlite_autoincrement=True,
    )
