"""The result of one check."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from msgspec import Struct
from sqlalchemy.exc import DatabaseError

from skuway.product.problem import Problem, ProblemError, Refused
from skuway.runtime.jobs.failures import describe, is_transient


class Check(Struct):
    name: str
    ok: bool
    detail: str
    remedy: str = ""
    warning: bool = False
    """Skuway works, but someone should apply the remedy."""


def failure(cause: str, remedy: str) -> Refused:
    return Refused(Problem("check_failed", cause, remedy))


def warning(cause: str, remedy: str) -> Refused:
    return Refused(Problem("check_warned", cause, remedy, warning=True))


def attempt(name: str, trial: Callable[[], str]) -> Check:
    """A trial returns what it found, or raises a failure or a warning."""
    try:
        return Check(name, True, trial())
    except ProblemError as error:
        problem = error.problem
        return Check(name, problem.warning, problem.cause, problem.remedy, problem.warning)


@contextmanager
def remedied_by(remedy: str) -> Iterator[None]:
    """Turn an outage or a denial into a problem that says what to do."""
    try:
        yield
    except Exception as error:
        if is_transient(error) or isinstance(error, OSError | DatabaseError):
            raise failure(describe(error), remedy) from None
        raise
