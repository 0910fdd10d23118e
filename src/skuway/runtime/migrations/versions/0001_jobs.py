"""Tracked jobs, workers and stored files."""

revision = "0001_jobs"
down_revision = None


def upgrade() -> None:
    pass
