"""Gallery entries and their roles."""

from msgspec.structs import replace

from skuway.product.change import Image, Members, ProductChange
from skuway.product.message import Message
from skuway.product.structure import Structure
from skuway.product.validation.amounts import optional_count
from skuway.product.validation.members import mapped
from skuway.product.validation.places import Place, Stored, find_store
from skuway.product.validation.text import storable_text
from skuway.product.values import choices, refusal, shown

NO_IMAGE = "no_selection"

_LABELS = "catalog_product_entity_media_gallery_value"


class ImageRules:
    def __init__(self, structure: Structure) -> None:
        self._structure = structure
        self._roles = {
            code: one for code, one in structure.attributes.items() if one.input == "media_image"
        }
        self._role_places = {
            (role.id, store.id): (code, store.code)
            for code, role in self._roles.items()
            for store in structure.stores
        }

    def check(self, change: ProductChange, values: dict[Place, Stored]) -> None:
        if not self._role_places.keys().isdisjoint(values.keys()):
            self._take_roles_from_values(change, values)
        if change.images is not None:
            change.images = mapped(change.images, self._checked)

    def _take_roles_from_values(self, change: ProductChange, values: dict[Place, Stored]) -> None:
        """A role that is given as a value names an image like any other."""
        for place, (code, store) in self._role_places.items():
            if values.get(place) not in (None, NO_IMAGE):
                image = Image(str(values.pop(place)), roles=[code], store=store)
                given = change.images or Members()
                change.images = Members([*given.put, image], given.remove, given.exact)

    def _checked(self, image: Image) -> Image:
        for role in image.roles or ():
            if role not in self._roles:
                cause = Message("%(role)s is not a role for an image.", role=shown(role))
                raise refusal("unknown_image_role", "images", cause, choices(list(self._roles)))
        return replace(
            image,
            source=image.source.strip(),
            label=image.label and storable_text(self._structure, _LABELS, "images", image.label),
            position=optional_count("images", image.position),
            store=find_store(self._structure, image.store).code,
        )
