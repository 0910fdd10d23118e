"""Which of the settings apply to the shop that `--shop URL` names."""

from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

from skuway.magento.database.url_options import url_options
from skuway.runtime.settings.shop import ShopSettings
from skuway.runtime.storage.installation import Tenant


def tenant_for_shop(tenant: Tenant, url: str | None) -> Tenant:
    """`[shop]` applies if it describes that shop, or none. It says nothing of another."""
    if url is None:
        return tenant

    shop = tenant.settings.shop
    is_own = is_own_shop(tenant, url)
    if not is_own and (shop.database or shop.url):
        shop = ShopSettings()
    settings = tenant.settings.model_copy(
        update={"shop": shop.model_copy(update={"database": url})}
    )
    return replace(tenant, settings=settings, is_other_shop=not (is_own or shop.command))


def is_own_shop(tenant: Tenant, url: str | None) -> bool:
    if url is None:
        return True
    prefixes = {url_options(one).table_prefix for one in (url, tenant.shop_url)} - {None}
    return _place(url) == _place(tenant.shop_url) and len(prefixes) < 2


def _place(url: str) -> object:
    if url.startswith("sqlite:///"):
        return Path(url.removeprefix("sqlite:///").partition("?")[0]).resolve()
    try:
        parts = urlsplit(url)
        host = "localhost" if parts.hostname in ("127.0.0.1", "::1") else parts.hostname
        return (host, parts.port or 3306, parts.path)
    except ValueError:
        return url
