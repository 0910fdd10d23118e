"""Which image is a product's main one, its thumbnail and so on. Each role is an attribute."""

from skuway.magento.database.connection import Row
from skuway.magento.loader.batch import PendingProduct
from skuway.magento.loader.draft import Place
from skuway.product.change import Image
from skuway.product.structure import Structure
from skuway.product.validation.places import places_of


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
        product: PendingProduct,
        put: list[tuple[Image, str, int]],
        gone: set[str],
        earlier: dict[tuple[str, int], Row],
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
        labelled: set[Place] = set()
        for image, file, store_id in put:
            for code in image.roles or ():
                places = places_of(self._structure, self.attributes[code], self._stores[store_id])
                files.update(dict.fromkeys(places, file))
                labelled.update(places if image.label is not None else ())

        for place, chosen in files.items():
            product.values[place] = chosen
            label_place = (self._label_ids.get(place[0], 0), place[1])
            if not label_place[0] or label_place in product.draft.values:
                continue

            # A role's own label stays as long as its image does. Any other follows the gallery's.
            entry = (chosen or "", place[1])
            old, new = _label(earlier.get(entry)), _label(details.get(entry))
            follows = old != new and (product.stored.get(label_place) or old) == old
            if (
                chosen != held.get(place)
                or product.starts_afresh
                or (follows and place in labelled)
            ):
                product.values[label_place] = new


def _label(details: Row | None) -> str | None:
    return details[0] or None if details else None
