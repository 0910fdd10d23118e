"""Getting the hub's files into the shop's media, before the values that name them are written.

A file's path holds the checksum of its content, so writing it twice does no harm.
"""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from io import BytesIO

from msgspec.structs import replace

from skuway.exchange import Tree
from skuway.magento.database.shop import Shop
from skuway.magento.load_options import LoadOptions
from skuway.magento.media import FOLDER, open_media
from skuway.product.change import ProductChange
from skuway.product.message import Message
from skuway.product.problem import Problem, Refused
from skuway.product.stored_images import file_sources


def place_files(
    shop: Shop, changes: Iterable[ProductChange], options: LoadOptions
) -> Iterator[ProductChange]:
    """A value whose file cannot be had is left out, with a warning."""
    with ExitStack() as stack:
        media = None
        for change in changes:
            for value, source in file_sources(change).items():
                if media is None and options.media:
                    media = stack.enter_context(open_media(shop, options.media))
                if cause := _place(media, value, source, options):
                    change = _without(change, value, cause)
            yield change


def _place(media: Tree | None, value: str, source: str, options: LoadOptions) -> str | None:
    """Return why the file is not in the shop's media, or None once it is."""
    from skuway.images.document import check_document

    if media is None:
        return Message("The file cannot be stored: the shop's media folder is not known.")
    if media.entry(FOLDER + value):
        return None
    content = options.read_image(source) if options.read_image else None
    if content is None:
        return Message("The file is neither in the shop's media nor in the exchange.")

    # The line may come from a sender that is not our hub.
    try:
        is_as_named = value.endswith("." + check_document(content, value).extension)
    except Refused:
        is_as_named = False
    if not is_as_named:
        return Message("The file is not of the type that its name says.")

    if not options.dry_run:
        media.upload(FOLDER + value, BytesIO(content), overwrite=True)
    return None


def _without(change: ProductChange, value: str, cause: str) -> ProductChange:
    codes = [code for view in change.values.values() for code in view if view[code] == value]
    remedy = Message("Send the product again.")
    problems = [Problem("file_not_placed", cause, remedy, code, warning=True) for code in codes]
    values = {
        store: {code: one for code, one in view.items() if one != value}
        for store, view in change.values.items()
    }
    return replace(change, values=values, problems=[*change.problems, *problems])
