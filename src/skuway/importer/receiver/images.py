"""The hub's images: fetched from the exchange once each, and kept in our own file store."""

from collections.abc import Iterable
from contextlib import suppress
from io import BytesIO

from skuway.exchange import open_tree
from skuway.product import limits
from skuway.product.change import ProductChange
from skuway.product.stored_images import exchange_name, file_sources, stored_digest
from skuway.runtime.storage.installation import Tenant


def fetch_images(tenant: Tenant, changes: Iterable[ProductChange]) -> None:
    """An outage stops the job here. A missing image is left for the loader to warn about."""
    sources: set[str] = set()
    for change in changes:
        sources.update(file_sources(change).values())
        sources.update(image.source for image in (change.images.put if change.images else ()))

    with open_tree(tenant.settings.exchange) as tree:
        for source in sources:
            if (digest := stored_digest(source)) and not _is_kept(tenant, digest):
                path = f"{tenant.settings.menzzo.folder}/images/{exchange_name(source)}"
                entry = tree.entry(path)
                if entry and entry.size <= limits.IMAGE_BYTES:
                    tree.download(path, content := BytesIO())
                    # A damaged download gets another digest, so the loader treats it as missing.
                    tenant.files.put(content)


def read_image(tenant: Tenant, source: str) -> bytes | None:
    if digest := stored_digest(source):
        with suppress(FileNotFoundError):
            return tenant.files.read(digest)
    return None


def _is_kept(tenant: Tenant, digest: str) -> bool:
    try:
        tenant.files.size(digest)
    except FileNotFoundError:
        return False
    return True
