"""How a job of the bulk queue loads into its tenant's shop."""

from collections.abc import Callable

from skuway.magento.loader import LoadOptions
from skuway.magento.shop import Shop
from skuway.product.structure import Structure
from skuway.runtime.earlier import earlier_keeper
from skuway.runtime.jobs.job import Job


def load_options(
    job: Job, shop: Shop, before_commit: Callable[[], None], structure: Structure | None = None
) -> LoadOptions:
    tenant = job.tenant
    return LoadOptions(
        media=tenant.shop_media,
        images=tenant.settings.pipelines.images,
        allowed_hosts=tenant.settings.images.allowed_hosts,
        structure=structure,
        keep_earlier=earlier_keeper(job, shop, tenant.shop_media),
        before_commit=before_commit,
    )
