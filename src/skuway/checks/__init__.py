"""Trying each connection and right of a tenant, for `skuway doctor` and the overview."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

from skuway.checks.check import Check, attempt
from skuway.checks.folders import check_exchange, check_media
from skuway.checks.shop import check_api, check_shop
from skuway.runtime.installation import Tenant

__all__ = ["Check", "check_tenant"]


def check_tenant(tenant: Tenant, *, rights: bool = False) -> list[Check]:
    """With `rights`, also try the writes. They leave no file and change no row."""
    shop = tenant.settings.shop
    trials = {"Exchange": check_exchange}
    if "shop" in tenant.installation.settings.worker.sides or shop.database:
        trials["Shop database"] = check_shop
    if "shop" in tenant.installation.settings.worker.sides:
        trials["Shop media"] = check_media
    if shop.url and shop.token:
        trials["Magento API"] = check_api

    with ThreadPoolExecutor() as pool:
        return list(
            pool.map(attempt, trials, [partial(one, tenant, rights) for one in trials.values()])
        )
