"""Magento's bulk API, beside a shop's database."""

from skuway.magento.rest.bulk_client import MagentoUnavailable, NotAuthorized, RestClient
from skuway.magento.structure.reading.config import read_config
from skuway.maintenance.doctor.check import failure, remedied_by
from skuway.maintenance.doctor.shop import checked_shop
from skuway.product.message import Message
from skuway.product.problem import Refused
from skuway.product.secrets import without_passwords
from skuway.runtime.storage.installation import Tenant

_NO_BULK = "00000000-0000-0000-0000-000000000000"
BEARER_SETTING = "oauth/consumer/enable_integration_as_bearer"
CHECK_KEYS = Message(
    "Check the four keys, this machine's clock, that shop.url is the address which"
    " Magento itself sees, and that the integration may use Catalog and Bulk Actions."
)
USE_OAUTH = Message(
    "Set shop.consumer_key, shop.consumer_secret and shop.token_secret, so that Skuway"
    " signs its requests with OAuth 1.0a."
)


def check_api(tenant: Tenant, rights: bool) -> str:
    shop = tenant.settings.shop
    assert shop.url

    remedy = Message("Check shop.url, and that shop.token may use Catalog and Bulk Actions.")
    with remedied_by(remedy), RestClient(shop.url, **shop.api_keys) as client:
        try:
            client.operations(_NO_BULK)
        except NotAuthorized as error:
            raise _why_refused(tenant, error) from None
        except MagentoUnavailable as error:
            # Only Magento, once it has taken the token, names the request that it lacks.
            if _NO_BULK not in str(error).partition("answered 404")[2]:
                raise
    return without_passwords(shop.url)


def _why_refused(tenant: Tenant, error: NotAuthorized) -> Refused:
    """Magento gives a refused bearer token the same answer as a missing right."""
    if tenant.settings.shop.consumer_key:
        return failure(str(error), CHECK_KEYS)

    with checked_shop(tenant) as shop:
        takes_bearers = read_config(shop).get(BEARER_SETTING, "0") == "1"
    if takes_bearers:
        return failure(
            str(error), Message("Check that shop.token may use Catalog and Bulk Actions.")
        )
    return failure(
        Message(
            "Magento refuses an integration's token as a bearer token: %(bearer_setting)s is off.",
            bearer_setting=BEARER_SETTING,
        ),
        USE_OAUTH,
    )
