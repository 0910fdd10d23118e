"""The changes of state that a pipeline and its steps go through."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import insert, update

from skuway.importer.pipelines.definitions import PIPELINES, REINDEX
from skuway.importer.pipelines.records import DONE, STOPPED, PipelineState, Step, StepState
from skuway.importer.pipelines.tables import pipelines, steps, uploads
from skuway.importer.pipelines.uploads.records import Upload
from skuway.runtime.jobs.job import attach_file
from skuway.runtime.storage.files import StoredFile
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.tables import now


def create_pipeline(
    tenant: Tenant,
    name: str,
    job_id: int,
    files: Sequence[Upload],
    not_before: datetime | None = None,
) -> int:
    not_before = not_before or now()
    row = insert(pipelines).values(
        tenant=tenant.name,
        job_id=job_id,
        name=name,
        state=PipelineState.PENDING,
        created_at=now(),
        not_before=not_before,
        expires_at=not_before + lifetime(tenant),
    )
    step_names = [step.name for step in PIPELINES[name]]
    if tenant.settings.pipelines.reindex_command:
        step_names.append(REINDEX)

    with tenant.database.write() as connection:
        pipeline_id: int = connection.execute(row.returning(pipelines.c.id)).scalar_one()
        step = {"tenant": tenant.name, "pipeline_id": pipeline_id, "state": StepState.PENDING}
        for step_name in step_names:
            connection.execute(insert(steps).values(**step, name=step_name))

        taken = update(uploads).where(uploads.c.id.in_([file.id for file in files]))
        connection.execute(taken.values(pipeline_id=pipeline_id))
        for file in files:
            attach_file(tenant, job_id, file.name, StoredFile(file.digest, file.size))
    return pipeline_id


def lifetime(tenant: Tenant) -> timedelta:
    return timedelta(hours=tenant.settings.pipelines.expire_after_hours)


def move_pipeline(
    tenant: Tenant, job_id: int, sources: Sequence[PipelineState], **values: Any
) -> int | None:
    """Change a job's pipeline if it is in one of these states, and then return its id."""
    change = (
        update(pipelines)
        .filter_by(tenant=tenant.name, job_id=job_id)
        .where(pipelines.c.state.in_(sources))
        .values(values)
    )
    with tenant.database.write() as connection:
        return connection.execute(change.returning(pipelines.c.id)).scalar()


def stop_pipeline(tenant: Tenant, job_id: int, state: PipelineState) -> None:
    """End a job's pipeline before its time, and cancel the steps that are left."""
    unended = (PipelineState.PENDING, PipelineState.RUNNING, PipelineState.PAUSED)
    with tenant.database.write() as connection:
        if pipeline_id := move_pipeline(tenant, job_id, unended, state=state, ended_at=now()):
            left = update(steps).filter_by(pipeline_id=pipeline_id).values(next_attempt_at=None)
            left = left.where(steps.c.state.in_([StepState.PENDING, StepState.RUNNING]))
            connection.execute(left.values(state=StepState.CANCELED))


def reopen_pipeline(tenant: Tenant, job_id: int) -> None:
    """Let a job's stopped pipeline go on from its first step that is not done."""
    fresh = {"ended_at": None, "not_before": now(), "expires_at": now() + lifetime(tenant)}
    with tenant.database.write() as connection:
        if pipeline_id := move_pipeline(
            tenant, job_id, STOPPED, state=PipelineState.PENDING, **fresh
        ):
            left = (
                update(steps).filter_by(pipeline_id=pipeline_id).where(steps.c.state.not_in(DONE))
            )
            connection.execute(left.values(state=StepState.PENDING, failures=0, ended_at=None))


def change_step(tenant: Tenant, step: Step, *lines: str, **values: Any) -> None:
    """Set a step's columns, and add lines to its log."""
    texts = (" ".join(line.replace("\0", "").splitlines()) for line in lines)
    entry = "".join(f"{now():%Y-%m-%d %H:%M:%S}  {text}\n" for text in texts)
    change = update(steps).filter_by(tenant=tenant.name, id=step.id)
    with tenant.database.write() as connection:
        connection.execute(change.values(**values, log=steps.c.log + entry))
