"""Telling which of the shop's image files are the images that the hub stores."""

from contextlib import suppress
from hashlib import sha256
from io import BytesIO

from msgspec.structs import replace

from skuway.exchange import open_tree
from skuway.magento.loader.image_files import FOLDER, MARK_LENGTH
from skuway.product.change import Image, Members
from skuway.product.stored_images import stored_digest


def as_in_shop(ours: Members[Image], theirs: Members[Image], media: str | None) -> Members[Image]:
    """Give our stored images the paths that the same content has in the shop's gallery."""
    files = list(dict.fromkeys(image.source for image in theirs.put))
    digests = {digest for one in (*ours.put, *ours.remove) if (digest := stored_digest(one.source))}

    # The loader names a file after its content, unless the gallery had that content already.
    paths = {
        digest: file for digest in digests for file in files if f"-{digest[:MARK_LENGTH]}." in file
    }
    others = [file for file in files if file not in paths.values()]
    if media and others and len(paths) < len(digests):
        paths = _by_content(media, others) | paths

    def renamed(image: Image) -> Image:
        return replace(image, source=paths.get(stored_digest(image.source) or "", image.source))

    return Members(list(map(renamed, ours.put)), list(map(renamed, ours.remove)), ours.exact)


def _by_content(media: str, files: list[str]) -> dict[str, str]:
    found = {}
    with open_tree(media) as tree:
        for file in files:
            content = BytesIO()
            with suppress(FileNotFoundError, ValueError):
                tree.download(f"{FOLDER}/{file.lstrip('/')}", content)
                found[sha256(content.getvalue()).hexdigest()] = file
    return found
