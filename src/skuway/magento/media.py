"""Where product images stand in a shop's pub/media, and how ours are named."""

import hashlib
import re
from io import BytesIO
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from skuway.exchange import ExchangeUnavailable, Tree, open_tree
from skuway.magento.database.shop import Shop
from skuway.product import limits
from skuway.product.message import Message
from skuway.product.resources import is_out_of_resources
from skuway.product.slug import slug
from skuway.product.stored_images import MARK_LENGTH

FOLDER = "catalog/product"
_URL = re.compile(r"[a-z][a-z0-9+.-]*://", re.IGNORECASE)


def open_media(shop: Shop, location: str) -> Tree:
    """Open pub/media. A real shop's `shop.media` is never created: it is mistyped or unmounted."""
    tree = open_tree(location)
    if location == shop.access.media and not shop.is_sandbox and not tree.exists():
        tree.close()
        raise ExchangeUnavailable(
            Message("There is no folder %(label)s. Check shop.media.", label=tree.label)
        )
    return tree


def is_url(source: str) -> bool:
    return bool(_URL.match(source))


def content_mark(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:MARK_LENGTH]


def stored_name(source: str, mark: str, extension: str) -> str:
    """Keep the name, for search engines, under two folders as Magento spreads its files."""
    stem = PurePosixPath(unquote(source.partition("?")[0])).stem.removesuffix(f"-{mark}")
    name = f"{slug(stem)[:60].rstrip('-') or 'image'}-{mark}.{extension}"
    return f"/{name[0]}/{name[1].replace('-', '_')}/{name}"


def read_from_folder(folder: Path | None, name: str) -> bytes | None:
    """Return an image's bytes, or None if it is absent or its name leads out of the folder."""
    if folder is None or not _stays_inside(name):
        return None
    try:
        path = (folder / name.lstrip("/")).resolve()
        if not path.is_relative_to(folder.resolve()) or not path.is_file():
            return None
        with path.open("rb") as file:
            return file.read(limits.IMAGE_BYTES + 1)
    except OSError as error:
        if is_out_of_resources(error):
            raise
        return None


def read_from_media(media: Tree | None, path: str) -> bytes | None:
    if media is None or not _stays_inside(path):
        return None

    path = str(PurePosixPath(path))
    entry = media.entry(path)
    if entry is None or entry.size > limits.IMAGE_BYTES:
        return None

    content = BytesIO()
    media.download(path, content)
    return content.getvalue()


def _stays_inside(path: str) -> bool:
    parts = path.replace("\\", "/").split("/")
    is_plain = path.isprintable() and all(len(part.encode()) <= 255 for part in parts)
    return is_plain and ".." not in parts and not is_url(path)
