"""Bringing the images that changes name into the file store."""

import posixpath
from collections.abc import Sequence
from hashlib import sha256
from typing import TYPE_CHECKING
from urllib.parse import unquote

from msgspec.structs import replace
from sqlalchemy import select

from skuway.hub.catalog.rows import batches
from skuway.hub.catalog.shop_images import name_as_in_shop
from skuway.hub.catalog.tables import image_urls
from skuway.product.change import Image, Members, ProductChange
from skuway.product.problem import Problem, Refused
from skuway.product.slug import slug
from skuway.product.stored_images import stored_source
from skuway.runtime.storage.installation import Tenant
from skuway.runtime.storage.many_rows import upsert

# httpx and Pillow are imported late: they are slow to load, and most runs need neither.
if TYPE_CHECKING:
    from skuway.images.picture import Picture

_NAME_CHARACTERS = 60
_IMAGES_PER_TRANSACTION = 16


def store_images(tenant: Tenant, changes: Sequence[ProductChange], *, dry_run: bool) -> None:
    """Point each image that came as a URL or as bytes at our own copy, in place.

    An image that cannot be had is a warning. A dry run downloads and stores nothing.
    """
    galleries = [change.images for change in changes if change.images]
    wanted = {image.source: None for one in galleries for image in one.put if _is_url(image)}
    unwanted = [image.source for one in galleries for image in one.remove if _is_url(image)]

    sources = _remembered(tenant, [*wanted, *unwanted])
    failures = _download(tenant, list(wanted), sources) if wanted and not dry_run else {}

    for change in changes:
        if change.images:
            change.images = _stored_gallery(
                tenant, change, change.images, sources, failures, dry_run
            )
    name_as_in_shop(tenant, changes)


def _stored_gallery(
    tenant: Tenant,
    change: ProductChange,
    gallery: Members[Image],
    sources: dict[str, str],
    failures: dict[str, Problem],
    dry_run: bool,
) -> Members[Image]:
    put = []
    for image in gallery.put:
        source, problem = sources.get(image.source), failures.get(image.source)
        if image.content is not None:
            try:
                source = _store_upload(tenant, image.content, image.source, dry_run)
            except Refused as refused:
                problem = refused.problem

        if problem:
            change.problems.append(replace(problem, sku=change.sku, origin=change.origin))
        # Where a URL fails today, the copy from an earlier day still serves.
        if source or not problem:
            put.append(replace(image, source=source or image.source, content=None))

    remove = [replace(one, source=sources.get(one.source, one.source)) for one in gallery.remove]
    # A list with a hole must not take away the images that the product has.
    return Members(put, remove, gallery.exact and len(put) == len(gallery.put))


def _store_upload(tenant: Tenant, content: bytes, name: str, dry_run: bool) -> str:
    from skuway.images.picture import check_image

    source = _source(check_image(content, name), name)
    if not dry_run:
        tenant.files.put(content, keep=True)
    return source


def _download(tenant: Tenant, urls: list[str], sources: dict[str, str]) -> dict[str, Problem]:
    from skuway.images.download import download_images

    failures = {}
    downloads = download_images(urls, tenant.settings.images.allowed_hosts)
    for some in batches(downloads, _IMAGES_PER_TRANSACTION):
        with tenant.database.write() as connection:
            rows = []
            for url, picture in some:
                if isinstance(picture, Problem):
                    failures[url] = picture
                    continue
                tenant.files.put(picture.content, keep=True)
                sources[url] = _source(picture, unquote(url.partition("?")[0]))
                rows.append(
                    {"tenant": tenant.name, "url_digest": _digest(url), "source": sources[url]}
                )
            upsert(connection, image_urls, rows)
    return failures


def _remembered(tenant: Tenant, urls: list[str]) -> dict[str, str]:
    by_digest = {_digest(url): url for url in urls}
    query = select(image_urls).filter_by(tenant=tenant.name)
    with tenant.database.read() as connection:
        return {
            by_digest[row.url_digest]: row.source
            for digests in batches(by_digest)
            for row in connection.execute(query.where(image_urls.c.url_digest.in_(digests)))
        }


def _source(picture: "Picture", path: str) -> str:
    stem = slug(posixpath.splitext(posixpath.basename(path))[0])[:_NAME_CHARACTERS]
    return stored_source(picture.digest, f"{stem or 'image'}.{picture.extension}")


def _is_url(image: Image) -> bool:
    return image.content is None and image.source.lower().startswith(("http://", "https://"))


def _digest(url: str) -> str:
    """A URL may be long, and may hold a password."""
    return sha256(url.encode()).hexdigest()
