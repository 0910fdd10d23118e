"""When a lock-out ends. A name that nobody has locks alike, so that no name is given away."""

import threading
from datetime import datetime

from sqlalchemy import select

from skuway.product import limits
from skuway.runtime.access.credentials import is_name, login_name
from skuway.runtime.access.tables import users
from skuway.runtime.access.users import LOCK_OUT, is_locked
from skuway.runtime.storage.installation import Installation
from skuway.runtime.tables import now

_NAMES_KEPT = 10_000

_lock = threading.Lock()
_unknown_names: dict[str, tuple[int, datetime]] = {}
"""The failures and the time of the last, counted by each process for itself."""


def lockout_after_failure(installation: Installation, name: str) -> datetime | None:
    """Call this once for each failed sign-in. Return when the lock ends, if there is one."""
    name = login_name(name)
    if not is_name(name):
        return None

    query = select(users.c.failed_at, is_locked().label("is_locked")).filter_by(name=name)
    with installation.database.read() as connection:
        user = connection.execute(query).first()
    if user:
        return user.failed_at + LOCK_OUT if user.is_locked else None

    with _lock:
        failures, failed_at = _unknown_names.pop(name, (0, now()))
        if failed_at <= now() - LOCK_OUT:
            failures = 0
        if failures < limits.LOGIN_FAILURES:
            failures, failed_at = failures + 1, now()
        _unknown_names[name] = failures, failed_at
        if len(_unknown_names) > _NAMES_KEPT:
            del _unknown_names[next(iter(_unknown_names))]
    return failed_at + LOCK_OUT if failures >= limits.LOGIN_FAILURES else None
