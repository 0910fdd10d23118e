"""Checking each connection and right of a tenant, for `skuway doctor` and the overview."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from skuway.hub.intake.guards.names import unknown_guards
from skuway.maintenance.doctor.api import check_api
from skuway.maintenance.doctor.check import Check, attempt, failure
from skuway.maintenance.doctor.folders import check_exchange
from skuway.maintenance.doctor.indexing import check_caches, check_cron, check_indexers
from skuway.maintenance.doctor.locked_settings import check_command, check_locked_settings
from skuway.maintenance.doctor.media import check_media
from skuway.maintenance.doctor.rest import check_rest
from skuway.maintenance.doctor.shop import check_shop
from skuway.product.message import Message, joined
from skuway.runtime.storage.installation import Tenant

__all__ = ["Check", "check_tenant"]

Trials = dict[str, Callable[[Tenant, bool], str]]

DATABASE = Message("Shop database")
API = Message("Magento API")


def check_tenant(tenant: Tenant, *, rights: bool = False) -> list[Check]:
    """With `rights`, also try the writes and `shop.command`. No file stays, and no row changes."""
    shop = tenant.settings.shop
    writes_to_shop = "shop" in tenant.installation.settings.worker.sides
    trials: Trials = {Message("Exchange"): check_exchange}
    if shop.api:
        trials[API] = check_rest
    elif writes_to_shop or shop.database:
        trials[DATABASE] = check_shop
    if writes_to_shop and (shop.media or not shop.api):
        trials[Message("Shop media")] = check_media
    if shop.url and shop.token and not shop.api:
        trials[API] = check_api
    if shop.command and rights and not shop.api:
        trials[Message("Shop command")] = check_command
    if tenant.settings.guards.suppliers and "hub" in tenant.installation.settings.worker.sides:
        trials[Message("Guards")] = _check_guards
    checks = _run(trials, tenant, rights)

    if not tenant.is_sandbox and any(check.name == DATABASE and check.ok for check in checks):
        of_magento: Trials = {
            Message("Locked settings"): check_locked_settings,
            Message("Indexers"): check_indexers,
            Message("Magento's cron"): check_cron,
            Message("Magento's caches"): check_caches,
        }
        checks += _run(of_magento, tenant, rights)
    return checks


def _check_guards(tenant: Tenant, rights: bool) -> str:
    if unknown := unknown_guards(tenant):
        raise failure(joined(one.cause for one in unknown), unknown[0].remedy)
    return Message("Each names a supplier.")


def _run(trials: Trials, tenant: Tenant, rights: bool) -> list[Check]:
    with ThreadPoolExecutor() as pool:
        return list(
            pool.map(attempt, trials, [partial(one, tenant, rights) for one in trials.values()])
        )
