"""Guessing a supplier's columns from the file at their URL."""

from skuway.hub.intake.feeds.access import Access
from skuway.hub.intake.suppliers.store import Supplier, add_columns
from skuway.runtime.storage.installation import Tenant


def add_columns_from_url(tenant: Tenant, supplier: Supplier, access: Access) -> None:
    """Nothing is stored or taken in. Raises Unreadable."""
    from skuway.hub.intake.feeds.download import download

    with download(access, tenant.settings.feeds.allowed_hosts) as got:
        if got:
            add_columns(tenant, supplier, got.path, got.name)
