"""Downloading files that are attribute values, such as manuals, into the file store."""

import posixpath
from collections.abc import Sequence
from urllib.parse import unquote

from msgspec.structs import replace

from skuway.product.change import ProductChange
from skuway.product.message import Message
from skuway.product.problem import Problem
from skuway.product.slug import slug
from skuway.product.stored_images import file_value
from skuway.runtime.storage.installation import Tenant

_NAME_CHARACTERS = 60


def store_files(tenant: Tenant, changes: Sequence[ProductChange]) -> None:
    """Download each change's `files`, and set each attribute to its file's media path.

    A file that cannot be had is a warning, and its attribute keeps its value.
    """
    asking = [(change, change.files.put) for change in changes if change.files]
    if not asking:
        return

    found = _download(tenant, [file.url for _, files in asking for file in files])
    for change, files in asking:
        change.files = None
        for file in files:
            if isinstance(got := found[file.url], Problem):
                problem = replace(got, field=file.attribute, sku=change.sku, origin=change.origin)
                change.problems.append(problem)
            else:
                change.values.setdefault(file.store, {})[file.attribute] = got


def _download(tenant: Tenant, urls: list[str]) -> dict[str, str | Problem]:
    # httpx and Pillow are slow to load, and most runs need neither.
    from skuway.images.document import check_document
    from skuway.images.download import download_images

    found: dict[str, str | Problem] = {}
    for url, got in download_images(urls, tenant.settings.images.allowed_hosts, check_document):
        if not isinstance(got, Problem):
            tenant.files.put(got.content, keep=True)
            found[url] = file_value(got.digest, f"{_stem(url)}.{got.extension}")
        elif got.code == "image_too_large":
            found[url] = replace(got, remedy=Message("Send a smaller file."))
        else:
            found[url] = got
    return found


def _stem(url: str) -> str:
    name = posixpath.basename(unquote(url.partition("#")[0].partition("?")[0]))
    return slug(posixpath.splitext(name)[0])[:_NAME_CHARACTERS] or "file"
