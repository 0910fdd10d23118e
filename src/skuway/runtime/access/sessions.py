"""Signing in with a name and a password, in a browser or by Magento's admin-token route."""

import threading
from datetime import timedelta
from enum import StrEnum

from sqlalchemy import case, delete, insert, select, update

from skuway.runtime.access.credentials import digest, is_name, is_password, login_name, new_secret
from skuway.runtime.access.rights import ROLE_SCOPES, Identity, Role
from skuway.runtime.access.tables import sessions, users
from skuway.runtime.access.users import LOCK_OUT, is_locked
from skuway.runtime.storage.installation import Installation
from skuway.runtime.tables import now

ADMIN_TOKEN_LIFETIME = timedelta(hours=4)

# A hash holds 19 MB, and a try that is under way counts towards the lock-out.
_one_try_at_a_time = threading.Lock()


class Carrier(StrEnum):
    """How a session's secret travels. It works no other way."""

    COOKIE = "cookie"
    BEARER = "bearer"


def create_admin_token(installation: Installation, name: str, password: str) -> str | None:
    return sign_in(installation, name, password, Carrier.BEARER, ADMIN_TOKEN_LIFETIME)


def sign_in(
    installation: Installation, name: str, password: str, carrier: Carrier, lifetime: timedelta
) -> str | None:
    """The new session's secret. None does not say which: wrong name, wrong password or locked."""
    user_id = verify(installation, name, password)
    if user_id is None:
        return None

    secret = new_secret()
    signed_in = update(users).where(users.c.id == user_id).values(signed_in_at=now())
    with installation.database.write() as connection:
        tenant = connection.scalar(signed_in.returning(users.c.tenant))
        connection.execute(delete(sessions).where(sessions.c.expires_at < now()))
        connection.execute(
            insert(sessions).values(
                digest=digest(secret),
                tenant=tenant,
                user_id=user_id,
                carrier=carrier,
                expires_at=now() + lifetime,
            )
        )
    return secret


def verify(installation: Installation, name: str, password: str) -> int | None:
    """The id of the user with this name and password, unless they are locked out."""
    name = login_name(name)
    if not is_name(name):
        return None
    with _one_try_at_a_time:
        return _try(installation, name, password)


def _try(installation: Installation, name: str, password: str) -> int | None:
    """It counts as a failure until proved right, so trying on many machines gains nothing."""
    failures = case((users.c.failed_at > now() - LOCK_OUT, users.c.failures + 1), else_=1)
    counted = (
        update(users)
        .where(users.c.name == name, users.c.tenant.in_(list(installation.tenants)), ~is_locked())
        .values(failures=failures, failed_at=now())
        .returning(users.c.id, users.c.password_hash)
    )
    with installation.database.write() as connection:
        user_id, hashed = connection.execute(counted).first() or (None, None)

    if not is_password(password, hashed):
        return None
    with installation.database.write() as connection:
        connection.execute(update(users).where(users.c.id == user_id).values(failures=0))
    return user_id


def identify_session(installation: Installation, secret: str, carrier: Carrier) -> Identity | None:
    query = (
        select(users)
        .join(sessions)
        .where(
            sessions.c.digest == digest(secret),
            sessions.c.carrier == carrier,
            sessions.c.expires_at > now(),
        )
    )
    with installation.database.read() as connection:
        user = connection.execute(query).first()

    if user is None:
        return None
    return Identity(user.tenant, user.id, user.name, ROLE_SCOPES[Role(user.role)], Role(user.role))


def sign_out(installation: Installation, secret: str) -> None:
    with installation.database.write() as connection:
        connection.execute(delete(sessions).where(sessions.c.digest == digest(secret)))


def csrf_token(secret: str) -> str:
    """Known only to pages of the session, and no way back to its secret."""
    return digest(f"csrf {secret}")
