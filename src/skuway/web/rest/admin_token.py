"""Magento's way of trading a name and a password for a bearer token."""

from fastapi import APIRouter
from msgspec import Struct

from skuway.runtime.access.sessions import create_admin_token
from skuway.web.caller import TheInstallation
from skuway.web.errors import ApiError
from skuway.web.rest.bodies import Body, documented_body, read_object

router = APIRouter(tags=["Magento: access"])


class AdminLogin(Struct):
    username: str
    password: str


@router.post("/V1/integration/admin/token", openapi_extra=documented_body(AdminLogin))
def admin_token(installation: TheInstallation, body: Body) -> str:
    """A token for a Skuway user, good for four hours. Six wrong passwords lock the user out."""
    login = read_object(body, AdminLogin)
    token = create_admin_token(installation, login.username, login.password)
    if token is None:
        message = (
            "The account sign-in was incorrect or your account is disabled temporarily. "
            "Please wait and try again later."
        )
        raise ApiError(401, "wrong_login", message)
    return token
