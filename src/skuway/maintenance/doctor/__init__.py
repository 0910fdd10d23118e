"""Checking each connection and right of a tenant, for `skuway doctor` and the overview."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from skuway.maintenance.doctor.api import check_api
from skuway.maintenance.doctor.check import Check, attempt
from skuway.maintenance.doctor.folders import check_exchange
from skuway.maintenance.doctor.indexing import check_caches, check_cron, check_indexers
from skuway.maintenance.doctor.locked_settings import check_command, check_locked_settings
from skuway.maintenance.doctor.media import check_media
from skuway.maintenance.doctor.shop import check_shop
from skuway.product.message import Message
from skuway.runtime.storage.installation import Tenant

__all__ = ["Check", "check_tenant"]

Trials = dict[str, Callable[[Tenant, bool], str]]

DATABASE = Message("Shop database")


def check_tenant(tenant: Tenant, *, rights: bool = False) -> list[Check]:
    """With `rights`, also try the writes and `shop.command`. No file stays, and no row changes."""
    shop = tenant.settings.shop
    writes_to_shop = "shop" in tenant.installation.settings.worker.sides
    trials: Trials = {"Exchange": check_exchange}
    if writes_to_shop or shop.database:
        trials[DATABASE] = check_shop
    if writes_to_shop:
        trials[Message("Shop media")] = check_media
    if shop.url and shop.token:
        trials["Magento API"] = check_api
    if shop.command and rights:
        trials[Message("Shop command")] = check_command
    checks = _run(trials, tenant, rights)

    if not tenant.is_sandbox and any(check.name == DATABASE and check.ok for check in checks):
        of_magento: Trials = {
            Message("Locked settings"): check_locked_settings,
            "Indexers": check_indexers,
            "Magento's cron": check_cron,
            "Magento's caches": check_caches,
        }
        checks += _run(of_magento, tenant, rights)
    return checks


def _run(trials: Trials, tenant: Tenant, rights: bool) -> list[Check]:
    with ThreadPoolExecutor() as pool:
        return list(
            pool.map(attempt, trials, [partial(one, tenant, rights) for one in trials.values()])
        )
