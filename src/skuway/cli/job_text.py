"""A job in words, for every command that starts or shows one."""

from skuway.runtime.jobs.records import JobRecord
from skuway.runtime.settings.root import DEFAULT_TENANT


def counts_text(job: JobRecord) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in job.counts.items() if count)


def job_line(job: JobRecord) -> str:
    tenant = "" if job.tenant == DEFAULT_TENANT else f" of {job.tenant}"
    counts = f" ({counts_text(job)})" if counts_text(job) else ""
    return f"Job {job.id}{tenant} {job.state}: {job.title}{counts}. {job.reason or ''}".strip()
