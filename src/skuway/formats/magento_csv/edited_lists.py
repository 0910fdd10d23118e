"""The lists in an edited row of our export: an edited list replaces the product's.

A list may have others beside it, such as positions or labels. An edit to one of those changes
only what it says, and an unedited one is left out, since it may no longer line up.
"""

from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from skuway.formats.cells import CLEAR
from skuway.formats.magento_csv import columns, scoped
from skuway.formats.magento_csv.context import RowReading, without_separators
from skuway.product.change import ADMIN, Category, Image, Members, ProductChange
from skuway.product.compounds import as_translation, as_whole, parts, translated, with_parts

_IMAGES, _LABELS, _IMAGE_POSITIONS, _HIDDEN, _ = columns.GALLERY
_VARIATIONS, _AXIS_LABELS, _ = columns.CONFIGURABLE
_BUNDLE, _BUNDLE_POSITIONS = columns.BUNDLE
_GROUPED, _GROUPED_POSITIONS = columns.GROUPED
_LINKS, _SAMPLES = columns.DOWNLOADS
(_CUSTOM_OPTIONS,) = columns.CUSTOM_OPTIONS

_LINK_TYPE_OF = {f"{kind}_skus": kind for kind in ("related", "crosssell", "upsell", "associated")}
_FIELD_OF = {
    columns.WEBSITES[0]: "websites",
    columns.CATEGORIES[0]: "categories",
    columns.TIER_PRICES[0]: "tier_prices",
    columns.SOURCES[0]: "sources",
    _IMAGES: "images",
    _VARIATIONS: "variants",
    _BUNDLE: "bundle",
    _CUSTOM_OPTIONS: "custom_options",
    _LINKS: "download_links",
    _SAMPLES: "download_samples",
}
_LIST_OF = {
    **{f"{kind}_position": column for column, kind in _LINK_TYPE_OF.items()},
    **dict.fromkeys((_LABELS, _IMAGE_POSITIONS, _HIDDEN), _IMAGES),
    columns.CATEGORIES[1]: columns.CATEGORIES[0],
    _BUNDLE_POSITIONS: _BUNDLE,
}
"""For each column that stands beside a list, that list's column."""
_FREE_TEXTS = ("title", "sku", "url", "file", "sample_url", "sample_file")
_TRANSLATED = {_CUSTOM_OPTIONS: "custom_options", _AXIS_LABELS: "axes"}


def cells_to_read(
    edited: Mapping[str, str], cells: Mapping[str, str], store: str
) -> dict[str, str]:
    """Return the edited cells, with the lists that they stand beside."""
    read = dict(edited)
    for column, cell in edited.items():
        if column in _LIST_OF:
            read.setdefault(_LIST_OF[column], cells.get(_LIST_OF[column], ""))
            if cell == CLEAR:
                del read[column]
        elif store != ADMIN and (column in _TRANSLATED or (column, cell) == (_IMAGES, CLEAR)):
            # `settle` takes these from the whole product, where they stand with their members.
            del read[column]
    return read


def settle(edited: Mapping[str, str], whole: ProductChange, row: RowReading) -> None:
    """Make the lists that were just read from these cells say what the edit means."""
    edits = row.change
    if not edited.keys().isdisjoint((_LABELS, _HIDDEN)):
        _complete_images(edited, row)
    if row.store != ADMIN:
        _settle_view(edited, whole, row)
        return

    for column in edited:
        if members := _members(edits, column):
            members.exact = True

    for column in (_BUNDLE, _LINKS, _SAMPLES):
        # These cells also hold every store view's title and every website's price.
        if column in edited and (members := _members(edits, column)):
            members.put = list(map(as_whole, members.put))
    if _CUSTOM_OPTIONS in edited and edits.custom_options:
        edits.custom_options.put = list(map(_all_said, edits.custom_options.put))
    if _VARIATIONS in edited and edits.axes and edits.variants and edits.variants.put:
        edits.axes.exact = True
    for tax in edits.fixed_taxes.put if edits.fixed_taxes else ():
        tax.whole = True
    _keep_only_positions(edited, edits)


def restore(edits: ProductChange, exported: ProductChange) -> None:
    """Put back what the export had to leave out of a cell, since it held a separator."""
    if edits.categories and edits.categories.exact and edits.categories.put and exported.categories:
        edits.categories.put += [
            Category(one.reference) for one in exported.categories.put if _is_left_out(one)
        ]
    if edits.images and edits.images.exact and edits.images.put and exported.images:
        edits.images.put += [Image(one.source) for one in exported.images.put if "," in one.source]

    for field in ("custom_options", "bundle", "download_links", "download_samples"):
        if (members := getattr(edits, field)) and (before := getattr(exported, field)):
            texts = {
                without_separators(text): text
                for member in scoped.flattened(before.put)
                for text in _texts(member).values()
            }
            for member in scoped.flattened(members.put):
                for (name, store), text in _texts(member).items():
                    if store:
                        member.titles[store] = texts.get(text, text)
                    else:
                        setattr(member, name, texts.get(text, text))


def _texts(member: Any) -> dict[tuple[str, str | None], str]:
    """Return a member's free texts, by field and store view."""
    own = {(name, None): getattr(member, name, None) for name in _FREE_TEXTS}
    titles = {("titles", store): text for store, text in getattr(member, "titles", {}).items()}
    return {place: text for place, text in {**own, **titles}.items() if text}


def _members(change: ProductChange, column: str) -> Members[Any] | None:
    if column in _LINK_TYPE_OF:
        return change.links.get(_LINK_TYPE_OF[column])
    return getattr(change, _FIELD_OF[column]) if column in _FIELD_OF else None


def _is_left_out(category: Category) -> bool:
    return isinstance(category.reference, int) or "," in "".join(category.reference)


def _all_said(member: Any) -> Any:
    """A key that was taken out of an exported record is cleared."""
    return replace(with_parts(member, list(map(_all_said, parts(member)))), unsaid=[])


def _keep_only_positions(edited: Mapping[str, str], edits: ProductChange) -> None:
    if _BUNDLE not in edited and edits.bundle:
        edits.bundle.put = [
            replace(option, selections=[], titles={}, unsaid=["type", "required"])
            for option in edits.bundle.put
        ]
    if _GROUPED not in edited and (members := _members(edits, _GROUPED)):
        members.put = [replace(link, quantity=None) for link in members.put]


def _complete_images(edited: Mapping[str, str], row: RowReading) -> None:
    """An image that an edited list no longer labels or hides loses its label, or is shown."""
    for image in row.change.images.put if row.change.images else ():
        if image.store == row.store:
            if _LABELS in edited:
                image.label = image.label or ""
            if _HIDDEN in edited:
                image.hidden = bool(image.hidden)


def _settle_view(edited: Mapping[str, str], whole: ProductChange, row: RowReading) -> None:
    edits, view = row.change, scoped.view_of(row.store, row.spelling.structure)
    for column, field in _TRANSLATED.items():
        if column not in edited:
            continue
        edits.problems += [
            one
            for one in whole.problems
            if one.origin == row.origin and column in (one.field or "")
        ]
        if members := getattr(whole, field):
            earlier = getattr(edits, field) or Members()
            in_view = [_only_in(view, member) for member in members.put]
            setattr(edits, field, replace(earlier, put=translated(earlier.put, in_view, False)))

    if _IMAGES in edited and whole.images:
        listed = {image.source for image in whole.images.put if image.store == row.store}
        edits.images = edits.images or Members()
        edits.images.remove += [
            Image(image.source, store=row.store)
            for image in whole.images.put
            if image.store == ADMIN and image.source not in listed
        ]


def _only_in(view: scoped.View, member: Any) -> Any:
    """Return a member's title and price in one store view, cleared where it has none."""
    titles = {view.store: member.titles.get(view.store)}
    prices = {view.website: getattr(member, "prices", {}).get(view.website)}
    inner = [_only_in(view, part) for part in parts(member)]
    return as_translation(with_parts(member, inner), titles, prices)
