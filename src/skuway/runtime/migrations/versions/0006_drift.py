"""Differences between the hub and the shop."""

revision = "0006_drift"
down_revision = "0005_shop"


def upgrade() -> None:
    pass
