"""How a job of the bulk queue loads into its tenant's shop."""

from collections.abc import Callable
from dataclasses import replace

from skuway.importer.pipelines.ledger import Ledger
from skuway.importer.shared_loading import for_shared_shop
from skuway.importer.snapshots import earlier_keeper
from skuway.magento.destination import Destination, LoadOptions
from skuway.product.outcome import Outcome
from skuway.product.structure import Structure
from skuway.runtime.jobs.job import Job


def load_options(
    job: Job,
    shop: Destination,
    before_commit: Callable[[], None],
    structure: Structure | None = None,
) -> LoadOptions:
    tenant = job.tenant
    options = LoadOptions(
        media=tenant.shop_media,
        images=tenant.settings.pipelines.images,
        allowed_hosts=tenant.settings.images.allowed_hosts,
        structure=structure,
        keep_earlier=earlier_keeper(job, shop, tenant.shop_media),
        before_commit=before_commit,
    )
    return for_shared_shop(options, job, shop)


def noting_writes(options: LoadOptions, ledger: Ledger) -> LoadOptions:
    def keep(outcomes: list[Outcome]) -> None:
        if options.keep_earlier:
            options.keep_earlier(outcomes)
        ledger.note_writing(outcomes)

    return replace(options, keep_earlier=keep, on_unlinked=ledger.count_unlinked)
