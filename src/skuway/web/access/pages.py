"""The sign-in page, one's own account, and the users and tokens."""

import re
from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response
from fastapi.responses import RedirectResponse

from skuway.product import limits
from skuway.runtime.access.lockouts import lockout_after_failure
from skuway.runtime.access.tokens import list_tokens
from skuway.runtime.access.users import has_users, list_users
from skuway.web.access.cookies import keep_session
from skuway.web.authentication import from_another_site
from skuway.web.caller import Admin, TheInstallation, Viewer
from skuway.web.rendering import render

router = APIRouter()

# Browsers read "//host", and the same with a backslash or a tab, as another site.
OWN_PATH = re.compile(r"/(?![/\\])[^\x00-\x1f]*")


@router.get("/login")
def login_page(request: Request, installation: TheInstallation) -> Response:
    return render(request, "access/login.html", has_users=has_users(installation))


@router.post("/login")
def log_in(
    request: Request,
    installation: TheInstallation,
    username: Annotated[str, Form()] = "",
    password: Annotated[str, Form()] = "",
    wanted: Annotated[str, Query(alias="next")] = "/",
) -> Response:
    if not is_from_our_page(request):
        raise from_another_site()

    onward = RedirectResponse(wanted if OWN_PATH.fullmatch(wanted) else "/", 303)
    if keep_session(request, onward, username, password):
        return onward

    return render(
        request,
        "access/login.html",
        status_code=401,
        has_users=has_users(installation),
        refused_name=username,
        locked_until=lockout_after_failure(installation, username),
        limits=limits,
    )


def is_from_our_page(request: Request) -> bool:
    """There is no session yet to give a CSRF token, but browsers say where a form came from."""
    if site := request.headers.get("sec-fetch-site"):
        return site in ("same-origin", "none")
    origin = request.headers.get("origin")
    return origin is None or origin.partition("://")[2] == request.url.netloc


@router.get("/account")
def account_page(request: Request, caller: Viewer) -> Response:
    return render(request, "access/account.html", shortest_password=limits.SHORTEST_PASSWORD)


@router.get("/access")
def access_page(request: Request, caller: Admin) -> Response:
    return render(
        request,
        "access/access.html",
        users=list_users(caller.tenant),
        tokens=list_tokens(caller.tenant),
        shortest_password=limits.SHORTEST_PASSWORD,
    )
