"""From a request's token, signature or cookie to its caller."""

import hmac

from fastapi import Request

from skuway.runtime.access.oauth import BadSignature, identify_signed
from skuway.runtime.access.rights import Identity
from skuway.runtime.access.sessions import Carrier, csrf_token, identify_session
from skuway.runtime.access.tokens import identify_token
from skuway.runtime.storage.installation import Installation
from skuway.web.caller import Caller, magento_unauthorized
from skuway.web.errors import ApiError, is_rest
from skuway.web.translation import N_

SESSION_COOKIE = "skuway_session"
CSRF_COOKIE = "skuway_csrf"
SAFE_METHODS = {"GET", "HEAD"}


def authenticate(installation: Installation, request: Request) -> Caller:
    identity = identify(installation, request)
    # A tenant that has left the settings keeps its rows, and nobody reaches them.
    if identity is None or identity.tenant not in installation.tenants:
        raise magento_unauthorized() if is_rest(request) else unauthorized(request)
    return Caller(installation.tenants[identity.tenant], identity)


def identify(installation: Installation, request: Request) -> Identity | None:
    header = request.headers.get("authorization", "")
    scheme, _, secret = header.partition(" ")

    match scheme.lower():
        case "bearer":
            return identify_token(installation, secret) or identify_session(
                installation, secret, Carrier.BEARER
            )
        case "oauth":
            return by_signature(installation, request, header)
        case _ if "oauth_signature" in request.query_params:
            return by_signature(installation, request, "")
        case _:
            return None if is_rest(request) else by_cookie(installation, request)


def by_signature(installation: Installation, request: Request, header: str) -> Identity:
    # The signature covers the path as it was sent, with its escapes.
    path, query = request.scope["raw_path"], request.scope["query_string"]
    target = (path + b"?" + query).decode("latin-1")
    url = f"{request.url.scheme}://{request.url.netloc}{target}"
    try:
        return identify_signed(installation, request.method, url, header)
    except BadSignature as fault:
        raise ApiError(401, "bad_signature", str(fault)) from None


def by_cookie(installation: Installation, request: Request) -> Identity | None:
    secret = request.cookies.get(SESSION_COOKIE)
    if not secret:
        return None

    identity = identify_session(installation, secret, Carrier.COOKIE)
    if identity and request.method not in SAFE_METHODS:
        sent = request.headers.get("x-csrf-token", "")
        if not hmac.compare_digest(sent.encode(), csrf_token(secret).encode()):
            raise from_another_site()
    return identity


def from_another_site() -> ApiError:
    message = N_("This request did not come from one of Skuway's pages. Sign in, then try again.")
    return ApiError(403, "csrf", message)


def unauthorized(request: Request) -> ApiError:
    if "x-csrf-token" in request.headers:
        message = N_("Your session has ended. Sign in again in another tab, then try again here.")
    else:
        message = N_("Send a valid bearer token. `skuway token create NAME` makes one.")
    return ApiError(401, "unauthorized", message, headers={"WWW-Authenticate": "Bearer"})
