"""A tenant's users. Names are kept in lower case."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, and_, delete, insert, select, update
from sqlalchemy.exc import IntegrityError

from skuway.product import limits
from skuway.product.message import Message
from skuway.product.problem import NotFound, Problem, Refused
from skuway.runtime.access.credentials import checked_name, hash_password, login_name
from skuway.runtime.access.rights import Role
from skuway.runtime.access.tables import sessions, users
from skuway.runtime.storage.installation import Installation, Tenant
from skuway.runtime.tables import now

LOCK_OUT = timedelta(seconds=limits.LOCK_OUT_SECONDS)


@dataclass(frozen=True)
class User:
    id: int
    name: str
    role: Role
    is_locked: bool
    created_at: datetime
    signed_in_at: datetime | None


def is_locked() -> ColumnElement[bool]:
    return and_(users.c.failures >= limits.LOGIN_FAILURES, users.c.failed_at > now() - LOCK_OUT)


def has_users(installation: Installation) -> bool:
    with installation.database.read() as connection:
        return bool(connection.scalar(select(select(users).exists())))


def list_users(tenant: Tenant) -> list[User]:
    query = select(users, is_locked().label("is_locked")).where(users.c.tenant == tenant.name)
    with tenant.database.read() as connection:
        return [_user(row) for row in connection.execute(query.order_by(users.c.name))]


def find_user(tenant: Tenant, name: str) -> User:
    for user in list_users(tenant):
        if user.name == login_name(name):
            return user
    raise NotFound(Problem("unknown_user", Message("No user is named %(name)s.", name=name)))


def add_user(tenant: Tenant, name: str, password: str, role: Role) -> User:
    name = checked_name(login_name(name))
    row = insert(users).values(
        tenant=tenant.name,
        name=name,
        role=role,
        password_hash=hash_password(password),
        failures=0,
        created_at=now(),
    )
    try:
        with tenant.database.write() as connection:
            connection.execute(row)
    except IntegrityError:
        cause = Message("The name %(name)s is not available.", name=name)
        raise Refused(
            Problem("name_taken", cause, Message("Choose another."), field="name")
        ) from None
    return find_user(tenant, name)


def set_role(tenant: Tenant, user: User, role: Role) -> None:
    with tenant.database.write() as connection:
        if role != Role.ADMIN:
            _keep_an_admin(connection, tenant, user)
        connection.execute(update(users).where(_is(tenant, user)).values(role=role))


def set_password(tenant: Tenant, user: User, password: str) -> None:
    """Also lifts a lock-out, and ends the user's sessions."""
    hashed = hash_password(password)
    with tenant.database.write() as connection:
        connection.execute(
            update(users).where(_is(tenant, user)).values(password_hash=hashed, failures=0)
        )
        connection.execute(
            delete(sessions).where(sessions.c.tenant == tenant.name, sessions.c.user_id == user.id)
        )


def unlock(tenant: Tenant, user: User) -> None:
    with tenant.database.write() as connection:
        connection.execute(update(users).where(_is(tenant, user)).values(failures=0))


def remove_user(tenant: Tenant, user: User) -> None:
    with tenant.database.write() as connection:
        _keep_an_admin(connection, tenant, user)
        connection.execute(delete(users).where(_is(tenant, user)))


def _keep_an_admin(connection: Connection, tenant: Tenant, leaving: User) -> None:
    admins = select(users.c.id).where(users.c.tenant == tenant.name, users.c.role == Role.ADMIN)
    if connection.scalars(admins.order_by(users.c.id).with_for_update()).all() == [leaving.id]:
        cause = Message("%(name)s is the only admin.", name=leaving.name)
        raise Refused(Problem("last_admin", cause, Message("Make someone else an admin first.")))


def _is(tenant: Tenant, user: User) -> ColumnElement[bool]:
    return and_(users.c.tenant == tenant.name, users.c.id == user.id)


def _user(row: Row[Any]) -> User:
    return User(
        row.id, row.name, Role(row.role), bool(row.is_locked), row.created_at, row.signed_in_at
    )
