"""What every request passes before its body is read: who it is from, how often, how large.

A route is closed unless its path is listed here, whatever the route itself asks for.
"""

import re

from fastapi import Request
from starlette.concurrency import run_in_threadpool
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from skuway.product import limits
from skuway.runtime.failures import is_transient
from skuway.runtime.installation import Installation
from skuway.web.authentication import authenticate
from skuway.web.errors import ApiError, is_rest, reply_to
from skuway.web.rates import Rate

OPEN_PATHS = re.compile(r"/(healthz|readyz|docs|openapi\.json|translations\.js|static/.*)")
LOGIN_PATHS = re.compile(r"/login|/rest(/\w+)?/V1/integration/admin/token")


class Gate:
    def __init__(self, app: ASGIApp, installation: Installation) -> None:
        self.app = app
        self.installation = installation
        self.requests = Rate(installation.settings.web.requests_per_minute)
        self.logins = Rate(limits.LOGINS_PER_MINUTE)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self.app(scope, receive, send)
            return

        request = Request(scope)
        try:
            most_bytes = await self.admit(request)
            if int(request.headers.get("content-length", 0)) > most_bytes:
                raise too_large(most_bytes)
        except Exception as refusal:
            if not (isinstance(refusal, ApiError) or is_transient(refusal)):
                raise
            await reply_to(request, refusal)(scope, receive, send)
        else:
            await self.app(scope, limited(receive, most_bytes), send)

    async def admit(self, request: Request) -> int:
        """The size of body that this request may send."""
        path = request.scope["path"]
        if OPEN_PATHS.fullmatch(path):
            return limits.FORM_BYTES
        if LOGIN_PATHS.fullmatch(path):
            if request.method == "POST":
                self.logins.count(request.client and request.client.host)
            return limits.FORM_BYTES

        caller = await run_in_threadpool(authenticate, self.installation, request)
        request.state.caller = caller
        self.requests.count(caller.identity)

        if is_rest(request):
            return limits.REQUEST_BYTES
        # An uploaded file is spooled to disk, and any other body is held in memory.
        is_upload = request.headers.get("content-type", "").startswith("multipart/form-data")
        return limits.FILE_BYTES if is_upload and caller.can_write else limits.API_BODY_BYTES


def limited(receive: Receive, most_bytes: int) -> Receive:
    """For a body sent in chunks, which states no length."""
    received = 0

    async def receive_counting() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        if received > most_bytes:
            raise too_large(most_bytes)
        return message

    return receive_counting


def too_large(most_bytes: int) -> ApiError:
    message = f"The request is larger than the limit of {most_bytes:,} bytes. Send it in parts."
    return ApiError(413, "too_large", message)
