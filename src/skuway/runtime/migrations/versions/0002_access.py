"""Users, logins and tokens."""

from alembic import op
from sqlalchemy import Column, ForeignKey, Integer, String

from skuway.runtime.tables import UtcTime

revision = "0002_access"
down_revision = "0001_jobs"


def upgrade() -> None:
    op.create_table(
        "app_user",
        Column("id", Integer, primary_key=True),
        Column("tenant", String, nullable=False),
        Column("name", String, nullable=False, unique=True),
        Column("role", String, nullable=False),
        Column("password_hash", String, nullable=False),
        Column("failures", Integer, nullable=False),
        Column("failed_at", UtcTime),
        Column("created_at", UtcTime, nullable=False),
        Column("signed_in_at", UtcTime),
    )
    op.create_table(
        "user_session",
        Column("digest", String, primary_key=True),
        Column("tenant", String, nullable=False),
        Column("user_id", Integer, ForeignKey("app_user.id", ondelete="CASCADE"), nullable=False),
        Column("carrier", String, nullable=False),
        Column("expires_at", UtcTime, nullable=False),
    )
    op.create_table(
        "token",
        Column("id", Integer, primary_key=True),
        Column("tenant", String, nullable=False),
        Column("name", String, nullable=False),
        Column("digest", String, nullable=False, unique=True),
        Column("scopes", String, nullable=False),
        Column("consumer_key", String),
        Column("consumer_secret", String),
        Column("token_secret", String),
        Column("created_at", UtcTime, nullable=False),
        Column("used_at", UtcTime),
        Column("revoked_at", UtcTime),
    )
    op.create_table(
        "oauth_nonce",
        Column("token_id", Integer, ForeignKey("token.id"), primary_key=True),
        Column("digest", String, primary_key=True),
        Column("tenant", String, nullable=False),
        Column("expires_at", UtcTime, nullable=False, index=True),
    )
