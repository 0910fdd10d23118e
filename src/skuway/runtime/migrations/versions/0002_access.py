"""Users, logins and tokens."""

revision = "0002_access"
down_revision = "0001_jobs"


def upgrade() -> None:
    pass
