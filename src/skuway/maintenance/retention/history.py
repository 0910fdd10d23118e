"""Removing old versions of products, and the images that nothing names any more."""

from datetime import datetime

from sqlalchemy import delete, func, select, tuple_

from skuway.hub.catalog.outbox_tables import deliveries
from skuway.hub.catalog.rows import BATCH, batches
from skuway.hub.catalog.tables import image_urls, products, proposals, versions, waiting
from skuway.maintenance.retention.jobs import DAY
from skuway.product.stored_images import FILE_FOLDER, stored_digest, stored_sources
from skuway.runtime.jobs.scans import scan
from skuway.runtime.storage.files import stored_files
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.tables import now

_DOCUMENTS = (
    products.c.document,
    versions.c.before,
    versions.c.after,
    waiting.c.change,
    products.c.pending,
    proposals.c.proposal,
)


@scan("history-retention", every=lambda _: DAY.total_seconds(), on_every_heartbeat=False)
def remove_old_history(tenant: Tenant) -> None:
    cutoff = now() - tenant.settings.retention.history_days * DAY
    _remove_versions(tenant, cutoff)
    _remove_images(tenant, cutoff)


def _remove_versions(tenant: Tenant, cutoff: datetime) -> None:
    """The version that is live stays, and all after it."""
    key = (versions.c.sku_key, versions.c.version)
    superseded = (
        select(*key)
        .where(versions.c.tenant == tenant.name, versions.c.at < cutoff)
        .where(products.c.tenant == tenant.name, products.c.sku_key == versions.c.sku_key)
        .where(versions.c.version < func.coalesce(products.c.live_version, products.c.version))
        .order_by(*key)
        .limit(BATCH)
    )
    last_key = ""
    while True:
        with tenant.database.read() as connection:
            rows = connection.execute(superseded.where(versions.c.sku_key >= last_key)).all()
        if not rows:
            return
        with tenant.database.write() as connection:
            for table in (versions, deliveries):
                removal = delete(table).where(
                    table.c.tenant == tenant.name,
                    table.c.sku_key.between(rows[0].sku_key, rows[-1].sku_key),
                    tuple_(table.c.sku_key, table.c.version).in_(rows),
                )
                connection.execute(removal)
        last_key = rows[-1].sku_key


def _remove_images(tenant: Tenant, cutoff: datetime) -> None:
    is_old = (
        stored_files.c.tenant == tenant.name,
        stored_files.c.keep,
        stored_files.c.stored_at < cutoff,
    )
    with tenant.database.read() as connection:
        unused = set(connection.scalars(select(stored_files.c.digest).where(*is_old)))
        for column in _DOCUMENTS if unused else ():
            documents = select(column).filter_by(tenant=tenant.name)
            documents = documents.where(column.contains("stored:") | column.contains(FILE_FOLDER))
            for document in connection.scalars(documents.execution_options(yield_per=BATCH)):
                unused.difference_update(map(stored_digest, stored_sources(document.encode())))

        urls = select(image_urls).filter_by(tenant=tenant.name).execution_options(yield_per=BATCH)
        rows = connection.execute(urls) if unused else ()
        stale = [row.url_digest for row in rows if stored_digest(row.source) in unused]

    for some in batches(stale):
        with tenant.database.write() as connection:
            ours = delete(image_urls).filter_by(tenant=tenant.name)
            connection.execute(ours.where(image_urls.c.url_digest.in_(some)))
    for digests in batches(unused, 200):
        with tenant.database.write() as connection:
            connection.execute(
                delete(stored_files).where(*is_old, stored_files.c.digest.in_(digests))
            )
