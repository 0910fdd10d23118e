"""What must hold before a step starts."""

from datetime import datetime

from msgspec import Struct
from msgspec.structs import asdict
from sqlalchemy import and_, or_, select

from skuway.importer.pipelines.definitions import LANE
from skuway.importer.pipelines.records import DONE, Pipeline, PipelineState, PipelineStep, StepState
from skuway.importer.pipelines.tables import pipelines
from skuway.product.message import Message
from skuway.runtime.jobs.tables import State, jobs
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.tables import now

PAUSE = "not_paused"
ATTEMPT = "time_between_attempts"


class Unmet(Struct):
    condition: str
    reason: str
    until: datetime | None = None


class WaitingStep(PipelineStep):
    waits_for: list[Unmet]
    """Empty unless the step is pending."""


def with_conditions(tenant: Tenant, pipeline: Pipeline) -> list[WaitingStep]:
    return [
        WaitingStep(
            **asdict(step),
            waits_for=unmet_conditions(tenant, pipeline, step)
            if step.state is StepState.PENDING
            else [],
        )
        for step in pipeline.steps
    ]


def unmet_conditions(tenant: Tenant, pipeline: Pipeline, step: PipelineStep) -> list[Unmet]:
    found = (
        _pause(pipeline),
        _earlier_steps(pipeline, step),
        _cron(pipeline),
        _time_between_attempts(step),
        _conflicting_import(tenant, pipeline),
    )
    return [unmet for unmet in found if unmet]


def _pause(pipeline: Pipeline) -> Unmet | None:
    if pipeline.state is PipelineState.PAUSED:
        return Unmet(PAUSE, Message("The pipeline is paused."))
    return None


def _earlier_steps(pipeline: Pipeline, step: PipelineStep) -> Unmet | None:
    if any(other.id < step.id and other.state not in DONE for other in pipeline.steps):
        return Unmet("previous_steps_completed", Message("The steps before it come first."))
    return None


def _cron(pipeline: Pipeline) -> Unmet | None:
    if pipeline.not_before > now():
        return Unmet("cron", Message("Its time has not come."), pipeline.not_before)
    return None


def _time_between_attempts(step: PipelineStep) -> Unmet | None:
    if step.next_attempt_at and step.next_attempt_at > now():
        return Unmet(ATTEMPT, Message("The last attempt failed."), step.next_attempt_at)
    return None


def _conflicting_import(tenant: Tenant, pipeline: Pipeline) -> Unmet | None:
    """Another import is running, or earlier files wait in a pipeline of the same name.

    A bulk request's SKUs are known, so it waits only for requests that share one.
    """
    conflicts = [and_(jobs.c.state == State.RUNNING, jobs.c.id != pipeline.job_id)]
    if pipeline.bulk_uuid is None:
        earlier_files = and_(
            pipelines.c.name == pipeline.name,
            pipelines.c.id < pipeline.id,
            jobs.c.ending.is_(None),
            pipelines.c.not_before <= now(),
            pipelines.c.bulk_uuid.is_(None),
        )
        conflicts.append(earlier_files)

    query = (
        select(jobs.c.id)
        .select_from(jobs.outerjoin(pipelines))
        .where(jobs.c.tenant == tenant.name, jobs.c.lane == LANE, jobs.c.ended_at.is_(None))
        .where(or_(*conflicts))
    )
    with tenant.database.read() as connection:
        job_id = connection.scalar(query.limit(1))
    return job_id and Unmet(
        "no_conflicting_import", Message("The import of job %(job_id)s comes first.", job_id=job_id)
    )
