"""OAuth 1.0a as Magento checks it: HMAC-SHA256 only, over the method, the URL and its query."""

import time
from dataclasses import dataclass
from datetime import timedelta
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from oauthlib.oauth1.rfc5849 import signature
from sqlalchemy import Row, delete, insert
from sqlalchemy.exc import IntegrityError

from skuway.product.message import Message
from skuway.runtime.access.credentials import digest
from skuway.runtime.access.rights import Identity
from skuway.runtime.access.tables import nonces
from skuway.runtime.access.tokens import accept, row_in_force
from skuway.runtime.storage.installation import Installation
from skuway.runtime.tables import now

CLOCK_SKEW_SECONDS = 600
REQUIRED = ["consumer_key", "token", "nonce", "timestamp", "signature_method", "signature"]


class BadSignature(Exception):
    """Says what is wrong with a signed request."""


@dataclass(frozen=True)
class SignedRequest:
    """In the shape that oauthlib verifies."""

    http_method: str
    uri: str
    params: list[tuple[str, str]]
    signature: str


def identify_signed(installation: Installation, method: str, url: str, header: str) -> Identity:
    """The OAuth parameters are in the Authorization header or, if that is empty, the query."""
    parameters = _parameters(url, header)
    sent = dict(parameters)
    _check_protocol(sent)

    row = row_in_force(installation, sent["oauth_token"])
    if row is None or row.consumer_key != sent["oauth_consumer_key"]:
        raise BadSignature(Message("The consumer key or the access token is unknown or revoked."))

    signed = [(name, value) for name, value in parameters if name != "oauth_signature"]
    request = SignedRequest(method, url, signed, sent["oauth_signature"])
    if not signature.verify_hmac_sha256(request, row.consumer_secret, row.token_secret):
        raise BadSignature(Message("The signature is invalid. Verify and try again."))

    _use_nonce(installation, row, sent["oauth_nonce"])
    return accept(installation, row)


def _parameters(url: str, header: str) -> list[tuple[str, str]]:
    try:
        in_header = signature.collect_parameters(
            headers={"Authorization": header} if header else None, exclude_oauth_signature=False
        )
        signature.base_string_uri(url)
    except (ValueError, IndexError):
        raise BadSignature(Message("The Authorization or Host header is malformed.")) from None
    return [*in_header, *parse_qsl(urlsplit(url).query, keep_blank_values=True)]


def _check_protocol(sent: dict[str, str]) -> None:
    for name in REQUIRED:
        if not sent.get(f"oauth_{name}"):
            raise BadSignature(
                Message('"oauth_%(name)s" is required. Enter and try again.', name=name)
            )

    if sent["oauth_signature_method"] != "HMAC-SHA256":
        raise BadSignature(Message("The signature method is not supported. Sign with HMAC-SHA256."))

    stamp = sent["oauth_timestamp"]
    if not stamp.isdecimal() or abs(float(stamp) - time.time()) > CLOCK_SKEW_SECONDS:
        raise BadSignature(Message("Incorrect timestamp value in the oauth_timestamp parameter."))


def _use_nonce(installation: Installation, token: Row[Any], nonce: str) -> None:
    """A nonce is kept until any request that carried it is too old to pass."""
    expires_at = now() + timedelta(seconds=2 * CLOCK_SKEW_SECONDS)
    used = insert(nonces).values(
        token_id=token.id, digest=digest(nonce), tenant=token.tenant, expires_at=expires_at
    )
    try:
        with installation.database.write() as connection:
            connection.execute(delete(nonces).where(nonces.c.expires_at < now()))
            connection.execute(used)
    except IntegrityError:
        raise BadSignature(Message("The nonce is already being used.")) from None
