"""Removing old jobs, and the files of their time."""

from datetime import datetime, timedelta

from sqlalchemy import delete, exists, func, select

from skuway.hub.catalog.outbox_tables import exports, feedback_files, sent_images
from skuway.importer.pipelines.tables import uploads
from skuway.importer.receiver.tables import answered_files
from skuway.runtime.jobs.scans import scan
from skuway.runtime.jobs.tables import job_files, jobs
from skuway.runtime.sharing.tables import count_tries
from skuway.runtime.storage.files import stored_files
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.tables import now

DAY = timedelta(days=1)

_DATED_NOTES = (
    count_tries.c.at,
    feedback_files.c.at,
    answered_files.c.at,
    sent_images.c.at,
)
_HOLDERS_OF_FILES = (job_files, exports, uploads)


@scan("job-retention", every=lambda _: DAY.total_seconds(), on_every_heartbeat=False)
def remove_old_jobs(tenant: Tenant) -> None:
    cutoff = now() - tenant.settings.retention.job_days * DAY
    _remove_jobs(tenant, cutoff)

    # A job may name a file in its payload alone, and that file was stored just before it.
    with tenant.database.read() as connection:
        first_job = select(func.min(jobs.c.created_at)).filter_by(tenant=tenant.name)
        cutoff = min(cutoff, (connection.scalar(first_job) or now()) - DAY)

    with tenant.database.write() as connection:
        for noted_at in _DATED_NOTES:
            old_notes = delete(noted_at.table).filter_by(tenant=tenant.name)
            connection.execute(old_notes.where(noted_at < cutoff))
    _remove_files(tenant, cutoff)


def _remove_jobs(tenant: Tenant, cutoff: datetime) -> None:
    """One transaction a job, since the rows that go with it may be many."""
    is_old = (jobs.c.tenant == tenant.name, jobs.c.ended_at < cutoff)
    with tenant.database.read() as connection:
        job_ids = connection.scalars(select(jobs.c.id).where(*is_old)).all()
    for job_id in job_ids:
        with tenant.database.write() as connection:
            connection.execute(delete(jobs).where(*is_old).filter_by(id=job_id))


def _remove_files(tenant: Tenant, cutoff: datetime) -> None:
    has_expired = (
        stored_files.c.tenant == tenant.name,
        stored_files.c.stored_at < cutoff,
        ~stored_files.c.keep,
        *(
            ~exists().where(
                holder.c.tenant == tenant.name, holder.c.digest == stored_files.c.digest
            )
            for holder in _HOLDERS_OF_FILES
        ),
    )
    with tenant.database.read() as connection:
        digests = connection.scalars(select(stored_files.c.digest).where(*has_expired)).all()
    for digest in digests:
        with tenant.database.write() as connection:
            connection.execute(delete(stored_files).where(*has_expired).filter_by(digest=digest))
