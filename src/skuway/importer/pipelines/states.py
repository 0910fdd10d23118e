"""Writing a pipeline and its steps."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, insert, select, update

from skuway.importer.pipelines.definitions import PIPELINES, REINDEX
from skuway.importer.pipelines.records import PipelineStep, StepState
from skuway.importer.pipelines.tables import pipelines, steps, uploads
from skuway.importer.pipelines.uploads import Upload
from skuway.product.message import edited, to_stored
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
    bulk_uuid: str | None = None,
) -> int:
    not_before = not_before or now()
    row = insert(pipelines).values(
        tenant=tenant.name,
        job_id=job_id,
        name=name,
        bulk_uuid=bulk_uuid,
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


def change_pipeline(tenant: Tenant, job_id: int, **values: Any) -> None:
    change = update(pipelines).filter_by(tenant=tenant.name, job_id=job_id)
    with tenant.database.write() as connection:
        connection.execute(change.values(values))


def stop_pipeline(tenant: Tenant, job_id: int) -> None:
    """Cancel the steps that are left in a job's pipeline, if it has one."""
    left = update(steps).where(
        _of_job(job_id), steps.c.state.in_([StepState.PENDING, StepState.RUNNING])
    )
    with tenant.database.write() as connection:
        connection.execute(left.values(state=StepState.CANCELED, next_attempt_at=None))
        change_pipeline(tenant, job_id, paused=False)


def reopen_pipeline(tenant: Tenant, job_id: int) -> None:
    """Let a job's stopped pipeline go on from its first step that is not done."""
    stopped = update(steps).where(
        _of_job(job_id), steps.c.state.in_([StepState.ERROR, StepState.CANCELED])
    )
    with tenant.database.write() as connection:
        reopened = stopped.values(state=StepState.PENDING, failures=0, ended_at=None)
        if connection.execute(reopened).rowcount:
            change_pipeline(tenant, job_id, not_before=now(), expires_at=now() + lifetime(tenant))


def change_step(tenant: Tenant, step: PipelineStep, *lines: str, **values: Any) -> None:
    """Set a step's columns, and add lines to its log."""
    texts = (to_stored(edited(line, _on_one_line)) for line in lines)
    entry = "".join(f"{now():%Y-%m-%d %H:%M:%S}  {text}\n" for text in texts)
    change = update(steps).filter_by(tenant=tenant.name, id=step.id)
    with tenant.database.write() as connection:
        connection.execute(change.values(**values, log=steps.c.log + entry))


def _of_job(job_id: int) -> ColumnElement[bool]:
    return steps.c.pipeline_id.in_(select(pipelines.c.id).filter_by(job_id=job_id))


def _on_one_line(text: str) -> str:
    return text.replace("\0", "").replace("\r", " ").replace("\n", " ")
