"""Which image is a product's main one, its thumbnail and so on. Each role is an attribute."""

from skuway.magento.connection import Row
from skuway.magento.loader.batch import Product
from skuway.magento.loader.draft import Place
from skuway.product.change import Image
from skuway.product.structure import Structure
from skuway.product.validation.slots import places_of


class Roles:
    def __init__(self, structure: Structure) -> None:
        self.attributes = attributes = {
            code: one for code, one in structure.attributes.items() if one.input == "media_image"
        }
        self._structure = structure
        self._places = {
            (role.id, store.id): (code, store.code)
            for code, role in attributes.items()
            for store in structure.stores
        }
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
        held = {
            place: str(file)
            for place, file in product.stored.items()
            if file and place in self._places
        }
        stripped = {(file, store_id) for image, file, store_id in put if image.roles is not None}

        files: dict[Place, str | None] = {}
        for place, file in held.items():
            if file in gone or (is_exact and (file, place[1]) in stripped):
                files[place] = None
            elif place not in product.draft.values and not (is_exact and product.starts_afresh):
                files[place] = file
        for image, file, store_id in put:
            for code in image.roles or ():
                places = places_of(self._structure, self.attributes[code], self._stores[store_id])
                files.update(dict.fromkeys(places, file))

        labelled = {(file, store_id) for image, file, store_id in put if image.label is not None}
        for place, chosen in files.items():
            product.values[place] = chosen
            if chosen != held.get(place) or (chosen, place[1]) in labelled:
                self._set_label(product, place, details.get((chosen or "", place[1])))

    def _set_label(self, product: Product, role: Place, details: Row | None) -> None:
        if label_id := self._label_ids.get(role[0]):
            place = (label_id, role[1])
            if place not in product.draft.values:
                product.values[place] = details[0] or None if details else None
