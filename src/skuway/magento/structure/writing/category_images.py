"""Getting categories' images into the shop's media, before any transaction begins."""

import posixpath
from collections.abc import Iterable
from contextlib import ExitStack
from io import BytesIO

from msgspec.structs import replace

from skuway.exchange import Tree, open_tree
from skuway.magento import media
from skuway.magento.load_options import LoadOptions
from skuway.product import remedies
from skuway.product.change import Action
from skuway.product.message import Message
from skuway.product.problem import Problem, Refused
from skuway.product.structure_change import CategoryChange, StructureChange
from skuway.product.values import refusal, shown

IMAGE = "image"
_FOLDER = "catalog/category"


def place_category_images(changes: Iterable[StructureChange], options: LoadOptions) -> None:
    """Point each image at its copy in the shop, in place. One that cannot be had is a warning."""
    wanted = [
        (change, values)
        for change in changes
        if isinstance(change, CategoryChange) and change.action is not Action.DELETE
        for values in change.values.values()
        if values.get(IMAGE)
    ]
    with ExitStack() as stack:
        tree = stack.enter_context(open_tree(options.media)) if wanted and options.media else None
        for change, values in wanted:
            try:
                values[IMAGE] = "/media/" + _place(str(values.pop(IMAGE)), tree, options)
            except Refused as refused:
                change.problems.append(replace(refused.problem, field=IMAGE, warning=True))


def _place(source: str, tree: Tree | None, options: LoadOptions) -> str:
    """Return the image's path in the shop's media."""
    if tree is None and not options.dry_run:
        cause = Message("The image cannot be stored: the shop's media folder is not known.")
        raise refusal("no_media_folder", IMAGE, cause, remedies.MEDIA)

    content = _download(source, options) if media.is_url(source) else None
    content = content or media.read_from_folder(options.images, source)
    if content is None:
        path = f"{_FOLDER}/{source.removeprefix(f'/media/{_FOLDER}').lstrip('/')}"
        if media.read_from_media(tree, path):
            return path
        cause = Message(
            "%(source)s is neither in the images folder nor in the shop's media.",
            source=shown(source),
        )
        raise refusal("image_not_found", IMAGE, cause, remedies.IMAGE_NAME)

    from skuway.images.picture import check_image

    extension = check_image(content, source).extension
    name = posixpath.basename(media.stored_name(source, media.content_mark(content), extension))
    path = f"{_FOLDER}/{name}"
    if tree and not options.dry_run and tree.entry(path) is None:
        tree.upload(path, BytesIO(content), overwrite=True)
    return path


def _download(url: str, options: LoadOptions) -> bytes:
    from skuway.images.download import download_images

    [(_, found)] = download_images([url], options.allowed_hosts)
    if isinstance(found, Problem):
        raise Refused(found)
    return found.content
