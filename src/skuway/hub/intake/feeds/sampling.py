"""Looking at the file at a supplier's URL, without taking it in."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from skuway.hub.intake.feeds.access import Access
from skuway.hub.intake.feeds.store import find_feed
from skuway.hub.intake.suppliers.store import Supplier, add_columns, get_supplier
from skuway.product.message import Message
from skuway.product.values import refusal
from skuway.runtime.storage.installation import Tenant


def saved_access(tenant: Tenant, supplier: str) -> Access:
    feed = find_feed(tenant, get_supplier(tenant, supplier).name)
    if feed is None or feed.settings.access is None:
        cause = Message("The supplier %(name)s has no URL to fetch.", name=supplier)
        raise refusal("no_url", "url", cause)
    return feed.settings.access


@contextmanager
def downloaded(tenant: Tenant, access: Access) -> Iterator[tuple[Path, str]]:
    """Lend a copy of the file, with its name. Raises Unreadable."""
    # httpx is slow to import, and most runs fetch nothing.
    from skuway.hub.intake.feeds.download import download

    with download(access, tenant.settings.feeds.allowed_hosts) as got:
        assert got
        yield got.path, got.name


def add_columns_from_url(tenant: Tenant, supplier: Supplier, access: Access) -> None:
    with downloaded(tenant, access) as (path, name):
        add_columns(tenant, supplier, path, name)
