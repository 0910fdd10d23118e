"""The shop's database and Magento's own API."""

from skuway.checks.check import remedied_by
from skuway.magento.metadata import read_structure
from skuway.magento.rest_client import MagentoUnavailable, RestClient
from skuway.magento.schema import TABLES
from skuway.magento.shop import Shop, open_shop
from skuway.product.problem import Problem, Refused
from skuway.runtime.installation import Tenant
from skuway.runtime.secrets import without_passwords

_WRITTEN = ("catalog", "downloadable_", "url_rewrite", "inventory_source_item", "eav_attribute")
_NO_BULK = "00000000-0000-0000-0000-000000000000"
_GRANT = "Grant this user SELECT, INSERT, UPDATE and DELETE on Magento's database."


def check_shop(tenant: Tenant, rights: bool) -> str:
    unreachable = "Check shop.database against Magento's app/etc/env.php."
    with remedied_by(unreachable), open_shop(tenant.shop) as shop:
        if shop.is_sandbox:
            return "The sandbox. Set shop.database to reach a real shop."
        if rights:
            with remedied_by(_GRANT):
                read_structure(shop)
                _try_writing(shop)
        return shop.name


def check_api(tenant: Tenant, rights: bool) -> str:
    shop = tenant.settings.shop
    assert shop.url
    assert shop.token

    if tenant.is_sandbox:
        cause = "Small bulk requests would go to Magento, and all else to the sandbox."
        raise Refused(Problem("check_failed", cause, "Set shop.database too."))

    remedy = "Check shop.url, and that shop.token may use Catalog and Bulk Actions."
    with remedied_by(remedy), RestClient(shop.url, shop.token.get_secret_value()) as client:
        try:
            client.operations(_NO_BULK)
        except MagentoUnavailable as error:
            # Only Magento, once it has taken the token, names the request that it lacks.
            if _NO_BULK not in str(error).partition("answered 404")[2]:
                raise
    return without_passwords(shop.url)


def _try_writing(shop: Shop) -> None:
    """The server checks the right to each statement, though none touches a row."""
    written = [name for name in TABLES if name.startswith(_WRITTEN) or name == "indexer_state"]
    with shop.connect() as connection:
        for name in sorted(shop.tables.intersection(written)):
            column = next(iter(TABLES[name].columns))
            connection.execute(f"UPDATE {{{name}}} SET {column} = {column} WHERE 0")
            if name != "indexer_state":
                connection.execute(f"INSERT INTO {{{name}}} SELECT * FROM {{{name}}} WHERE 0")
                connection.execute(f"DELETE FROM {{{name}}} WHERE 0")
