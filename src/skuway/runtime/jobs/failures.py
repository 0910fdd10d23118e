"""Which errors are transient, and how an error is described to a person."""

import errno
import itertools
import logging
import sqlite3
import tempfile
import time
from collections.abc import Callable

from sqlalchemy.exc import DBAPIError, InterfaceError, OperationalError

from skuway.exchange.tree import ExchangeUnavailable, Gone
from skuway.product.message import Message, edited
from skuway.product.problem import ProblemError
from skuway.product.resources import is_out_of_resources
from skuway.product.secrets import without_secrets
from skuway.runtime.tables import storable

log = logging.getLogger(__name__)

_LONGEST_START_WAIT_SECONDS = 10
_READ_ONLY_SERVER = "25006"
"""What PostgreSQL answers during a failover."""


def is_transient(error: BaseException) -> bool:
    """An outage, a lock or a full disk, as opposed to bad input or a fault of ours."""
    if isinstance(error, DBAPIError):
        if isinstance(error.orig, sqlite3.Error):
            # SQLite calls a mistake in a statement an operational error too.
            code = getattr(error.orig, "sqlite_errorcode", sqlite3.SQLITE_ERROR)
            return isinstance(error, OperationalError) and code != sqlite3.SQLITE_ERROR
        return (
            isinstance(error, OperationalError | InterfaceError)
            or error.connection_invalidated
            or getattr(error.orig, "sqlstate", None) == _READ_ONLY_SERVER
        )
    # Another process may take a file between our look and our read. The next try looks again.
    if isinstance(error, ExchangeUnavailable | Gone | ConnectionError | TimeoutError):
        return True
    return is_out_of_resources(error)


def choose_temporary_folder() -> None:
    """Call this before any work. Python chooses once, at first use, by trying to write.

    On a full disk it then raises FileNotFoundError, which a job would take for a missing file.
    """
    try:
        tempfile.gettempdir()
    except FileNotFoundError as error:
        cause = Message("No temporary file can be written. Free some disk space, or set TMPDIR.")
        raise OSError(errno.ENOSPC, cause) from error


def describe(error: BaseException) -> str:
    if isinstance(error, DBAPIError):
        cause = str(error.orig).partition("\n")[0]
        text: str = Message("Skuway's own database cannot be used: %(cause)s", cause=cause)
    elif isinstance(error, OSError) and error.filename:
        text = Message(
            "%(filename)s: %(strerror)s.", filename=error.filename, strerror=error.strerror
        )
    elif isinstance(error, ProblemError | OSError) or is_transient(error):
        text = str(error)
    else:
        text = Message("Unexpected %(name)s: %(error)s", name=type(error).__name__, error=error)
    return storable(edited(text, without_secrets))


def backoff(earlier_outages: int, longest_seconds: float) -> float:
    """Return the seconds to wait: 1, 2, 4 and so on, up to the longest."""
    return min(2.0 ** min(earlier_outages, 30), longest_seconds)


def outlast_outages(step: Callable[[], object]) -> None:
    """Try a step of a long-lived process's start until it works, saying why it waits."""
    for outages in itertools.count():
        try:
            step()
            return
        except Exception as error:
            # DBOS wraps some of the database's errors in its own.
            if not any(one and is_transient(one) for one in (error, error.__context__)):
                raise
            log.warning("Waiting to start. %s", describe(error))
        time.sleep(backoff(outages, _LONGEST_START_WAIT_SECONDS))
