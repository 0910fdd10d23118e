"""Telling which of the shop's image files are the images that the hub stores."""

from msgspec.structs import replace

from skuway.exchange import open_tree
from skuway.magento.media import FOLDER, MARK_LENGTH, content_mark, mark_in_name, read_from_media
from skuway.product.change import Image, Members
from skuway.product.stored_images import stored_digest


def as_in_shop(ours: Members[Image], theirs: Members[Image], media: str | None) -> Members[Image]:
    """Give our stored images the paths that the same content has in the shop's gallery."""
    files = list(dict.fromkeys(image.source for image in theirs.put))
    by_mark = {mark: file for file in reversed(files) if (mark := mark_in_name(file))}

    # The loader names a file after its content, unless the gallery had that content already.
    unmarked = [file for file in files if not mark_in_name(file)]
    wanted = set(filter(None, map(_mark, (*ours.put, *ours.remove))))
    if media and unmarked and wanted - by_mark.keys():
        by_mark = _by_content(media, unmarked) | by_mark

    def renamed(image: Image) -> Image:
        return replace(image, source=by_mark.get(_mark(image), image.source))

    return Members(list(map(renamed, ours.put)), list(map(renamed, ours.remove)), ours.exact)


def _mark(image: Image) -> str:
    return (stored_digest(image.source) or "")[:MARK_LENGTH]


def _by_content(media: str, files: list[str]) -> dict[str, str]:
    with open_tree(media) as tree:
        contents = ((file, read_from_media(tree, f"{FOLDER}/{file}")) for file in files)
        return {content_mark(content): file for file, content in contents if content}
