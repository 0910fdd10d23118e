"""What a person can do to a pipeline and its bulk request. The wrong state raises Refused."""

from collections.abc import Callable
from typing import Literal

from sqlalchemy import select

from skuway.importer.bulk.items import give_up_items, reopen_items
from skuway.importer.pipelines.definitions import LANE
from skuway.importer.pipelines.records import (
    DONE,
    STOPPED,
    UNDER_WAY,
    Pipeline,
    PipelineState,
    get_pipeline,
)
from skuway.importer.pipelines.states import (
    change_pipeline,
    change_step,
    reopen_pipeline,
    stop_pipeline,
)
from skuway.product.message import Message
from skuway.product.problem import Problem, Refused
from skuway.runtime.jobs import control as job_control
from skuway.runtime.jobs.records import get_job
from skuway.runtime.jobs.tables import State, jobs
from skuway.runtime.storage.installation import Tenant

Command = Literal["cancel", "pause", "resume", "retry"]


def allowed_commands(pipeline: Pipeline) -> list[Command]:
    if pipeline.undone_by or pipeline.is_stopping:
        return []
    if pipeline.state in STOPPED:
        return ["retry"]
    if pipeline.state is PipelineState.PAUSED:
        return ["resume", "cancel"]
    if pipeline.state is PipelineState.SUCCESS:
        return []
    between_attempts = any(step.next_attempt_at for step in pipeline.steps)
    return ["retry", "pause", "cancel"] if between_attempts else ["pause", "cancel"]


def control_pipeline(tenant: Tenant, pipeline_id: int, command: Command, actor: str) -> Pipeline:
    with tenant.database.write() as connection:
        # The job's own writes take this lock too, so the state holds while we act on it.
        job_id = get_pipeline(tenant, pipeline_id).job_id
        connection.execute(select(jobs.c.id).filter_by(id=job_id).with_for_update())

        pipeline = get_pipeline(tenant, pipeline_id)
        if pipeline.is_stopping:
            cause = Message("Pipeline %(id)s is still stopping.", id=pipeline.id)
            remedy = Message("Retry it after the next heartbeat.") if command == "retry" else ""
            raise Refused(Problem("pipeline_state", cause, remedy))
        if command not in allowed_commands(pipeline):
            state = "undone" if pipeline.undone_by else pipeline.state
            cause = Message(
                "You cannot %(command)s pipeline %(id)s: its state is %(state)s.",
                command=command,
                id=pipeline.id,
                state=state,
            )
            raise Refused(Problem("pipeline_state", cause))
        _COMMANDS[command](tenant, pipeline, actor)
        return get_pipeline(tenant, pipeline_id)


def _cancel(tenant: Tenant, pipeline: Pipeline, actor: str) -> None:
    """A running step stops at its next write. What it has written stays."""
    job_control.cancel(tenant, pipeline.job_id, actor)
    stop_pipeline(tenant, pipeline.job_id)
    # A running job has yet to stop, and its clean-up sees to the items then.
    if get_job(tenant, pipeline.job_id).state is not State.RUNNING:
        give_up_items(tenant, pipeline.job_id, Message("Cancelled by %(actor)s.", actor=actor))


def _pause(tenant: Tenant, pipeline: Pipeline, actor: str) -> None:
    change_pipeline(tenant, pipeline.job_id, paused=True)
    _note(tenant, pipeline, Message("Paused by %(actor)s.", actor=actor))
    _wake(tenant, pipeline)


def _resume(tenant: Tenant, pipeline: Pipeline, actor: str) -> None:
    change_pipeline(tenant, pipeline.job_id, paused=False)
    _note(tenant, pipeline, Message("Resumed by %(actor)s.", actor=actor))
    job_control.wake_aside(tenant, LANE)


def _retry(tenant: Tenant, pipeline: Pipeline, actor: str) -> None:
    """Go on from the step that failed, or skip the wait before its next attempt."""
    if pipeline.state in UNDER_WAY:
        _wake(tenant, pipeline)
    else:
        job_control.retry(tenant, pipeline.job_id)
        reopen_pipeline(tenant, pipeline.job_id)
        reopen_items(tenant, pipeline.job_id)
    _note(tenant, pipeline, Message("Retried by %(actor)s.", actor=actor))


def _note(tenant: Tenant, pipeline: Pipeline, line: str) -> None:
    """Log a command in the first step that is not done, and end that step's wait."""
    left = [step for step in pipeline.steps if step.state not in DONE]
    if left:
        change_step(tenant, left[0], line, next_attempt_at=None)


def _wake(tenant: Tenant, pipeline: Pipeline) -> None:
    if get_job(tenant, pipeline.job_id).state is State.WAITING:
        job_control.retry(tenant, pipeline.job_id)


_COMMANDS: dict[Command, Callable[[Tenant, Pipeline, str], None]] = {
    "cancel": _cancel,
    "pause": _pause,
    "resume": _resume,
    "retry": _retry,
}
