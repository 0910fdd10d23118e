"""A message on one of the three channels, and the job that delivers it."""

import uuid
from enum import StrEnum

from msgspec import Struct, field

from skuway.product.encoding import to_json
from skuway.product.problem import Problem, Refused
from skuway.runtime.installation import Tenant
from skuway.runtime.jobs.job import Job
from skuway.runtime.jobs.kinds import job_kind
from skuway.runtime.notify.channels import post_signed, send_email, server_of
from skuway.runtime.settings.notify import NotifySettings


class Channel(StrEnum):
    LOGIDAV = "logidav"
    WEBHOOK = "webhook"
    EMAIL = "email"


class Message(Struct):
    channel: Channel
    subject: str
    body: str
    """JSON for a webhook, text for an e-mail."""
    delivery: str = field(default_factory=lambda: str(uuid.uuid4()))
    """The same on every try, so that a receiver can drop a repeat."""


class ChannelTest(Struct):
    channel: Channel
    destination: str
    error: str | None


def destinations(settings: NotifySettings) -> dict[Channel, str]:
    """Return the channels that are set up, and where each leads."""
    named = {
        Channel.LOGIDAV: server_of(settings.logidav_url or ""),
        Channel.WEBHOOK: server_of(settings.webhook_url or ""),
        Channel.EMAIL: ", ".join(settings.email_to),
    }
    return {channel: destination for channel, destination in named.items() if destination}


def event_json(tenant: Tenant, event: str, **details: object) -> str:
    return to_json({"event": event, "tenant": tenant.name, **details}).decode()


def send(settings: NotifySettings, message: Message) -> None:
    url, secret = {
        Channel.LOGIDAV: (settings.logidav_url, settings.logidav_secret),
        Channel.WEBHOOK: (settings.webhook_url, settings.webhook_secret),
    }.get(message.channel, (None, None))

    if url and secret:
        post_signed(url, secret, message.body.encode(), message.delivery)
    elif message.channel is Channel.EMAIL and settings.smtp and settings.email_to:
        send_email(settings, settings.smtp, message.subject, message.body)
    else:
        cause = f"The {message.channel} channel is no longer in the [notify] settings."
        raise Refused(Problem("channel_off", cause))


@job_kind("notification", Message, lane="notify")
def deliver(job: Job, message: Message) -> None:
    job.check_owner()
    send(job.tenant.settings.notify, message)


def send_later(tenant: Tenant, message: Message) -> None:
    """Each channel has its own lane, so one that is down holds up no other."""
    deliver.enqueue(tenant, message, title=message.subject, lane=f"notify-{message.channel}")


def try_channels(tenant: Tenant) -> list[ChannelTest]:
    """Send a test message on every channel now, once."""
    results = []
    for channel, destination in destinations(tenant.settings.notify).items():
        text = f"Skuway will write here about failed and held jobs of the tenant {tenant.name}."
        body = text if channel is Channel.EMAIL else event_json(tenant, "test")
        try:
            send(tenant.settings.notify, Message(channel, "Skuway: test message", body))
            results.append(ChannelTest(channel, destination, None))
        except ConnectionError as error:
            results.append(ChannelTest(channel, destination, str(error)))
    return results
