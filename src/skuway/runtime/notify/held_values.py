"""Telling people that a guard holds prices of a file."""

from skuway.product.message import Message
from skuway.runtime.jobs.records import get_job
from skuway.runtime.notify.messages import Channel, Notification, event_json, send_later
from skuway.runtime.storage.installation import Tenant


def notify_of_held_values(tenant: Tenant, job_id: int) -> None:
    """Call this once a job has taken in its last row. It sends nothing if none is held."""
    settings, job = tenant.settings.notify, get_job(tenant, job_id)
    if not (count := job.counts.get("held")):
        return

    link = settings.app_url and f"{settings.app_url.rstrip('/')}/held-values"
    subject = Message("Prices held: %(count)s. %(title)s", count=count, title=job.title)
    if settings.webhook_url:
        body = event_json(tenant, "values_held", job=job, count=count, url=link)
        send_later(tenant, Notification(Channel.WEBHOOK, subject, body))
    if settings.email_to:
        text = Message(
            "They look like mistakes, so the shop keeps the old prices. Approve or reject them"
            " under Held values in the web app."
        )
        send_later(tenant, Notification(Channel.EMAIL, subject, f"{text}\n\n{link or ''}\n"))
