"""A browser's session: a secret that scripts cannot read, and a CSRF token that ours can."""

from datetime import timedelta

from fastapi import Request, Response

from skuway.runtime.access.sessions import Carrier, csrf_token, sign_in
from skuway.runtime.storage.installation import Installation
from skuway.web.authentication import CSRF_COOKIE, SESSION_COOKIE


def keep_session(request: Request, response: Response, name: str, password: str) -> bool:
    """Signs in, and tells whether that worked."""
    installation: Installation = request.app.state.installation
    lifetime = timedelta(hours=installation.settings.web.session_hours)
    secret = sign_in(installation, name, password, Carrier.COOKIE, lifetime)
    if secret is None:
        return False

    seconds, secure = int(lifetime.total_seconds()), request.url.scheme == "https"
    response.set_cookie(SESSION_COOKIE, secret, seconds, secure=secure, httponly=True)
    response.set_cookie(CSRF_COOKIE, csrf_token(secret), seconds, secure=secure)
    return True


def forget_session(response: Response) -> None:
    response.delete_cookie(SESSION_COOKIE)
    response.delete_cookie(CSRF_COOKIE)
