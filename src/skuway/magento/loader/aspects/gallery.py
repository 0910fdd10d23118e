"""A product's gallery, and the values that say which image has which role."""

from collections import defaultdict
from typing import NamedTuple

from skuway.magento.database.connection import Row
from skuway.magento.loader.aspects.image_roles import Roles
from skuway.magento.loader.batch import Batch, PendingProduct, existing_ids
from skuway.magento.loader.rows import OwnedRows, RowsByKey, TableSpec
from skuway.product.change import Action, Image, Members, Reference
from skuway.product.problem import Problem
from skuway.product.validation.places import find_store

FILES = "catalog_product_entity_media_gallery"
OWNERS = "catalog_product_entity_media_gallery_value_to_entity"
DETAILS = TableSpec(
    "catalog_product_entity_media_gallery_value",
    "record_id",
    "entity_id",
    ("value_id", "store_id"),
    ("label", "position", "disabled"),
)


class Entry(NamedTuple):
    id: int
    file: str
    is_video: bool


class Gallery(NamedTuple):
    """What a product's gallery will be."""

    files: list[str]
    details: dict[tuple[str, int], Row]
    """Label, position and whether it is hidden, by file and store view."""


def write(batch: Batch) -> None:
    """Write galleries. Roles are put among the product's values, which are written later."""
    products = [product for product in batch.products if product.change.images is not None]
    if not products:
        return

    entries = _entries(batch, existing_ids(products))
    details = OwnedRows(batch, DETAILS, existing_ids(products))
    roles = Roles(batch.structure)

    changed: dict[PendingProduct, Gallery] = {}
    for product in products:
        before = _gallery(entries[product.id], details.of(product.id))
        after = _gallery_after(batch, roles, product, entries[product.id], before)
        if after.details != before.details or set(after.files) != set(before.files):
            batch.note(product, "images", before, after, _in_words)
            changed[product] = after

    _write(batch, entries, details, changed)


def _entries(batch: Batch, ids: list[int]) -> dict[int, list[Entry]]:
    entries = defaultdict(list)
    if ids:
        for product_id, id_, file, kind in batch.connection.rows(
            f"SELECT entity_id, value_id, value, media_type FROM {{{OWNERS}}}"
            f" JOIN {{{FILES}}} USING (value_id) WHERE entity_id IN ? ORDER BY value_id",
            ids,
        ):
            entries[product_id].append(Entry(id_, file or "", kind != "image"))
    return entries


def _first_ids(entries: list[Entry]) -> dict[str, int]:
    return {entry.file: entry.id for entry in reversed(entries)}


def _gallery(entries: list[Entry], details: RowsByKey) -> Gallery:
    files = {id_: file for file, id_ in _first_ids(entries).items()}
    return Gallery(
        list(dict.fromkeys(entry.file for entry in entries)),
        {(files[id_], store_id): row for (id_, store_id), row in details.items() if id_ in files},
    )


def _gallery_after(
    batch: Batch, roles: Roles, product: PendingProduct, entries: list[Entry], before: Gallery
) -> Gallery:
    members, files = product.change.images or Members(), product.draft.files or []
    product.warnings += [file for file in files[: len(members.put)] if isinstance(file, Problem)]
    placed = list(zip((*members.put, *members.remove), files, strict=True))
    put, remove = (
        [
            (image, file, find_store(batch.structure, image.store).id)
            for image, file in part
            if isinstance(file, str)
        ]
        for part in (placed[: len(members.put)], placed[len(members.put) :])
    )

    # If an image cannot be fetched, keep the product's present images.
    is_exact = members.exact and len(put) == len(members.put)
    gone = {file for _, file, store_id in remove if store_id == 0}
    if is_exact:
        gone.update(entry.file for entry in entries if not entry.is_video)
    gone.difference_update(file for _, file, _ in put)

    dropped = {(file, store_id) for _, file, store_id in remove}
    if is_exact and product.change.action is Action.REPLACE:
        dropped.update(key for key in before.details if key[1])
    after = Gallery(
        [file for file in before.files if file not in gone],
        {
            key: row
            for key, row in before.details.items()
            if key[0] not in gone and not (key[1] and key in dropped)
        },
    )
    for image, file, store_id in put:
        _put(after, image, file, store_id)
    if is_exact:
        _keep_order(after, [(image, file) for image, file, store_id in put if store_id == 0])

    roles.assign(product, put, gone, before.details, after.details, is_exact)
    return after


def _put(gallery: Gallery, image: Image, file: str, store_id: int) -> None:
    details = gallery.details
    is_new = file not in gallery.files
    if is_new:
        gallery.files.append(file)
        last = max((row[1] or 0 for (_, view), row in details.items() if view == 0), default=0)
        details[file, 0] = (None, last + 1, 0)

    if (image.label, image.position, image.hidden) == (None, None, None):
        return
    default = details.get((file, 0), (None, None, 0))
    label, position, hidden = details.get((file, store_id), default)
    if image.label is not None and (image.label or label):
        label = image.label or None
    details[file, store_id] = (
        label,
        position if image.position is None else image.position,
        hidden if image.hidden is None else int(image.hidden),
    )


def _keep_order(gallery: Gallery, listed: list[tuple[Image, str]]) -> None:
    """A whole gallery without positions is shown in the order of its list."""
    files = [
        file for file in dict.fromkeys(one for _, one in listed) if (file, 0) in gallery.details
    ]
    held = [gallery.details[file, 0][1] or 0 for file in files]
    if held != sorted(held) and all(image.position is None for image, _ in listed):
        for position, file in enumerate(files, 1):
            label, _, hidden = gallery.details[file, 0]
            gallery.details[file, 0] = (label, position, hidden)


def _write(
    batch: Batch,
    entries: dict[int, list[Entry]],
    details: OwnedRows,
    changed: dict[PendingProduct, Gallery],
) -> None:
    ids = {product: _first_ids(entries[product.id]) for product in changed}
    new = [(one, file) for one in changed for file in changed[one].files if file not in ids[one]]
    attribute_id = batch.structure.attributes["media_gallery"].id
    rows = [(attribute_id, file, "image") for _, file in new]
    new_ids = batch.insert_each(FILES, ("attribute_id", "value", "media_type"), rows)
    for (product, file), id_ in zip(new, new_ids, strict=True):
        ids[product][file] = id_
    batch.insert(OWNERS, ("value_id", "entity_id"), [(ids[one][file], one.id) for one, file in new])

    removed = []
    for product, gallery in changed.items():
        own = entries[product.id]
        removed += [(product.id, entry.id) for entry in own if entry.file not in gallery.files]
        twins = {one.id for one in own if one.file in gallery.files} - set(ids[product].values())
        wanted = {key: row for key, row in details.of(product.id).items() if key[0] in twins}
        for (file, store_id), row in gallery.details.items():
            wanted[ids[product][file], store_id] = row
        details.set(product.id, wanted)
    details.write()

    remove_entries(batch, removed)


def remove_entries(batch: Batch, entries: list[Row]) -> None:
    """Take entries, given as product id and entry id, out of galleries. Their files stay."""
    if not entries:
        return

    product_ids, ids = zip(*entries, strict=True)
    owners = batch.connection.rows(
        f"SELECT entity_id, value_id FROM {{{OWNERS}}} WHERE value_id IN ?", ids
    )
    shared = {id_ for _, id_ in set(owners) - set(entries)}
    batch.delete(FILES, "value_id", set(ids) - shared)
    for product_id, id_ in zip(product_ids, ids, strict=True):
        if id_ in shared:
            statement = f"DELETE FROM {{{OWNERS}}} WHERE entity_id = ? AND value_id = ?"
            batch.execute(statement, product_id, id_)


def _in_words(gallery: Gallery) -> list[Reference]:
    return [
        file
        + (f' "{label}"' if label else "")
        + (", hidden" if hidden else "")
        + (f", in store view {store_id}" if store_id else "")
        for (file, store_id), (label, _, hidden) in sorted(
            gallery.details.items(), key=lambda item: (item[0][1], item[1][1] or 0)
        )
    ]
