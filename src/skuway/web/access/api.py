"""The caller's own session and password, and the tenant's users and tokens."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response
from pydantic import BaseModel, Field

from skuway.runtime.access import sessions, tokens, users
from skuway.runtime.access.rights import DEFAULT_SCOPES, Role, Scope
from skuway.web.access.cookies import forget_session, keep_session
from skuway.web.authentication import SESSION_COOKIE
from skuway.web.caller import Admin, Viewer
from skuway.web.errors import ApiError
from skuway.web.parameters import Body
from skuway.web.translation import N_

router = APIRouter(tags=["Access"])


Text = Annotated[str, Field(max_length=1000)]


class Me(BaseModel):
    name: str
    tenant: str
    role: Role | None = Field(description="A token has none.")
    scopes: list[Scope]


class PasswordChange(Body):
    current_password: Text
    new_password: Text


class NewUser(Body):
    name: Text
    password: Text
    role: Role


class UserChange(Body):
    role: Role | None = None
    password: Text | None = Field(None, description="Also ends the user's sessions.")
    unlock: bool = False


class NewToken(Body):
    name: Text
    scopes: list[Scope] = sorted(DEFAULT_SCOPES)
    oauth: bool = Field(False, description="OAuth 1.0a keys in place of a bearer token.")


class BearerToken(BaseModel):
    token: str


def named_user(caller: Admin, name: str) -> users.User:
    return users.find_user(caller.tenant, name)


NamedUser = Annotated[users.User, Depends(named_user)]


@router.get("/me")
def who_am_i(caller: Viewer) -> Me:
    role, scopes = caller.identity.role, sorted(caller.scopes)
    return Me(name=caller.name, tenant=caller.tenant.name, role=role, scopes=scopes)


@router.put("/me/password", status_code=204)
def change_my_password(
    caller: Viewer, change: PasswordChange, request: Request, response: Response
) -> None:
    """Ends the user's other sessions."""
    installation = caller.tenant.installation
    is_user = caller.identity.role is not None
    if not is_user or not sessions.verify(installation, caller.name, change.current_password):
        raise ApiError(403, "wrong_password", N_("That is not your current password."))

    users.set_password(
        caller.tenant, users.find_user(caller.tenant, caller.name), change.new_password
    )
    keep_session(request, response, caller.name, change.new_password)


@router.delete("/session", status_code=204)
def sign_out(caller: Viewer, request: Request, response: Response) -> None:
    """Ends the browser's session."""
    sessions.sign_out(caller.tenant.installation, request.cookies.get(SESSION_COOKIE, ""))
    forget_session(response)


@router.get("/users")
def list_users(caller: Admin) -> list[users.User]:
    return users.list_users(caller.tenant)


@router.post("/users", status_code=201)
def add_user(caller: Admin, user: NewUser) -> users.User:
    return users.add_user(caller.tenant, user.name, user.password, user.role)


@router.patch("/users/{name}")
def change_user(caller: Admin, user: NamedUser, change: UserChange) -> users.User:
    with caller.tenant.database.write():
        if change.role is not None:
            users.set_role(caller.tenant, user, change.role)
        if change.password is not None:
            users.set_password(caller.tenant, user, change.password)
        if change.unlock:
            users.unlock(caller.tenant, user)
        return users.find_user(caller.tenant, user.name)


@router.delete("/users/{name}", status_code=204)
def remove_user(caller: Admin, user: NamedUser) -> None:
    users.remove_user(caller.tenant, user)


@router.get("/tokens")
def list_tokens(caller: Admin) -> list[tokens.Token]:
    return tokens.list_tokens(caller.tenant)


@router.post("/tokens", status_code=201)
def create_token(caller: Admin, token: NewToken) -> BearerToken | tokens.OAuthKeys:
    """The reply is the only time that the secret is shown."""
    if token.oauth:
        return tokens.create_oauth_keys(caller.tenant, token.name, token.scopes)
    return BearerToken(token=tokens.create_token(caller.tenant, token.name, token.scopes))


@router.delete("/tokens/{token_id}", status_code=204)
def revoke_token(caller: Admin, token_id: int) -> None:
    tokens.revoke_token(caller.tenant, token_id)
