"""A shop that is read and written through Magento's REST API."""

from contextlib import closing
from urllib.parse import urlsplit

from skuway.magento.destination import open_destination
from skuway.magento.rest.api import Api, NotAuthorized
from skuway.magento.rest.rights import NEEDED, SELDOM_NEEDED, Right, refusals
from skuway.maintenance.doctor.api import BEARER_SETTING, CHECK_KEYS, USE_OAUTH
from skuway.maintenance.doctor.check import failure, remedied_by, warning
from skuway.maintenance.doctor.shop import shared_with
from skuway.product.message import Message
from skuway.product.problem import Refused
from skuway.runtime.storage.installation import Tenant

_CHECK_URL = Message("Check that shop.url is the shop's own address, without /rest.")


def check_rest(tenant: Tenant, rights: bool) -> str:
    access = tenant.settings.shop.api
    assert access
    for other in tenant.installation.tenants.values():
        if other is not tenant and _place(other.settings.shop.url) == _place(access.url):
            raise shared_with(other)

    with (
        remedied_by(_CHECK_URL),
        closing(Api(access)) as api,
        open_destination(tenant.shop) as shop,
    ):
        try:
            shop.store_codes()
        except NotAuthorized:
            rights = True
        if not rights:
            return shop.name

        missing = refusals(api, NEEDED)
        if len(missing) == len(NEEDED):
            raise _keys_refused(tenant, missing[NEEDED[0]])
        if missing:
            raise failure(*_lacking(list(missing)))
        shop.read_structure()
        if missing := refusals(api, SELDOM_NEEDED):
            raise warning(*_lacking(list(missing)))
        return shop.name


def _place(url: str | None) -> tuple[str, str]:
    parts = urlsplit((url or "").lower())
    return parts.netloc.rpartition("@")[2].removeprefix("www."), parts.path.rstrip("/")


def _keys_refused(tenant: Tenant, error: NotAuthorized) -> Refused:
    if tenant.settings.shop.consumer_key:
        return failure(str(error), CHECK_KEYS)
    cause = Message(
        "Magento refuses the token. It takes none as a bearer token while %(setting)s is off,"
        " as it is by default.",
        setting=BEARER_SETTING,
    )
    return failure(cause, USE_OAUTH)


def _lacking(rights: list[Right]) -> tuple[str, str]:
    return (
        Message(
            "The integration lacks these rights: %(rights)s.",
            rights=", ".join(one.resource for one in rights),
        ),
        Message(
            "Under System > Integrations > API, allow: %(places)s.",
            places="; ".join(one.place for one in rights),
        ),
    )
