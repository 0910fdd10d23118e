"""Getting a batch's images into the shop's media, before its transaction begins.

A file is named after its content, so writing it twice does no harm, and it is never deleted.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from io import BytesIO
from pathlib import PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote

from skuway.exchange import Tree, open_tree
from skuway.magento.loader.context import Context
from skuway.magento.loader.draft import Draft
from skuway.magento.loader.skus import shop_key
from skuway.magento.slug import slug
from skuway.product import limits
from skuway.product.change import Image
from skuway.product.problem import Problem, Refused
from skuway.product.values import shown

FOLDER = "catalog/product"
MARK_LENGTH = 16
_MARKED_NAME = re.compile(rf"-([0-9a-f]{{{MARK_LENGTH}}})\.\w+$")
_URL = re.compile(r"[a-z][a-z0-9+.-]*://", re.IGNORECASE)


class Found(NamedTuple):
    """An image that was checked."""

    content: bytes
    extension: str
    file: str | None = None
    """Its path in the shop's media, if that is where it was found."""


Source = tuple[str, bytes | None]
"""An image's source, and its content where the input carries it."""


def place_images(context: Context, drafts: Sequence[Draft]) -> None:
    """Give each draft the path in the shop's media of each of its images, or a warning."""
    drafts = [draft for draft in drafts if _images(draft) and draft.files is None]
    if not drafts:
        return

    with ExitStack() as stack:
        media = context.options.media
        tree = stack.enter_context(open_tree(media)) if media else None
        _Placer(context, tree, drafts).place()


def source_of(image: Image) -> Source:
    return (image.source, image.content)


class _Placer:
    def __init__(self, context: Context, media: Tree | None, drafts: list[Draft]) -> None:
        self._options = context.options
        self._media = media
        self._drafts = drafts
        self._galleries = _galleries(context, drafts)
        self._marks: dict[str, str | None] = {}
        self._files: dict[Source, dict[str, str | Problem]] = defaultdict(dict)
        self._uploaded: dict[str, str] = {}

    def place(self) -> None:
        users: dict[Source, list[Draft]] = defaultdict(list)
        for draft in self._drafts:
            for source in dict.fromkeys(map(source_of, _images(draft))):
                if self._is_in_gallery(draft, source):
                    self._files[source][draft.key] = source[0]
                else:
                    users[source].append(draft)

        for source, found in self._fetch(list(users)):
            for draft in users[source]:
                self._files[source][draft.key] = (
                    found if isinstance(found, Problem) else self._file_for(draft, source, found)
                )

        for draft in self._drafts:
            draft.files = [self._files[source_of(image)][draft.key] for image in _images(draft)]
            # The content is in the shop now, and a draft may have to wait for long.
            for image in _images(draft):
                image.content = None

    def _is_in_gallery(self, draft: Draft, source: Source) -> bool:
        """An export names images by their paths in the shop, and they need no file."""
        name, content = source
        return (
            content is None
            and name in self._galleries[draft.key]
            and self._from_folder(name) is None
        )

    def _fetch(self, sources: list[Source]) -> Iterator[tuple[Source, Found | Problem]]:
        urls = []
        for source in sources:
            name, content = source
            if content is None and self._options.read_image:
                content = self._options.read_image(name)
            if self._media is None and not self._options.dry_run:
                cause = "cannot be stored: the shop's media folder is not known"
                yield source, _warning("no_media_folder", name, cause, "Pass --media.")
            elif content is None and _URL.match(name):
                urls.append(name)
            else:
                yield source, self._local(name, content)

        if urls:
            from skuway.images.download import download_images

            for url, got in download_images(urls, self._options.allowed_hosts):
                found = got if isinstance(got, Problem) else Found(got.content, got.extension)
                yield (url, None), found

    def _local(self, name: str, content: bytes | None) -> Found | Problem:
        from skuway.images.picture import check_image

        file = None
        if content is None:
            content = self._from_folder(name)
        if content is None and (content := self._from_media(f"{FOLDER}/{name}")) is not None:
            file = "/" + name.lstrip("/")
        if content is None:
            content = self._from_media(f"import/{name}")
        if content is None:
            cause = "is neither in the images folder nor in the shop's media"
            return _warning("image_not_found", name, cause, "Check its name, or pass --images.")

        try:
            return Found(content, check_image(content, name).extension, file)
        except Refused as refusal:
            return refusal.problem

    def _from_folder(self, name: str) -> bytes | None:
        if self._options.images is None or not _stays_inside(name):
            return None
        folder = self._options.images.resolve()
        try:
            path = (folder / name.lstrip("/")).resolve()
            if not path.is_relative_to(folder) or not path.is_file():
                return None
            with path.open("rb") as file:
                return file.read(limits.IMAGE_BYTES + 1)
        except OSError:
            return None

    def _from_media(self, path: str) -> bytes | None:
        if self._media is None or not _stays_inside(path):
            return None
        content = BytesIO()
        try:
            self._media.download(str(PurePosixPath(path)), content)
        except FileNotFoundError:
            return None
        return content.getvalue()

    def _file_for(self, draft: Draft, source: Source, found: Found) -> str:
        """Return the file with this content in the product's gallery, or else store one."""
        mark = _mark(found.content)
        file = next((one for one in self._galleries[draft.key] if self._mark(one) == mark), None)
        if file is None:
            file = found.file or self._uploaded.get(mark) or _name(source[0], mark, found.extension)
            self._galleries[draft.key].append(file)
            self._marks[file] = mark

        if self._media and not self._options.dry_run and self._uploaded.get(mark) != file:
            if self._media.entry(FOLDER + file) is None:
                self._media.upload(FOLDER + file, BytesIO(found.content), overwrite=True)
            self._uploaded[mark] = file
        return file

    def _mark(self, file: str) -> str | None:
        if file not in self._marks:
            if named := _MARKED_NAME.search(file):
                self._marks[file] = named[1]
            else:
                content = self._from_media(FOLDER + file)
                self._marks[file] = None if content is None else _mark(content)
        return self._marks[file]


def _images(draft: Draft) -> list[Image]:
    members = draft.change.images
    return [*members.put, *members.remove] if members else []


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


def _mark(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:MARK_LENGTH]


def _name(source: str, mark: str, extension: str) -> str:
    """Keep the name, for search engines, under two folders as Magento spreads its files."""
    stem = PurePosixPath(unquote(source.partition("?")[0])).stem.removesuffix(f"-{mark}")
    name = f"{slug(stem)[:60].rstrip('-') or 'image'}-{mark}.{extension}"
    return f"/{name[0]}/{name[1].replace('-', '_')}/{name}"


def _stays_inside(path: str) -> bool:
    parts = path.replace("\\", "/").split("/")
    is_plain = path.isprintable() and all(len(part.encode()) <= 255 for part in parts)
    return is_plain and ".." not in parts and not _URL.match(path)


def _warning(code: str, source: str, cause: str, remedy: str) -> Problem:
    # A URL may carry a password.
    name = re.sub(r"//[^/]*@", "//", source)
    return Problem(code, f"{shown(name)} {cause}.", remedy, "images", warning=True)
