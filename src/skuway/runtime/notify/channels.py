"""Sending one message by webhook or e-mail. Any failure is a ConnectionError."""

import hmac
import time
from email.message import EmailMessage
from email.utils import formatdate, make_msgid
from urllib.parse import unquote, urlsplit

from pydantic import SecretStr

from skuway.runtime.settings.notify import NotifySettings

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
                raise ConnectionError(f"The webhook at {server_of(url)} answered {status}.")
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise ConnectionError(f"The webhook at {server_of(url)} did not answer: {error}") from None


def send_email(settings: NotifySettings, server: str, subject: str, text: str) -> None:
    import smtplib
    import ssl

    message = EmailMessage()
    message["From"] = settings.email_from
    message["To"] = ", ".join(settings.email_to)
    message["Subject"] = " ".join(subject.split())
    message["Date"] = formatdate()
    message["Message-ID"] = make_msgid(domain=settings.email_from.partition("@")[2])
    message.set_content(text)

    address, tls = urlsplit(server), ssl.create_default_context()
    host, port = address.hostname or "", address.port or 0
    try:
        with (
            smtplib.SMTP_SSL(host, port, timeout=TIMEOUT_SECONDS, context=tls)
            if address.scheme == "smtps"
            else smtplib.SMTP(host, port, timeout=TIMEOUT_SECONDS)
        ) as session:
            if address.username:
                if address.scheme == "smtp":
                    session.starttls(context=tls)
                session.login(unquote(address.username), unquote(address.password or ""))
            session.send_message(message)
    except OSError as error:
        cause = f"The mail server at {server_of(server)} did not take the message: {error}"
        raise ConnectionError(cause) from None
