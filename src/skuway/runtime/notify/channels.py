"""Sending one message by webhook or e-mail. Any failure is a ConnectionError."""

import hmac
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from email.message import EmailMessage
from email.utils import formatdate
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote, urlsplit

from pydantic import SecretStr

from skuway.product.message import Message
from skuway.runtime.settings.notify import NotifySettings

if TYPE_CHECKING:
    import smtplib

TIMEOUT_SECONDS = 20


def server_of(url: str) -> str:
    """Name a server without the login or the path, either of which may be a secret."""
    return urlsplit(url).netloc.rpartition("@")[2]


def post_signed(url: str, secret: SecretStr, body: bytes, delivery: str) -> None:
    """The time is signed with the body, so that a receiver can refuse a replay."""
    import httpx

    timestamp = str(int(time.time()))
    signed = f"{timestamp}.".encode() + body
    signature = hmac.digest(secret.get_secret_value().encode(), signed, "sha256").hex()
    headers = {
        "Content-Type": "application/json",
        "Skuway-Delivery": delivery,
        "Skuway-Timestamp": timestamp,
        "Skuway-Signature": f"sha256={signature}",
    }
    try:
        with httpx.stream(
            "POST", url, content=body, headers=headers, timeout=TIMEOUT_SECONDS
        ) as response:
            if not response.is_success:
                status = f"{response.status_code} {response.reason_phrase}"
                raise ConnectionError(
                    Message(
                        "The webhook at %(url)s answered %(status)s.",
                        url=server_of(url),
                        status=status,
                    )
                )
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise ConnectionError(
            Message(
                "The webhook at %(url)s did not answer: %(error)s", url=server_of(url), error=error
            )
        ) from None


class Rejection(NamedTuple):
    """A mail server's answer for one recipient."""

    address: str
    code: int
    words: str

    @property
    def is_final(self) -> bool:
        return self.code >= 500

    def __str__(self) -> str:
        verb = (
            Message("refused the address") if self.is_final else Message("cannot yet take mail for")
        )
        return Message(
            "The mail server %(verb)s %(address)s (%(code)s %(words)s).",
            verb=verb,
            address=self.address,
            code=self.code,
            words=self.words,
        )


def send_email(
    settings: NotifySettings, recipients: Sequence[str], subject: str, text: str, delivery: str
) -> list[Rejection]:
    """Return the recipients that the server did not take. The others have the message."""
    import smtplib

    message = EmailMessage()
    message["From"] = settings.email_from
    message["To"] = ", ".join(settings.email_to)
    message["Subject"] = " ".join(subject.split())
    message["Date"] = formatdate()
    # The same on every try, so that a mailbox can drop a repeat.
    message["Message-ID"] = f"<{delivery}@{settings.email_from.partition('@')[2]}>"
    message.set_content(text)

    server = settings.smtp or ""
    try:
        with _session(server) as session:
            refused = session.send_message(message, to_addrs=list(recipients))
    except smtplib.SMTPRecipientsRefused as error:
        # Nothing was sent. A server that hangs up has not even heard the later addresses.
        refused = dict.fromkeys(recipients, (421, b"the server hung up")) | error.recipients
    except OSError as error:
        reason = str(error)
        if isinstance(error, smtplib.SMTPResponseException):
            reason = f"{error.smtp_code} {_words(error.smtp_error)}"
        cause = Message(
            "The mail server at %(server)s did not take the message: %(reason)s",
            server=server_of(server),
            reason=reason,
        )
        raise ConnectionError(cause) from None
    return [Rejection(address, code, _words(reply)) for address, (code, reply) in refused.items()]


@contextmanager
def _session(server: str) -> Iterator["smtplib.SMTP"]:
    import smtplib
    import ssl

    address, tls = urlsplit(server), ssl.create_default_context()
    host, port = address.hostname or "", address.port or 0
    session = (
        smtplib.SMTP_SSL(host, port, timeout=TIMEOUT_SECONDS, context=tls)
        if address.scheme == "smtps"
        else smtplib.SMTP(host, port, timeout=TIMEOUT_SECONDS)
    )
    with closing(session):
        if address.username:
            if address.scheme == "smtp":
                session.starttls(context=tls)
            session.login(unquote(address.username), unquote(address.password or ""))
        yield session
        # The message is taken, whatever the server says to QUIT.
        with suppress(OSError):
            session.quit()


def _words(reply: bytes | str) -> str:
    text = reply.decode(errors="replace") if isinstance(reply, bytes) else reply
    return " ".join(text.split()).rstrip(".")
