"""Pipelines and their steps as people and programs read them. States have Pacemaker's names."""

from collections.abc import Collection
from datetime import datetime
from enum import StrEnum
from typing import Any

from msgspec import Struct, convert
from sqlalchemy import ColumnElement, Row, case, exists, func, select

from skuway.importer.pipelines.tables import pipelines, steps, uploads
from skuway.importer.pipelines.uploads import Upload, find_uploads
from skuway.product.encoding import from_json
from skuway.product.message import Message, Template, from_stored, joined
from skuway.product.problem import NotFound, Problem
from skuway.runtime.jobs.records import IS_STOPPING
from skuway.runtime.jobs.tables import State, jobs
from skuway.runtime.storage.installation import Tenant


class PipelineState(StrEnum):
    PENDING = "pending"
    RUNNING = "running"
    PAUSED = "paused"
    SUCCESS = "success"
    ERROR = "error"
    CANCELED = "canceled"
    EXPIRED = "expired"


class StepState(StrEnum):
    PENDING = "pending"
    RUNNING = "running"
    SUCCESS = "success"
    SKIPPED = "skipped"
    ERROR = "error"
    CANCELED = "canceled"


UNDER_WAY = (PipelineState.PENDING, PipelineState.RUNNING)
STOPPED = (PipelineState.ERROR, PipelineState.CANCELED, PipelineState.EXPIRED)
DONE = (StepState.SUCCESS, StepState.SKIPPED)

EXPIRED = Message("The pipeline expired.")

_OUTCOME = func.coalesce(jobs.c.ending, jobs.c.state)
_RETRIES_A_STEP = exists().where(
    steps.c.pipeline_id == pipelines.c.id, steps.c.next_attempt_at.is_not(None)
)
_STATE = case(
    (jobs.c.state == State.FINISHED, PipelineState.SUCCESS),
    (_OUTCOME == State.CANCELLED, PipelineState.CANCELED),
    (jobs.c.ending_reason.startswith(EXPIRED), PipelineState.EXPIRED),
    (_OUTCOME == State.FAILED, PipelineState.ERROR),
    (pipelines.c.paused, PipelineState.PAUSED),
    ((jobs.c.state == State.RUNNING) | _RETRIES_A_STEP, PipelineState.RUNNING),
    else_=PipelineState.PENDING,
)


class PipelineStep(Struct):
    id: int
    pipeline_id: int
    name: str
    state: StepState
    attempts: int
    failures: int
    next_attempt_at: datetime | None
    started_at: datetime | None
    ended_at: datetime | None
    log: str


class Pipeline(Struct):
    id: int
    name: str
    state: PipelineState
    reason: str | None
    """Why it waits or has stopped."""
    actor: str
    job_id: int
    bulk_uuid: str | None
    """The bulk request that it imports, if any."""
    counts: dict[str, int]
    """Products or rows by result: created, updated, unchanged, deleted, refused."""
    created_at: datetime
    not_before: datetime
    expires_at: datetime
    ended_at: datetime | None
    undone_by: int | None
    """The job that was started to take it back."""
    is_stopping: bool
    """Its job has yet to stop or to clean up."""
    steps: list[PipelineStep] = []
    uploads: list[Upload] = []


def get_pipeline(tenant: Tenant, pipeline_id: int) -> Pipeline:
    found = _find(tenant, pipelines.c.id == pipeline_id)
    if not found:
        raise NotFound(
            Problem(
                "unknown_pipeline",
                Message("There is no pipeline %(pipeline_id)s.", pipeline_id=pipeline_id),
            )
        )
    return found[0]


def pipeline_of_job(tenant: Tenant, job_id: int) -> Pipeline | None:
    return next(iter(_find(tenant, pipelines.c.job_id == job_id)), None)


def pipeline_of_step(tenant: Tenant, step_id: int) -> Pipeline:
    owner = select(steps.c.pipeline_id).filter_by(id=step_id)
    found = _find(tenant, pipelines.c.id.in_(owner))
    if not found:
        raise NotFound(
            Problem("unknown_step", Message("There is no step %(step_id)s.", step_id=step_id))
        )
    return found[0]


def list_pipelines(
    tenant: Tenant,
    *,
    names: Collection[str] = (),
    states: Collection[PipelineState] = (),
    since: datetime | None = None,
    offset: int = 0,
    limit: int | None = None,
) -> list[Pipeline]:
    """Return the newest first."""
    conditions = []
    if names:
        conditions.append(pipelines.c.name.in_(names))
    if states:
        conditions.append(_STATE.in_(states))
    since_then = [pipelines.c.created_at >= since] if since else []
    return _find(tenant, *conditions, *since_then, offset=offset, limit=limit)


def count_pipelines(tenant: Tenant) -> int:
    query = select(func.count()).where(pipelines.c.tenant == tenant.name)
    with tenant.database.read() as connection:
        return connection.execute(query).scalar_one()


def _find(
    tenant: Tenant, *conditions: ColumnElement[bool], offset: int = 0, limit: int | None = None
) -> list[Pipeline]:
    query = (
        select(pipelines, *jobs.c["reason", "actor", "counts", "undone_by", "ended_at"])
        .add_columns(_STATE.label("state"), IS_STOPPING.label("is_stopping"))
        .select_from(pipelines.join(jobs))
        .where(pipelines.c.tenant == tenant.name, *conditions)
        .order_by(pipelines.c.id.desc())
        .offset(offset)
        .limit(limit)
    )
    with tenant.database.read() as connection:
        found = {row.id: _pipeline(row) for row in connection.execute(query)}
        their_steps = select(steps).where(steps.c.pipeline_id.in_(found)).order_by("id")
        for row in connection.execute(their_steps):
            found[row.pipeline_id].steps.append(_step(row))

    for upload in find_uploads(tenant, uploads.c.pipeline_id.in_(found)):
        found[upload.pipeline_id].uploads.append(upload)
    return list(found.values())


def _pipeline(row: Row[Any]) -> Pipeline:
    columns = {str(name): value for name, value in row._mapping.items()}
    pipeline = convert(columns | {"counts": from_json(row.counts, dict), "reason": None}, Pipeline)
    pipeline.reason = row.reason
    return pipeline


def _step(row: Row[Any]) -> PipelineStep:
    step = convert(row, PipelineStep, from_attributes=True)
    step.log = joined((_log_line(line) for line in row.log.split("\n") if line), "")
    return step


def _log_line(stored: str) -> Message:
    moment, _, text = stored.partition("  ")
    text = from_stored(text)
    message = text if isinstance(text, Message) else Message.of(Template(text))
    return joined([moment, "  ", message, "\n"], "")
