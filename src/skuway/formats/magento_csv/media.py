"""The gallery: a column for each image role, and lists for the other images."""

import re
from collections.abc import Mapping
from functools import partial

from skuway.formats.cells import CLEAR, split_list
from skuway.formats.magento_csv import columns
from skuway.formats.magento_csv.context import Aspect, RowReading, Rows, Spelling, side_list
from skuway.product.change import ADMIN, Image, Members, ProductChange
from skuway.product.message import Message
from skuway.product.structure import Structure

IMAGES, LABELS, POSITIONS, HIDDEN, DISABLED = columns.GALLERY
NO_IMAGE = "no_selection"

_UNFINISHED_URL = re.compile(r"https?://(?!.*\.(jpe?g|png|gif|webp)\b).*", re.IGNORECASE)
_FIRST_ROLES = ("image", "small_image", "thumbnail", "swatch_image")


def aspect(structure: Structure) -> Aspect:
    codes = [one.code for one in structure.attributes.values() if one.input == "media_image"]
    roles = {
        column: code
        for code in dict.fromkeys((*(code for code in _FIRST_ROLES if code in codes), *codes))
        for column in (columns.COLUMN_OF.get(code, code), code)
    }
    beside = [f"{column}_{part}" for column in roles for part in ("label", "position")]
    return Aspect((*roles, *columns.GALLERY, *beside), partial(_read, roles))


def convert(change: ProductChange, rows: Rows, structure: Structure) -> None:
    for store, row in rows.items():
        images = [one for one in change.images.put if one.store == store] if change.images else []
        # Magento would cut a name at a comma, and shift the labels that follow one.
        images = [image for image in images if "," not in image.source]
        if not images:
            continue
        for image in images:
            for role in image.roles or ():
                row[columns.COLUMN_OF.get(role, role)] = image.source
        row[IMAGES] = ",".join(image.source for image in images)
        row[LABELS] = side_list((image.label or "").replace(",", "") for image in images)
        row[POSITIONS] = side_list(image.position for image in images)
        row[HIDDEN] = ",".join(image.source for image in images if image.hidden)


def _read(roles: dict[str, str], cells: Mapping[str, str], row: RowReading) -> None:
    change = row.change
    for column in (LABELS, POSITIONS):
        row.warn_if_alone(cells, column, IMAGES)
    if cells.get(IMAGES) == CLEAR and row.store != ADMIN:
        row.warn_of_global_clear(IMAGES)
    elif cells.get(IMAGES) == CLEAR:
        change.images = Members(exact=True)
    earlier = change.images.put if change.images else []
    gallery = _Gallery(earlier, row.store)

    # Images keep the order in which they are named: roles first, unless the list has positions.
    listed = _listed(cells, row.spelling)
    for image in listed if POSITIONS in cells else ():
        gallery.add(image)
    for column, role in roles.items():
        if column in cells:
            _read_role(column, role, cells, row, gallery)
    for image in listed:
        entry = gallery.add(image)
        # A role's label is the role's own where the list gives the image another.
        entry.label = entry.label if image.label is None else image.label
    for column in (HIDDEN, DISABLED):
        if column in cells:
            _read_hidden(column, cells[column], listed, row, gallery)

    if gallery.images and not change.images:
        change.images = Members(put=gallery.images)


def _read_hidden(
    column: str, cell: str, listed: list[Image], row: RowReading, gallery: "_Gallery"
) -> None:
    if cell == CLEAR:
        for image in gallery.of_view():
            image.hidden = False
        if not gallery.of_view() and not (row.change.images and row.change.images.exact):
            cause = Message("No image is shown again, since the row names none.")
            row.warn(
                "list_missing", column, cause, Message("Name them in %(images)s.", images=IMAGES)
            )
    elif cell in ("0", "1"):
        # Magento's older form has one image on a row, and a flag beside it.
        for image in listed:
            gallery.add(image).hidden = cell == "1"
    else:
        for source in filter(None, _sources(cell, row.spelling)):
            gallery.add(Image(source)).hidden = True


def _read_role(
    column: str, role: str, cells: Mapping[str, str], row: RowReading, gallery: "_Gallery"
) -> None:
    source = cells[column]
    if source in (CLEAR, NO_IMAGE):
        row.change.values.setdefault(row.store, {})[role] = None if source == CLEAR else NO_IMAGE
        return

    names = (column, role, columns.COLUMN_OF.get(role, role))
    label = next(filter(None, (cells.get(f"{name}_label") for name in names)), None)
    (position,) = row.spelling.positions(cells.get(f"{column}_position", ""), 1)
    image = gallery.add(Image(source, label=_label(label), position=position))
    image.roles = list(dict.fromkeys((*(image.roles or ()), role)))


def _listed(cells: Mapping[str, str], spelling: Spelling) -> list[Image]:
    sources = _sources(cells.get(IMAGES, ""), spelling)
    if not sources:
        return []
    labels = spelling.beside(cells.get(LABELS, ""), len(sources))
    positions = spelling.positions(cells.get(POSITIONS, ""), len(sources))
    return [
        Image(source, label=_label(label), position=position)
        for source, label, position in zip(sources, labels, positions, strict=True)
        if source
    ]


def _label(text: str | None) -> str | None:
    """An image's empty label clears, and None keeps."""
    return "" if text == CLEAR else text or None


def _sources(cell: str, spelling: Spelling) -> list[str]:
    """Split a list of images. Image services put commas inside their URLs, before the name."""
    sources: list[str] = []
    for piece in split_list(cell, spelling.separator) if cell not in ("", CLEAR, NO_IMAGE) else ():
        if sources and piece and "://" not in piece and _UNFINISHED_URL.fullmatch(sources[-1]):
            sources[-1] += spelling.separator + piece
        else:
            sources.append(piece)
    return sources


class _Gallery:
    """One store view's images. One that several columns name is one image."""

    def __init__(self, images: list[Image], store: str) -> None:
        self.images = images
        self._store = store
        self._by_source = {image.source: image for image in images if image.store == store}

    def of_view(self) -> list[Image]:
        return list(self._by_source.values())

    def add(self, new: Image) -> Image:
        if new.source not in self._by_source:
            new.store = self._store
            self._by_source[new.source] = new
            self.images.append(new)
        image = self._by_source[new.source]
        image.label = image.label or (image.label if new.label is None else new.label)
        image.position = new.position if image.position is None else image.position
        return image
