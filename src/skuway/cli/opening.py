"""Opening the installation for a command, with errors as sentences in place of tracebacks."""

import getpass
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy.exc import DatabaseError

from skuway.cli.output import fail
from skuway.product.problem import ProblemError, Refused
from skuway.runtime.jobs.failures import describe, is_transient
from skuway.runtime.storage.installation import Installation, Tenant


@contextmanager
def errors_as_sentences() -> Iterator[None]:
    """A refusal exits with 1; bad settings, unreadable input or an outage with 2."""
    try:
        yield
    except Refused as error:
        fail(describe(error), 1)
    except BrokenPipeError:
        raise
    except Exception as error:
        if isinstance(error, ProblemError | OSError | DatabaseError) or is_transient(error):
            fail(describe(error))
        raise


@contextmanager
def open_installation(config: Path | None) -> Iterator[Installation]:
    with errors_as_sentences(), Installation.open(config) as installation:
        yield installation


@contextmanager
def open_tenant(config: Path | None, name: str) -> Iterator[Tenant]:
    with open_installation(config) as installation:
        yield installation.tenant(name)


def command_line_actor() -> str:
    """Return the name under which a command's changes are recorded."""
    try:
        return f"{getpass.getuser()} (command line)"
    except (KeyError, OSError):
        return "command line"
