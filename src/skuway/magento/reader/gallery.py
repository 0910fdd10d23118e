"""Images. Each has an entry for the default scope, and one for each view that overrides it."""

from collections import defaultdict

from skuway.magento.reader.batch import Batch
from skuway.product.change import ADMIN, Image, Members

Gallery = dict[tuple[str, str], Image]
"""By store view code and file."""


def read_images(batch: Batch) -> None:
    galleries = _galleries(batch)
    if galleries:
        _add_roles(batch, galleries)

    for id_, product in batch.products.items():
        product.images = Members(list(galleries.get(id_, {}).values()), exact=True)


def _galleries(batch: Batch) -> dict[int, Gallery]:
    stores = batch.store_codes()
    galleries: dict[int, Gallery] = defaultdict(dict)
    for id_, file, store_id, label, position, hidden in batch.connection.rows(
        "SELECT e.entity_id, g.value, COALESCE(v.store_id, 0), v.label, v.position, v.disabled"
        " FROM {catalog_product_entity_media_gallery_value_to_entity} e"
        " JOIN {catalog_product_entity_media_gallery} g ON g.value_id = e.value_id"
        " LEFT JOIN {catalog_product_entity_media_gallery_value} v"
        "  ON v.value_id = e.value_id AND v.entity_id = e.entity_id"
        " WHERE e.entity_id IN ? AND g.value IS NOT NULL ORDER BY 1, 3, v.position, g.value_id",
        batch.ids(),
    ):
        gallery = galleries[id_]
        gallery.setdefault((ADMIN, file), Image(file, roles=[]))
        if store := stores.get(store_id):
            gallery[store, file] = Image(
                file,
                label=label or None,
                position=position,
                roles=[] if store == ADMIN else None,
                hidden=bool(hidden),
                store=store,
            )
    return galleries


def _add_roles(batch: Batch, galleries: dict[int, Gallery]) -> None:
    stores = batch.store_codes()
    attributes = batch.structure.attributes.values()
    roles = {one.id: one.code for one in attributes if one.input == "media_image"}

    labels = {
        role: label
        for role, code in roles.items()
        if (label := batch.structure.attributes.get(f"{code}_label"))
    }

    rows = batch.connection.rows(
        "SELECT entity_id, store_id, attribute_id, value"
        " FROM {catalog_product_entity_varchar by entity_id}"
        " WHERE entity_id IN ? AND attribute_id + 0 IN ? ORDER BY 1, 2, 3",
        list(galleries),
        [*roles, *(label.id for label in labels.values())],
    )
    texts = {(id_, store_id, attribute_id): text for id_, store_id, attribute_id, text in rows}

    for id_, store_id, role, file in rows:
        store = stores.get(store_id)
        if store and role in roles and (ADMIN, file) in galleries[id_]:
            image = galleries[id_].setdefault((store, file), Image(file, store=store))
            image.roles = [*(image.roles or ()), roles[role]]

            # A role's label is a value of its own only where it is not the image's.
            label = labels.get(role)
            text = label and texts.get((id_, store_id, label.id))
            if label and text and text != image.label:
                batch.products[id_].values.setdefault(store, {})[label.code] = text
