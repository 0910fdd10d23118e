"""Notifications, and what undoing a job needs."""

revision = "0008_notify_undo"
down_revision = "0007_suppliers"


def upgrade() -> None:
    pass
