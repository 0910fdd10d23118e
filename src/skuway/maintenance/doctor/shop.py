"""The shop's database."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from skuway.magento.database.shop import Shop, ShopUnavailable, open_shop
from skuway.magento.schema import TABLES
from skuway.magento.structure.reading import read_structure
from skuway.magento.structure.reading.config import ShopConfig
from skuway.maintenance.doctor.check import failure, remedied_by
from skuway.product.message import Message
from skuway.product.problem import ProblemError, Refused
from skuway.runtime.storage.installation import Tenant

_WRITTEN = ("catalog", "downloadable_", "url_rewrite", "inventory_source_item", "eav_attribute")
_GRANT = Message("Grant this user SELECT, INSERT, UPDATE and DELETE on Magento's database.")


@contextmanager
def checked_shop(tenant: Tenant) -> Iterator[Shop]:
    unreachable = Message("Check shop.database against Magento's app/etc/env.php.")
    with remedied_by(unreachable), open_shop(tenant.shop) as shop:
        yield shop


def check_shop(tenant: Tenant, rights: bool) -> str:
    with checked_shop(tenant) as shop:
        if rights:
            _refuse_sharing(tenant, shop)
        if shop.is_sandbox:
            return Message("The sandbox. Set shop.database or shop.url to reach a real shop.")
        if rights:
            with remedied_by(_GRANT):
                # Without the settings, which have a check of their own.
                read_structure(shop, ShopConfig({}))
                _try_writing(shop)
        return shop.name


def _refuse_sharing(tenant: Tenant, shop: Shop) -> None:
    identity = _identity(shop)
    for other in tenant.installation.tenants.values():
        if other is tenant or other.is_sandbox != tenant.is_sandbox or other.settings.shop.api:
            continue
        # A shop that is out of reach fails its own tenant's check.
        with suppress(ShopUnavailable, ProblemError), open_shop(other.shop) as other_shop:
            if _identity(other_shop) == identity:
                break
    else:
        return
    raise shared_with(other)


def shared_with(other: Tenant) -> Refused:
    return failure(
        Message(
            "The tenant %(name)s writes to the same shop, so each would undo the other's work.",
            name=other.name,
        ),
        Message("Give each tenant its own shop. One tenant serves all of a shop's websites."),
    )


def _identity(shop: Shop) -> tuple[object, ...]:
    """The same for every address and user by which one shop is reached."""
    if shop.is_sandbox:
        return (Path(shop.name).resolve(),)
    with shop.connect() as connection:
        [server] = connection.rows("SELECT @@hostname, @@port, @@datadir, DATABASE()")
    return (*server, shop.table_prefix)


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
