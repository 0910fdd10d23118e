"""Which image is a product's main one, its thumbnail and so on. Each role is an attribute."""

from skuway.magento.connection import Row
from skuway.magento.loader.batch import Product
from skuway.magento.loader.draft import Place
from skuway.magento.loader.slots import places_of
from skuway.product.change import Image
from skuway.product.structure import Attribute, Structure


class Roles:
    def __init__(self, structure: Structure, attributes: dict[str, Attribute]) -> None:
        self._structure = structure
        self._attributes = attributes
        self._stores = {store.id: store for store in structure.stores}
        self._label_ids = {
            role.id: label.id
            for code, role in attributes.items()
            if (label := structure.attribute(f"{code}_label"))
        }

    def assign(
        self,
        product: Product,
        put: list[tuple[Image, str, int]],
        gone: set[str],
        details: dict[tuple[str, int], Row],
        is_exact: bool,
    ) -> None:
        """Set the roles that images claim, and clear those of the images that leave.

        In a whole gallery, an image that lists its roles also loses those that it does not list.
        """
        role_ids = {role.id for role in self._attributes.values()}
        held = {place: row[1] for place, row in product.stored.items() if place[0] in role_ids}
        stripped = {(file, store_id) for image, file, store_id in put if image.roles is not None}

        files: dict[Place, str | None] = {}
        for place, file in held.items():
            if file in gone or (is_exact and (file, place[1]) in stripped):
                files[place] = None
            elif place not in product.draft.values and not (is_exact and product.starts_afresh):
                files[place] = file
        for image, file, store_id in put:
            for code in image.roles or ():
                places = places_of(self._structure, self._attributes[code], self._stores[store_id])
                files.update(dict.fromkeys(places, file))

        labelled = {(file, store_id) for image, file, store_id in put if image.label is not None}
        for place, file in files.items():
            product.values[place] = file
            if file != held.get(place) or (file, place[1]) in labelled:
                self._set_label(product, place, details.get((file or "", place[1])))

    def _set_label(self, product: Product, role: Place, details: Row | None) -> None:
        if label_id := self._label_ids.get(role[0]):
            place = (label_id, role[1])
            if place not in product.draft.values:
                product.values[place] = details[0] or None if details else None
