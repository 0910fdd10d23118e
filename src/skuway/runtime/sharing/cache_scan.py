"""Cleaning the caches that a job left stale, because it died or `shop.command` failed."""

from skuway.runtime.jobs.scans import scan
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.storage.stale_caches import clean_stale

INTERVAL_SECONDS = 60


@scan("caches", every=lambda settings: INTERVAL_SECONDS if settings.shop.command else None)
def clean_leftovers(tenant: Tenant) -> None:
    clean_stale(tenant)
