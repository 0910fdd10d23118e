"""Who is calling. A route names the right it needs by its parameter's type: `caller: Editor`."""

from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, Request
from fastapi.security import HTTPBearer

from skuway.runtime.access.rights import Identity, Scope
from skuway.runtime.storage.installation import Installation, Tenant
from skuway.web.errors import ApiError, is_rest
from skuway.web.translation import N_

# Tells OpenAPI of the token. The gate has checked it before any route runs.
BEARER = HTTPBearer(auto_error=False, description="From `skuway token create NAME`.")


@dataclass(frozen=True)
class Caller:
    tenant: Tenant
    identity: Identity

    @property
    def name(self) -> str:
        """The user's or the token's name, as history shows it."""
        return self.identity.name

    @property
    def scopes(self) -> frozenset[Scope]:
        return self.identity.scopes

    @property
    def can_write(self) -> bool:
        return Scope.WRITE in self.scopes


def magento_unauthorized() -> ApiError:
    """Magento gives this one answer to no token, a bad token and a missing right."""
    message = "The consumer isn't authorized to access %resources."
    parameters = {"resources": "Magento_Catalog::products"}
    return ApiError(401, "unauthorized", message, parameters=parameters)


def needing(scope: Scope, refusal: str) -> Callable[..., Coroutine[Any, Any, Caller]]:
    async def permitted_caller(request: Request, _token: Annotated[Any, Depends(BEARER)]) -> Caller:
        caller: Caller = request.state.caller
        if scope in caller.scopes:
            return caller
        raise magento_unauthorized() if is_rest(request) else ApiError(403, "forbidden", refusal)

    return permitted_caller


async def installation_of(request: Request) -> Installation:
    installation: Installation = request.app.state.installation
    return installation


may_read = needing(Scope.READ, N_("This needs a token with the read scope."))
may_write = needing(Scope.WRITE, N_("You may look, but not change. Ask an admin for the right."))
may_send_bulk = needing(Scope.BULK, N_("This needs a token with the bulk scope."))
may_administer = needing(Scope.ADMIN, N_("Only an admin may do this."))

Viewer = Annotated[Caller, Depends(may_read)]
Editor = Annotated[Caller, Depends(may_write)]
Integrator = Annotated[Caller, Depends(may_send_bulk)]
Admin = Annotated[Caller, Depends(may_administer)]

TheInstallation = Annotated[Installation, Depends(installation_of)]
"""For the open routes, which have no caller to take a tenant from."""
