"""What every request passes before its body is read: who it is from, how often, how large.

A route is closed unless its path is listed here, whatever the route itself asks for.
"""

import re

from fastapi import Request, params
from starlette.concurrency import run_in_threadpool
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.types import Message as AsgiMessage

from skuway.product import limits
from skuway.product.message import Message
from skuway.runtime.jobs.failures import is_transient
from skuway.runtime.storage.installation import Installation
from skuway.web.authentication import authenticate
from skuway.web.caller import Caller
from skuway.web.errors import ApiError, is_rest, reply_to
from skuway.web.lingering import Lingering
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
        lingering = Lingering(stated_bytes(request), receive, send)
        receive, send = lingering.receive, lingering.send
        try:
            await self.admit(request)
        except Exception as refusal:
            if not (isinstance(refusal, ApiError) or is_transient(refusal)):
                raise
            await reply_to(request, refusal)(scope, receive, send)
        else:
            await self.app(scope, limited(request, receive), send)

    async def admit(self, request: Request) -> None:
        path = request.scope["path"]
        if LOGIN_PATHS.fullmatch(path):
            if request.method == "POST":
                self.logins.count(request.client and request.client.host)
        elif not OPEN_PATHS.fullmatch(path):
            caller = await run_in_threadpool(authenticate, self.installation, request)
            request.state.caller = caller
            self.requests.count(caller.identity)


def stated_bytes(request: Request) -> int:
    return int(request.headers.get("content-length", 0))


def limited(request: Request, receive: Receive) -> Receive:
    """Refuses on the stated length before reading a byte, else once too many have come."""
    stated = stated_bytes(request)
    received = 0

    async def receive_within_limit() -> AsgiMessage:
        nonlocal received
        most_bytes = body_limit(request)
        if stated <= most_bytes:
            message = await receive()
            received += len(message.get("body", b""))
            if received <= most_bytes:
                return message

        cause = Message(
            "The request is larger than the limit of %(bytes)s bytes. Send it in parts.",
            bytes=f"{most_bytes:,}",
        )
        raise ApiError(413, "too_large", cause)

    return receive_within_limit


def body_limit(request: Request) -> int:
    """By the route, which is known once it reads. Only a form's files are spooled to disk."""
    caller: Caller | None = getattr(request.state, "caller", None)
    if caller is None:
        return limits.FORM_BYTES
    if is_rest(request):
        return limits.REQUEST_BYTES

    body = getattr(request.scope.get("route"), "body_field", None)
    takes_files = body is not None and isinstance(body.field_info, params.File)
    return limits.FILE_BYTES if takes_files and caller.can_write else limits.API_BODY_BYTES
