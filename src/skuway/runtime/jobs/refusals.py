"""A file that had no effect, or lacks a vital column, needs a person: its job fails."""

from collections.abc import Iterable

from skuway.product.message import Message
from skuway.product.outcome import Result
from skuway.product.problem import Problem, Refused
from skuway.runtime.jobs.job import Job
from skuway.runtime.jobs.records import get_job, problem_groups


def fail_if_all_refused(job: Job) -> None:
    """Call this after the last row. A retry starts over, so that a corrected setting applies."""
    counted = {name for name, count in get_job(job.tenant, job.id).counts.items() if count}
    if counted != {Result.REFUSED}:
        return

    commonest = [group.example for group in problem_groups(job.tenant, job.id) if not group.warning]
    example = Message("For example: %(commonest)s", commonest=commonest[0]) if commonest else ""
    job.start_over()
    raise Refused(Problem("all_refused", Message("Every row was refused."), example))


def fail_if_incomplete(job: Job, file_problems: Iterable[Problem]) -> None:
    """The rows are written, but an error of the file as a whole has left something out."""
    if error := next((one for one in file_problems if not one.warning), None):
        job.start_over()
        raise Refused(error)
