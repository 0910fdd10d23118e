"""What a job's load needs in a shop that others write to, and that the hub follows."""

from dataclasses import replace
from functools import partial

from skuway.importer.undone_creations import enabling_undone
from skuway.magento.destination import Destination, LoadOptions
from skuway.runtime.jobs.job import Job
from skuway.runtime.jobs.records import get_job
from skuway.runtime.sharing.count_journal import StoredCountJournal
from skuway.runtime.sharing.own_writes import own_write_recorder
from skuway.runtime.sharing.restores import (
    changed_after_backup,
    has_shop_gone_on,
    last_restore,
    survey_shop,
)


def for_shared_shop(options: LoadOptions, job: Job, shop: Destination) -> LoadOptions:
    """No count is written twice, nothing old after a restore, and no write counts as drift."""
    tenant = job.tenant
    survey_shop(tenant, shop.skus_updated_since)
    restore = last_restore(tenant)
    is_restored = restore is not None and get_job(tenant, job.id).created_at < restore.restored_at

    may_have_run = is_restored and has_shop_gone_on(tenant)
    options = replace(
        options,
        after_commit=own_write_recorder(tenant, job.actor),
        count_journal=StoredCountJournal(job, str(job.id), may_have_run=may_have_run),
        outdated=partial(changed_after_backup, tenant) if is_restored else None,
    )
    return enabling_undone(options, tenant, shop)
