"""A product's gallery, in the form that Magento's product save takes."""

from base64 import b64decode, b64encode
from io import BytesIO
from pathlib import Path, PurePosixPath

from msgspec.structs import replace

from skuway.magento.media import FOLDER
from skuway.magento.rest.api import Json
from skuway.magento.rest.payloads import listed
from skuway.magento.rest.states import State
from skuway.product.change import ADMIN, Image, Members, ProductChange
from skuway.product.structure import Store, Structure

_TYPES = {".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".png": "image/png", ".gif": "image/gif"}


def role_codes(structure: Structure) -> list[str]:
    return [code for code, one in structure.attributes.items() if one.input == "media_image"]


def images_in(state: State, store: str = ADMIN) -> dict[str, Image]:
    """Return by file each image as a scope shows it."""
    images = listed(state.product.images)
    shown = {one.source: one for one in images if one.store == ADMIN}
    return shown | {
        one.source: one for one in images if one.store == store and one.hidden is not None
    }


def details(image: Image) -> Json:
    return {
        "label": image.label or "",
        "position": image.position or 0,
        "disabled": bool(image.hidden),
    }


def entries(
    structure: Structure, state: State, store: Store, held: list[Json], planned: dict[str, str]
) -> list[Json]:
    """Return the shop's entries as a scope is to show them. Those that are to go lose their roles.

    `planned` has the name in the mirror of each file that Magento stored under another.
    """
    images = images_in(state, store.code)
    found = []
    for entry in held:
        file = planned.get(entry["file"]) or entry["file"]
        wanted = details(images[file]) if file in images else {}
        found.append(entry | wanted | {"types": _roles(structure, state, store, file)})
    return found


def new_entry(structure: Structure, state: State, image: Image, media: Path) -> Json:
    path = PurePosixPath(image.source)
    content = file_in(media, image.source).read_bytes()
    if path.suffix.lower() not in _TYPES:
        path, content = path.with_suffix(".png"), _as_png(content)
    return {
        "media_type": "image",
        **details(image),
        "types": _roles(structure, state, structure.stores[0], image.source),
        "content": {
            "base64_encoded_data": b64encode(content).decode(),
            "type": _TYPES[path.suffix.lower()],
            "name": path.name,
        },
    }


def file_in(media: Path, file: str) -> Path:
    return media / FOLDER / file.lstrip("/")


def store_contents(media: Path, contents: dict[str, str]) -> None:
    for file, content in contents.items():
        if (path := file_in(media, file).resolve()).is_relative_to(media.resolve()):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(b64decode(content))


def with_contents(product: ProductChange, contents: dict[str, str]) -> ProductChange:
    """Magento deletes the file of an image that it removes, so undo must hold the image itself."""
    images = [
        replace(one, content=b64decode(contents[one.source])) if one.source in contents else one
        for one in listed(product.images)
    ]
    return replace(product, images=Members(images, exact=True))


def _roles(structure: Structure, state: State, store: Store, file: str) -> list[str]:
    return [code for code in role_codes(structure) if state.shown(code, store) == file]


def _as_png(content: bytes) -> bytes:
    """Magento's API does not take WebP."""
    from PIL import Image as Picture

    converted = BytesIO()
    with Picture.open(BytesIO(content)) as picture:
        picture.save(converted, "PNG")
    return converted.getvalue()
