"""The hub's catalog, its history and its outbox."""

revision = "0003_catalog"
down_revision = "0002_access"


def upgrade() -> None:
    pass
