"""Getting a batch's images into the shop's media, before its transaction begins.

A file is named after its content, so writing it twice does no harm, and it is never deleted.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from io import BytesIO
from typing import NamedTuple

from skuway.exchange import Tree
from skuway.magento.loader.context import Context
from skuway.magento.loader.draft import Draft
from skuway.magento.media import (
    FOLDER,
    content_mark,
    is_url,
    open_media,
    read_from_folder,
    read_from_media,
    stored_name,
)
from skuway.product import remedies
from skuway.product.change import Image
from skuway.product.message import Message
from skuway.product.problem import Problem, Refused
from skuway.product.skus import shop_key
from skuway.product.stored_images import mark_in_name
from skuway.product.values import shown


class Source(NamedTuple):
    name: str
    content: bytes | None = None


class Found(NamedTuple):
    """An image that was checked."""

    content: bytes
    extension: str
    file: str | None = None
    """Its path in the shop's media, if that is where it was found."""


def place_images(context: Context, drafts: Sequence[Draft]) -> None:
    """Give each draft the path in the shop's media of each of its images, or a warning."""
    if drafts := [draft for draft in drafts if _images(draft) and draft.files is None]:
        location = context.options.media
        with open_media(context.shop, location) if location else nullcontext() as media:
            _Placer(context, media, drafts).place()


class _Placer:
    def __init__(self, context: Context, media: Tree | None, drafts: list[Draft]) -> None:
        self._options = context.options
        self._media = media
        self._drafts = drafts
        self._galleries = _galleries(context, drafts)
        self._marks: dict[str, str | None] = {}
        self._stored: dict[str, str] = {}
        """By mark, the files that are known to be there."""

    def place(self) -> None:
        files: dict[tuple[str, Source], str | Problem] = {}
        users: dict[Source, list[Draft]] = defaultdict(list)
        for draft in self._drafts:
            for source in dict.fromkeys(map(_source, _images(draft))):
                if self._is_in_gallery(draft, source):
                    files[draft.key, source] = source.name
                else:
                    users[source].append(draft)

        for source, found in self._fetch(list(users)):
            for draft in users[source]:
                files[draft.key, source] = (
                    found if isinstance(found, Problem) else self._file_for(draft, source, found)
                )

        for draft in self._drafts:
            draft.files = [files[draft.key, _source(image)] for image in _images(draft)]
            # The file is stored, so free its bytes: a deferred draft is kept until the run ends.
            for image in _images(draft):
                image.content = None

    def _is_in_gallery(self, draft: Draft, source: Source) -> bool:
        """An export names images by their paths in the shop, and they need no file."""
        return (
            source.content is None
            and source.name in self._galleries[draft.key]
            and read_from_folder(self._options.images, source.name) is None
        )

    def _fetch(self, sources: list[Source]) -> Iterator[tuple[Source, Found | Problem]]:
        if self._media is None and not self._options.dry_run:
            cause = Message("cannot be stored: the shop's media folder is not known")
            for source in sources:
                yield (
                    source,
                    _warning("no_media_folder", source.name, cause, remedies.MEDIA),
                )
            return

        urls = []
        for source in sources:
            name, content = source
            if content is None and self._options.read_image:
                content = self._options.read_image(name)
            if content is None and is_url(name):
                urls.append(name)
            else:
                yield source, self._local(name, content)

        if urls:
            from skuway.images.download import download_images

            for url, got in download_images(urls, self._options.allowed_hosts):
                found = got if isinstance(got, Problem) else Found(got.content, got.extension)
                yield Source(url), found

    def _local(self, name: str, content: bytes | None) -> Found | Problem:
        from skuway.images.picture import check_image

        file = None
        if content is None:
            content = read_from_folder(self._options.images, name)
        if content is None:
            content = read_from_media(self._media, f"import/{name}")
        if content is None:
            file = "/" + name.lstrip("/")
            content = read_from_media(self._media, FOLDER + file)
        if content is None:
            cause = Message("is neither in the images folder nor in the shop's media")
            return _warning("image_not_found", name, cause, remedies.IMAGE_NAME)

        try:
            return Found(content, check_image(content, name).extension, file)
        except Refused as refusal:
            return refusal.problem

    def _file_for(self, draft: Draft, source: Source, found: Found) -> str:
        """Return the file with this content in the product's gallery, or else store one."""
        mark, gallery = content_mark(found.content), self._galleries[draft.key]
        file = next((one for one in gallery if self._mark(one) == mark), None)
        if file is None:
            file = found.file or self._stored.get(mark)
            file = file or stored_name(source.name, mark, found.extension)
            gallery.append(file)
            self._marks[file] = mark

        is_wanted = draft.change.images and source in map(_source, draft.change.images.put)
        if is_wanted and self._stored.get(mark) != file:
            self._store(file, found.content)
            self._stored[mark] = file
        return file

    def _store(self, file: str, content: bytes) -> None:
        media = None if self._options.dry_run else self._media
        if media and media.entry(FOLDER + file) is None:
            media.upload(FOLDER + file, BytesIO(content), overwrite=True)

    def _mark(self, file: str) -> str | None:
        if file not in self._marks:
            mark = mark_in_name(file)
            if mark is None and (content := read_from_media(self._media, FOLDER + file)):
                mark = content_mark(content)
            self._marks[file] = mark
        return self._marks[file]


def _images(draft: Draft) -> list[Image]:
    members = draft.change.images
    return [*members.put, *members.remove] if members else []


def _source(image: Image) -> Source:
    return Source(image.source, image.content)


def _galleries(context: Context, drafts: list[Draft]) -> dict[str, list[str]]:
    with context.shop.connect() as connection:
        rows = connection.rows(
            "SELECT sku, value FROM {catalog_product_entity}"
            " JOIN {catalog_product_entity_media_gallery_value_to_entity} USING (entity_id)"
            " JOIN {catalog_product_entity_media_gallery} USING (value_id)"
            " WHERE sku IN ? AND value IS NOT NULL ORDER BY value_id",
            [draft.change.sku for draft in drafts],
        )
    galleries = defaultdict(list)
    for sku, file in rows:
        galleries[shop_key(sku)].append(file)
    return galleries


def _warning(code: str, source: str, cause: str, remedy: str) -> Problem:
    # A URL may carry a password.
    name = re.sub(r"//[^/]*@", "//", source)
    return Problem(
        code,
        Message("%(name)s %(cause)s.", name=shown(name), cause=cause),
        remedy,
        "images",
        warning=True,
    )
