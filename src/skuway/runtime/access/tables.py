"""The tables of users, sessions, tokens and used OAuth nonces."""

from sqlalchemy import Column, ForeignKey, Integer, String, Table

from skuway.runtime.tables import UtcTime, metadata

users = Table(
    "app_user",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("tenant", String, nullable=False),
    # Unique across tenants, since the name alone says where one signs in.
    Column("name", String, nullable=False, unique=True),
    Column("role", String, nullable=False),
    Column("password_hash", String, nullable=False),
    Column("failures", Integer, nullable=False),
    Column("failed_at", UtcTime),
    Column("created_at", UtcTime, nullable=False),
    Column("signed_in_at", UtcTime),
)

sessions = Table(
    "user_session",
    metadata,
    Column("digest", String, primary_key=True),
    Column("tenant", String, nullable=False),
    Column("user_id", ForeignKey("app_user.id", ondelete="CASCADE"), nullable=False),
    Column("carrier", String, nullable=False),
    Column("expires_at", UtcTime, nullable=False),
)

tokens = Table(
    "token",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("tenant", String, nullable=False),
    Column("name", String, nullable=False),
    Column("digest", String, nullable=False, unique=True),
    Column("scopes", String, nullable=False),
    # OAuth only. Checking a signature takes the two secrets themselves.
    Column("consumer_key", String),
    Column("consumer_secret", String),
    Column("token_secret", String),
    Column("created_at", UtcTime, nullable=False),
    Column("used_at", UtcTime),
    Column("revoked_at", UtcTime),
)

nonces = Table(
    "oauth_nonce",
    metadata,
    Column("token_id", ForeignKey("token.id"), primary_key=True),
    Column("digest", String, primary_key=True),
    Column("tenant", String, nullable=False),
    Column("expires_at", UtcTime, nullable=False, index=True),
)
