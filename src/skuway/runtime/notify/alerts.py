"""Telling people that a job has failed or is held."""

from skuway.runtime.jobs.attempts import on_failed_or_held
from skuway.runtime.jobs.records import get_job
from skuway.runtime.notify.messages import Channel, Notification, deliver, event_json, send_later
from skuway.runtime.storage.installation import Tenant


def alert(tenant: Tenant, job_id: int) -> None:
    """Queue the messages in the transaction that changed the job's state."""
    settings, job = tenant.settings.notify, get_job(tenant, job_id)
    if job.kind == deliver.name:
        return

    link = settings.app_url and f"{settings.app_url.rstrip('/')}/jobs/{job.id}"
    subject = f"Job {job.id} {job.state}: {job.title}"
    if settings.webhook_url:
        body = event_json(tenant, f"job_{job.state}", job=job, url=link)
        send_later(tenant, Notification(Channel.WEBHOOK, subject, body))
    if settings.email_to:
        details = link or f"skuway job show {job.id} --tenant {tenant.name}"
        send_later(tenant, Notification(Channel.EMAIL, subject, f"{job.reason}\n\n{details}\n"))


on_failed_or_held.append(alert)
