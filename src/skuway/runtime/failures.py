"""Which errors time can cure, and how an error is put to a person."""

import errno
import sqlite3

from sqlalchemy.exc import DBAPIError, InterfaceError, OperationalError

from skuway.exchange.tree import ExchangeUnavailable
from skuway.product.problem import ProblemError
from skuway.runtime.secrets import without_passwords
from skuway.runtime.tables import storable

_OUT_OF_RESOURCES = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.EMFILE}


def is_transient(error: BaseException) -> bool:
    """An outage, a lock or a full disk, as opposed to bad input or a fault of ours."""
    if isinstance(error, DBAPIError):
        if isinstance(error.orig, sqlite3.Error):
            # SQLite calls a mistake in a statement an operational error too.
            code = getattr(error.orig, "sqlite_errorcode", sqlite3.SQLITE_ERROR)
            return isinstance(error, OperationalError) and code != sqlite3.SQLITE_ERROR
        return isinstance(error, OperationalError | InterfaceError) or error.connection_invalidated
    if isinstance(error, ExchangeUnavailable | ConnectionError | TimeoutError):
        return True
    return isinstance(error, OSError) and error.errno in _OUT_OF_RESOURCES


def describe(error: BaseException) -> str:
    if isinstance(error, DBAPIError):
        cause = str(error.orig).partition("\n")[0]
        text = f"Skuway's own database cannot be used: {cause}"
    elif isinstance(error, ProblemError | OSError) or is_transient(error):
        text = str(error)
    else:
        text = f"Unexpected {type(error).__name__}: {error}"
    return storable(without_passwords(text))


def backoff(earlier_outages: int, longest_seconds: float) -> float:
    """Return the seconds to wait: 1, 2, 4 and so on, up to the longest."""
    return min(2.0 ** min(earlier_outages, 30), longest_seconds)
