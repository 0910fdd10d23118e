"""The files by which a hub that runs apart asks the shop side for categories."""

from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from io import BytesIO

from skuway.exchange import Tree
from skuway.product.encoding import from_json, to_json

Paths = list[tuple[str, ...]]


def request_categories(tree: Tree, folder: str, paths: Paths) -> None:
    """Asking twice makes one file."""
    content = to_json(paths)
    name = f"categories_{sha256(content).hexdigest()[:16]}.json"
    tree.upload(f"{folder}/{name}", BytesIO(content), overwrite=True)


def take_category_requests(tree: Tree, folder: str) -> Iterator[Paths]:
    """Each is removed first, so that a bad one fails only once. The hub asks until it is met."""
    for entry in tree.files(folder, "categories_*.json"):
        path, content = f"{folder}/{entry.name}", BytesIO()
        with suppress(FileNotFoundError):
            tree.download(path, content)
            tree.remove(path)
            yield from_json(content.getvalue(), Paths)
