"""Credentials for programs. One is shown once, when it is made, and stored as a hash."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import Row, insert, select, update
from sqlalchemy.exc import OperationalError

from skuway.product.message import Message
from skuway.product.problem import NotFound, Problem, Refused
from skuway.runtime.access.credentials import checked_name, digest, new_secret
from skuway.runtime.access.rights import DEFAULT_SCOPES, Identity, Scope
from skuway.runtime.access.tables import tokens
from skuway.runtime.storage.installation import Installation, Tenant
from skuway.runtime.tables import now

# A use is noted this rarely, so that reading with a token does not wait for writers.
USE_PRECISION = timedelta(hours=1)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Token:
    id: int
    name: str
    scopes: list[Scope]
    is_oauth: bool
    created_at: datetime
    used_at: datetime | None
    revoked_at: datetime | None


@dataclass(frozen=True)
class OAuthKeys:
    """The four values that Magento shows for an integration."""

    consumer_key: str
    consumer_secret: str
    access_token: str
    access_token_secret: str


def create_token(tenant: Tenant, name: str, scopes: Iterable[Scope] = DEFAULT_SCOPES) -> str:
    secret = f"skw_{new_secret()}"
    _store(tenant, name, scopes, secret)
    return secret


def create_oauth_keys(
    tenant: Tenant, name: str, scopes: Iterable[Scope] = DEFAULT_SCOPES
) -> OAuthKeys:
    keys = OAuthKeys(new_secret(), new_secret(), new_secret(), new_secret())
    _store(
        tenant,
        name,
        scopes,
        keys.access_token,
        consumer_key=keys.consumer_key,
        consumer_secret=keys.consumer_secret,
        token_secret=keys.access_token_secret,
    )
    return keys


def _store(tenant: Tenant, name: str, scopes: Iterable[Scope], secret: str, **oauth: str) -> None:
    chosen = set(scopes)
    if not chosen:
        raise Refused(
            Problem("no_scope", Message("A token needs at least one scope."), field="scopes")
        )

    row = insert(tokens).values(
        tenant=tenant.name,
        name=checked_name(name),
        digest=digest(secret),
        scopes=" ".join(scope for scope in Scope if scope in chosen),
        created_at=now(),
        **oauth,
    )
    with tenant.database.write() as connection:
        connection.execute(row)


def list_tokens(tenant: Tenant) -> list[Token]:
    """Those in force first. Two may share a name, as while one replaces the other."""
    query = (
        select(tokens)
        .where(tokens.c.tenant == tenant.name)
        .order_by(tokens.c.revoked_at.is_not(None), tokens.c.name, tokens.c.id)
    )
    with tenant.database.read() as connection:
        return [_token(row) for row in connection.execute(query)]


def revoke_token(tenant: Tenant, token_id: int) -> None:
    if token_id not in [token.id for token in list_tokens(tenant)]:
        raise NotFound(
            Problem(
                "unknown_token", Message("No token has the id %(token_id)s.", token_id=token_id)
            )
        )

    revoked = (
        update(tokens)
        .where(tokens.c.id == token_id, tokens.c.revoked_at.is_(None))
        .values(revoked_at=now(), consumer_secret=None, token_secret=None)
    )
    with tenant.database.write() as connection:
        connection.execute(revoked)


def identify_token(installation: Installation, secret: str) -> Identity | None:
    row = row_in_force(installation, secret)
    # An OAuth access token travels in every signed request, so alone it proves nothing.
    return None if row is None or row.consumer_key else accept(installation, row)


def row_in_force(installation: Installation, secret: str) -> Row[Any] | None:
    query = select(tokens).where(tokens.c.digest == digest(secret), tokens.c.revoked_at.is_(None))
    with installation.database.read() as connection:
        return connection.execute(query).first()


def accept(installation: Installation, row: Row[Any]) -> Identity:
    if row.used_at is None or row.used_at < now() - USE_PRECISION:
        try:
            with installation.database.write() as connection:
                connection.execute(
                    update(tokens).where(tokens.c.id == row.id).values(used_at=now())
                )
        except OperationalError as error:
            log.warning("The use of the token %s was not noted: %s", row.name, error.orig)
    return Identity(row.tenant, row.id, row.name, frozenset(_token(row).scopes))


def _token(row: Row[Any]) -> Token:
    scopes = [Scope(name) for name in row.scopes.split()]
    is_oauth = row.consumer_key is not None
    return Token(row.id, row.name, scopes, is_oauth, row.created_at, row.used_at, row.revoked_at)
