"""Bulk requests, uploads and pipelines."""

revision = "0005_shop"
down_revision = "0004_grid"


def upgrade() -> None:
    pass
