"""A message on one of the three channels, and the job that delivers it."""

import uuid
from collections.abc import Collection
from enum import StrEnum

from msgspec import Struct, field

from skuway.product.encoding import to_json
from skuway.product.message import Message
from skuway.product.problem import Problem, Refused
from skuway.runtime.jobs.job import Job, Wait
from skuway.runtime.jobs.kinds import job_kind
from skuway.runtime.notify.channels import Rejection, post_signed, send_email, server_of
from skuway.runtime.settings.notify import NotifySettings
from skuway.runtime.storage.installation import Tenant


class Channel(StrEnum):
    LOGIDAV = "logidav"
    WEBHOOK = "webhook"
    EMAIL = "email"


class Notification(Struct):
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


def send(
    settings: NotifySettings, message: Notification, reached: Collection[str] = ()
) -> list[Rejection]:
    """Send it to all who have not been reached, and return those who still do not have it."""
    url, secret = {
        Channel.LOGIDAV: (settings.logidav_url, settings.logidav_secret),
        Channel.WEBHOOK: (settings.webhook_url, settings.webhook_secret),
    }.get(message.channel, (None, None))

    if url and secret:
        post_signed(url, secret, message.body.encode(), message.delivery)
        return []
    if message.channel is Channel.EMAIL and settings.smtp and settings.email_to:
        left = [address for address in settings.email_to if address not in reached]
        if not left:
            return []
        return send_email(settings, left, message.subject, message.body, message.delivery)
    cause = Message(
        "The %(channel)s channel is no longer in the [notify] settings.", channel=message.channel
    )
    raise Refused(Problem("channel_off", cause))


@job_kind("notification", Notification, lane="notify")
def deliver(job: Job, message: Notification) -> None:
    """The checkpoint lists the addresses that have the message, so that none gets it twice."""
    settings, reached = job.tenant.settings.notify, job.checkpoint(set[str]) or set()
    rejections = send(settings, message, reached)
    if not rejections:
        return

    if newly := set(settings.email_to) - reached - {one.address for one in rejections}:
        job.despite_stop().save_checkpoint(sorted(reached | newly))
    reason = " ".join(map(str, rejections))
    if all(one.is_final for one in rejections):
        raise Refused(Problem("recipient_refused", reason, Message("Correct notify.email_to.")))
    # One full mailbox must not keep later messages from the others.
    raise Wait(reason, aside=True)


def send_later(tenant: Tenant, message: Notification) -> None:
    """Each channel has its own lane, so one that is down holds up no other."""
    deliver.enqueue(tenant, message, title=message.subject, lane=f"notify-{message.channel}")


def try_channels(tenant: Tenant) -> list[ChannelTest]:
    """Send a test message on every channel now, once."""
    results = []
    for channel, destination in destinations(tenant.settings.notify).items():
        text = Message(
            "Skuway will write here about failed and held jobs of the tenant %(name)s.",
            name=tenant.name,
        )
        body = text if channel is Channel.EMAIL else event_json(tenant, "test")
        try:
            message = Notification(channel, Message("Skuway: test message"), body)
            rejections = send(tenant.settings.notify, message)
            results.append(
                ChannelTest(channel, destination, " ".join(map(str, rejections)) or None)
            )
        except ConnectionError as error:
            results.append(ChannelTest(channel, destination, str(error)))
    return results
