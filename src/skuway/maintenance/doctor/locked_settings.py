"""Whether Skuway sees the settings that Magento goes by, and whether `shop.command` works."""

from skuway.magento.structure.reading import locked, read_stores
from skuway.magento.structure.reading.config import ShopConfig, read_config
from skuway.magento.structure.reading.scopes import SECTIONS, Scopes, split_key
from skuway.maintenance.doctor.check import failure, remedied_by, warning
from skuway.maintenance.doctor.shop import checked_shop
from skuway.product.message import Message
from skuway.product.shop_config import DEFAULTS
from skuway.product.structure import Store
from skuway.runtime.storage.installation import Tenant

_CHECK_COMMAND = Message("Check that shop.command runs bin/magento without asking for a password.")


def check_command(tenant: Tenant, rights: bool) -> str:
    command = tenant.shop.command
    assert command
    if tenant.is_sandbox:
        raise failure(
            Message("shop.command is set, and the shop is the sandbox."),
            Message("Set shop.database too."),
        )
    with remedied_by(_CHECK_COMMAND):
        command.run(["config:show"])
    return Message("It runs bin/magento.")


def check_locked_settings(tenant: Tenant, rights: bool) -> str:
    with checked_shop(tenant) as shop, remedied_by(_CHECK_COMMAND):
        config = read_config(shop)
        with shop.connect() as connection:
            stores = [store for store in read_stores(connection, config) if store.id]
            scopes = Scopes(connection)

    if rights and (command := tenant.shop.command):
        with remedied_by(_CHECK_COMMAND):
            shown = ShopConfig(config.stored | locked.from_command(command, scopes), config.given)
        _compare(config, shown, stores)

    guessed = [
        path
        for path in DEFAULTS
        if any(config.is_guess(path, store.id, store.website_id) for store in stores)
    ]
    if guessed:
        raise warning(
            Message(
                "The shop has locked settings that Skuway cannot see, so it refuses the writes"
                " that depend on a guess."
            ),
            Message(
                "Set shop.command, or give these under [shop.config]: %(guessed)s.",
                guessed=", ".join(guessed),
            ),
        )

    unread = [key for key in tenant.shop.config if not split_key(key)[2].startswith(SECTIONS)]
    if unread:
        raise warning(
            Message(
                "[shop.config] has paths that Skuway does not read: %(unread)s.",
                unread=", ".join(unread),
            ),
            Message("Check their spelling."),
        )
    return Message("Skuway knows the settings that it writes by.")


def _compare(config: ShopConfig, shown: ShopConfig, stores: list[Store]) -> None:
    """A `CONFIG__` variable leaves no trace in the database, so jobs do not ask the command."""
    differing = {
        path: None
        for path, default in DEFAULTS.items()
        for store in stores
        if config.get(path, default, store.id, store.website_id)
        != shown.get(path, default, store.id, store.website_id)
    }
    if differing:
        raise failure(
            Message(
                "bin/magento config:show differs from the shop's database in: %(differing)s.",
                differing=", ".join(differing),
            ),
            Message(
                "If CONFIG__ variables set these, give them under [shop.config]. If not, check"
                " that shop.command and shop.database belong to one shop."
            ),
        )
