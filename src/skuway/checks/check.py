"""The result of trying one connection."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from msgspec import Struct
from sqlalchemy.exc import DatabaseError

from skuway.product.problem import Problem, ProblemError, Refused
from skuway.runtime.failures import describe, is_transient


class Check(Struct):
    name: str
    ok: bool
    detail: str
    remedy: str = ""


def attempt(name: str, trial: Callable[[], str]) -> Check:
    """A trial returns what it found, or raises a problem."""
    try:
        return Check(name, True, trial())
    except ProblemError as error:
        return Check(name, False, error.problem.cause, error.problem.remedy)


@contextmanager
def remedied_by(remedy: str) -> Iterator[None]:
    """Turn an outage or a denial into a problem that says what to do."""
    try:
        yield
    except Exception as error:
        if is_transient(error) or isinstance(error, OSError | DatabaseError):
            raise Refused(Problem("check_failed", describe(error), remedy)) from None
        raise
