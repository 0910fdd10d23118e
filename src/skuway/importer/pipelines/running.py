"""Driving a pipeline's steps within its job. A step that ends starts the next at once."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import select

from skuway.importer.pipelines.conditions import ATTEMPT, PAUSE, Unmet, unmet_conditions
from skuway.importer.pipelines.definitions import LANE, REINDEX
from skuway.importer.pipelines.records import (
    DONE,
    EXPIRED,
    Pipeline,
    PipelineStep,
    StepState,
    pipeline_of_job,
)
from skuway.importer.pipelines.reindex import ReindexFailed, reindex
from skuway.importer.pipelines.states import change_step, lifetime, stop_pipeline
from skuway.importer.pipelines.tables import pipelines, steps
from skuway.importer.pipelines.uploads import Upload
from skuway.product.message import Message, from_stored, joined
from skuway.product.problem import Problem, ProblemError
from skuway.runtime.jobs.control import wake_aside
from skuway.runtime.jobs.failures import describe, is_transient
from skuway.runtime.jobs.job import Job, Wait
from skuway.runtime.tables import now

LOOK_AGAIN_SECONDS = 30
"""A job that lets others pass is woken when one of them ends. This covers a missed wake-up."""


class Paused(Exception):
    """Ends a step's attempt at its next write to the shop."""


@dataclass(frozen=True)
class StepRun:
    """A step as its importer sees it."""

    job: Job
    step: PipelineStep
    files: list[Upload]

    def log(self, *lines: str) -> None:
        with self.job.write():
            change_step(self.job.tenant, self.step, *lines)

    def check_not_stopped(self) -> None:
        """Call this just before a write to the shop. Any thread may."""
        self.job.check_owner()
        paused = select(pipelines.c.paused).filter_by(id=self.step.pipeline_id)
        with self.job.tenant.database.read() as connection:
            if connection.scalar(paused):
                raise Paused

    def succeed(self, *lines: str) -> None:
        with self.job.write():
            change_step(self.job.tenant, self.step, *lines, state=StepState.SUCCESS, ended_at=now())


Importer = Callable[[StepRun], None]


def run_pipeline(job: Job, importer: Importer) -> None:
    while pipeline := pipeline_of_job(job.tenant, job.id):
        step = next((step for step in pipeline.steps if step.state not in DONE), None)
        if step is None:
            return
        job.check_owner()
        if unmet := unmet_conditions(job.tenant, pipeline, step):
            raise _waiting(job, pipeline, step, unmet[0])
        files = [file for file in pipeline.uploads if file.step == step.name]
        _attempt(StepRun(job, step, files), importer)


def clean_up_pipeline(job: Job) -> None:
    with job.write():
        stop_pipeline(job.tenant, job.id)
        wake_aside(job.tenant, LANE)


def counted(counts: Mapping[str, int]) -> str:
    """Return a line of a log, such as "Created: 498. Refused: 2."."""
    parts = [
        Message(
            "%(result)s: %(count)s.",
            result=Message(result.replace("_", " ").capitalize()),
            count=count,
        )
        for result, count in counts.items()
    ]
    return joined(parts) or Message("No rows.")


def _waiting(job: Job, pipeline: Pipeline, step: PipelineStep, unmet: Unmet) -> Exception:
    """A pipeline expires only while it cannot go on, not while it is merely queued."""
    seconds = (unmet.until - now()).total_seconds() if unmet.until else LOOK_AGAIN_SECONDS
    if unmet.condition in (PAUSE, ATTEMPT):
        seconds_left = (pipeline.expires_at - now()).total_seconds()
        if seconds_left <= 0:
            return ProblemError(Problem("pipeline_expired", EXPIRED))
        seconds = min(seconds, seconds_left)

    if unmet.condition != ATTEMPT:
        return Wait(unmet.reason, seconds, aside=True)
    # An import keeps its place through an outage: what follows may build on its products.
    with job.tenant.database.read() as connection:
        log = connection.execute(select(steps.c.log).filter_by(id=step.id)).scalar_one()
    cause = from_stored(log.rstrip("\n").rpartition("\n")[2].partition("  ")[2])
    return Wait(cause, seconds, aside=step.name == REINDEX)


def _attempt(run: StepRun, importer: Importer) -> None:
    tenant, step = run.job.tenant, run.step
    with run.job.write():
        if not run.files and step.name != REINDEX:
            change_step(tenant, step, Message("No file to import."), state=StepState.SKIPPED)
            return
        change_step(
            tenant,
            step,
            Message("Attempt %(attempts)s.", attempts=step.attempts + 1),
            state=StepState.RUNNING,
            attempts=step.attempts + 1,
            started_at=step.started_at or now(),
            next_attempt_at=None,
        )

    try:
        (_reindex if step.name == REINDEX else importer)(run)
    except Paused:
        with run.job.write():
            change_step(tenant, step, "Paused.", state=StepState.PENDING)
    except Exception as error:
        if _note_failure(run, error):
            return
        if is_transient(error):
            # A job waits an outage out for ever, but this step has had its attempts.
            spent = Problem("attempts_spent", describe(error), Message("No attempt is left."))
            raise ProblemError(spent) from error
        raise


def _reindex(run: StepRun) -> None:
    tenant = run.job.tenant
    try:
        output = reindex(
            tenant.settings.pipelines.reindex_command,
            tenant.installation.folder,
            lifetime(tenant),
            run.job.check_owner,
        )
    except ReindexFailed as failure:
        run.log(*failure.output)
        raise
    run.succeed(*output)


def _note_failure(run: StepRun, error: Exception) -> bool:
    """Log a failed attempt, and tell whether another will follow."""
    settings, failures = run.job.tenant.settings.pipelines, run.step.failures + 1
    may_pass = is_transient(error) or isinstance(error, ReindexFailed)
    again = may_pass and failures < settings.attempts

    with run.job.write():
        change_step(
            run.job.tenant,
            run.step,
            describe(error),
            failures=failures,
            state=StepState.PENDING if again else StepState.ERROR,
            next_attempt_at=now() + timedelta(seconds=settings.wait_seconds) if again else None,
            ended_at=None if again else now(),
        )
    return again
