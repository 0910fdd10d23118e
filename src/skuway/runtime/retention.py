"""Removing old jobs, and the files of their time."""

from datetime import timedelta

from sqlalchemy import delete, func, select

from skuway.runtime.files import stored_files
from skuway.runtime.installation import Tenant
from skuway.runtime.jobs.scans import scan
from skuway.runtime.jobs.tables import job_files, jobs
from skuway.runtime.tables import now

DAY = timedelta(days=1)


@scan("job-retention", every=lambda _: DAY.total_seconds(), on_every_heartbeat=False)
def remove_old_jobs(tenant: Tenant) -> None:
    """One transaction a job or file, since either may be large. Their details cascade."""
    cutoff = now() - tenant.settings.retention.job_days * DAY
    with tenant.database.read() as connection:
        old = select(jobs.c.id).where(jobs.c.tenant == tenant.name, jobs.c.ended_at < cutoff)
        job_ids = connection.scalars(old).all()
    for job_id in job_ids:
        with tenant.database.write() as connection:
            connection.execute(delete(jobs).where(jobs.c.id == job_id, jobs.c.ended_at < cutoff))

    with tenant.database.read() as connection:
        # A job may name a file in its payload alone, and that file was stored just before it.
        first_job = select(func.min(jobs.c.created_at)).where(jobs.c.tenant == tenant.name)
        cutoff = min(cutoff, (connection.scalar(first_job) or now()) - DAY)
        attached = select(job_files.c.digest).filter_by(tenant=tenant.name)
        expired = (
            stored_files.c.tenant == tenant.name,
            stored_files.c.stored_at < cutoff,
            ~stored_files.c.keep,
            stored_files.c.digest.not_in(attached),
        )
        digests = connection.scalars(select(stored_files.c.digest).where(*expired)).all()
    for digest in digests:
        with tenant.database.write() as connection:
            connection.execute(delete(stored_files).where(*expired).filter_by(digest=digest))
