"""Images travel through the exchange once each, ahead of the first file that names them."""

from contextlib import suppress
from datetime import timedelta

from sqlalchemy import select

from skuway.exchange import Tree
from skuway.hub.catalog.outbox_tables import sent_images
from skuway.hub.catalog.rows import batches
from skuway.product.stored_images import exchange_name, stored_digest, stored_sources
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.storage.many_rows import upsert
from skuway.runtime.tables import now

_TRUSTED_FOR = timedelta(days=1)
"""After this long, we look again whether an image is still there."""


def send_images(tenant: Tenant, tree: Tree, export_digest: str) -> None:
    with tenant.files.open(export_digest) as lines:
        sources = {source for line in lines for source in stored_sources(line)}
    digests = {str(exchange_name(source)): str(stored_digest(source)) for source in sources}

    recent = select(sent_images.c.name).filter_by(tenant=tenant.name)
    recent = recent.where(sent_images.c.at > now() - _TRUSTED_FOR)
    for names in batches(sorted(digests), 200):
        with tenant.database.read() as connection:
            there = set(connection.scalars(recent.where(sent_images.c.name.in_(names))))
        missing = [name for name in names if name not in there]

        for name in missing:
            path = f"{tenant.settings.menzzo.folder}/images/{name}"
            # An image that we lack is the receiver's to warn about.
            with suppress(FileExistsError, FileNotFoundError):
                if not tree.entry(path):
                    tree.upload(path, tenant.files.open(digests[name]))

        with tenant.database.write() as connection:
            rows = [{"tenant": tenant.name, "name": name, "at": now()} for name in missing]
            upsert(connection, sent_images, rows)
