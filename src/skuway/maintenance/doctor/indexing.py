"""What stands between a write and the shopper: Magento's indexers, its cron and its caches."""

from datetime import UTC, datetime, timedelta

from skuway.maintenance.doctor.check import warning
from skuway.maintenance.doctor.shop import checked_shop
from skuway.product.message import Message
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.storage.stale_caches import find_stale
from skuway.runtime.tables import now

CRON_SILENCE = timedelta(minutes=15)

_INDEX_JOBS = ("indexer_update_all_views", "indexer_reindex_all_invalid")
_CATALOG_INDEXERS = (
    "catalog_category_product",
    "catalog_product_attribute",
    "catalog_product_category",
    "catalog_product_price",
    "cataloginventory_stock",
    "catalogrule_product",
    "catalogsearch_fulltext",
    "inventory",
)


def check_indexers(tenant: Tenant, rights: bool) -> str:
    with checked_shop(tenant) as shop, shop.connect() as connection:
        rows = connection.rows(
            "SELECT indexer_id FROM {indexer_state} WHERE indexer_id IN ? AND NOT EXISTS"
            " (SELECT 1 FROM {mview_state} WHERE view_id = indexer_id AND mode = 'enabled')"
            " ORDER BY 1",
            _CATALOG_INDEXERS,
        )
    if on_save := [indexer for (indexer,) in rows]:
        raise warning(
            Message(
                'These indexers are on "update on save", so a change makes Magento rebuild them'
                " whole and empty its page cache: %(on_save)s.",
                on_save=", ".join(on_save),
            ),
            Message(
                "Run: bin/magento indexer:set-mode schedule %(on_save)s", on_save=" ".join(on_save)
            ),
        )
    return Message("The catalog's indexers are on schedule.")


def check_cron(tenant: Tenant, rights: bool) -> str:
    with checked_shop(tenant) as shop, shop.connect() as connection:
        last = connection.value(
            "SELECT MAX(GREATEST(executed_at, COALESCE(finished_at, executed_at)))"
            " FROM {cron_schedule} WHERE job_code IN ? AND status IN ('success', 'running')",
            _INDEX_JOBS,
        )

    remedy = Message(
        "Run bin/magento cron:install on the shop's server, and look at its var/log/cron.log."
    )
    if last is None:
        cause = Message(
            "Magento's cron has not run its index jobs, so shoppers do not see changes."
        )
        raise warning(cause, remedy)
    if now() - datetime.fromisoformat(last).replace(tzinfo=UTC) > CRON_SILENCE:
        raise warning(
            Message(
                "Magento's cron last ran its index jobs at %(last)s UTC, so shoppers do not see"
                " later changes.",
                last=last,
            ),
            remedy,
        )
    return Message("It last ran the index jobs at %(last)s UTC.", last=last)


def check_caches(tenant: Tenant, rights: bool) -> str:
    stale = find_stale(tenant)
    if stale is None:
        return Message("None waits to be cleaned.")
    raise warning(
        stale.error or Message("Shoppers do not see some changes to categories or attributes yet."),
        Message('Run "%(command)s", and then "skuway cache done".', command=stale.command),
    )
