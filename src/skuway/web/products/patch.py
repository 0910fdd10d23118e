"""The body that changes one product, and the change that it stands for."""

from typing import Annotated, Literal

from pydantic import Field

from skuway.hub.editing.edits import Edit, Editing
from skuway.hub.editing.product_edits import replacing
from skuway.product import limits, values
from skuway.product.change import (
    ADMIN,
    Axis,
    Category,
    Image,
    Link,
    Members,
    ProductChange,
    Reference,
    Variant,
)
from skuway.product.message import Message
from skuway.product.stored_images import stored_digest
from skuway.runtime.storage.installation import Tenant
from skuway.web.parameters import Body
from skuway.web.products.bodies import Name, Number, Values
from skuway.web.products.lists import Lists

LinkType = Literal["related", "crosssell", "upsell", "associated"]
Names = Annotated[list[Name], Field(max_length=limits.LIST_MEMBERS)]
Numbers = Annotated[list[Number], Field(max_length=limits.LIST_MEMBERS)]


class GivenImage(Body):
    source: Name = Field(description="One that the product has, an upload's, or a URL.")
    label: Name = ""
    roles: Names = []


class ProductPatch(Lists):
    """A list that is given replaces the one that the catalog holds."""

    version: Number | None = Field(
        None, description="The version that you saw. A field changed since is not overwritten."
    )
    store: Name = Field(ADMIN, description="The store view that `values` are for.")
    values: Values = {}
    attribute_set_id: Number | None = None
    category_ids: Numbers | None = None
    website_ids: Numbers | None = None
    images: Annotated[list[GivenImage], Field(max_length=limits.GALLERY_IMAGES)] | None = None
    links: dict[LinkType, Names] = Field({}, description="SKUs in their order, by type of link.")
    axes: Names | None = Field(None, description="The attributes by which variants differ.")
    variants: Names | None = Field(None, description="The SKUs of a configurable's children.")

    def as_change(self, editing: Editing, held: ProductChange) -> ProductChange:
        change = editing.change(Edit(held.sku, self.values, self.store))
        change.attribute_set = self.attribute_set_id or change.attribute_set
        self.put_lists_in(change)

        if self.category_ids is not None:
            categories = [Category(one) for one in self.category_ids]
            change.categories = replacing(held.categories, categories)
        if self.website_ids is not None:
            websites: list[Reference] = list(self.website_ids)
            change.websites = replacing(held.websites, websites)
        if self.images is not None:
            change.images = _gallery(editing.catalog.tenant, held, self.images)
        if self.axes is not None:
            axes = [Axis(code, position=place) for place, code in enumerate(self.axes)]
            change.axes = replacing(held.axes, axes)
        if self.variants is not None:
            variants = [Variant(values.checked_sku(sku)) for sku in self.variants]
            change.variants = replacing(held.variants, variants)

        for link_type, skus in self.links.items():
            links = [Link(values.checked_sku(sku), place) for place, sku in enumerate(skus, 1)]
            change.links[link_type] = replacing(held.links.get(link_type), links)
        return change


def _gallery(tenant: Tenant, held: ProductChange, given: list[GivenImage]) -> Members[Image]:
    """Store views keep their own labels and roles for the images that stay."""
    earlier = held.images.put if held.images else []
    for source in {one.source for one in given} - {one.source for one in earlier}:
        _check_source(tenant, source)

    images = [
        Image(one.source, label=one.label, position=place, roles=one.roles)
        for place, one in enumerate(given, 1)
    ]
    sources = {image.source for image in images}
    of_stores = [one for one in earlier if one.store != ADMIN and one.source in sources]
    return replacing(held.images, [*images, *of_stores])


def _check_source(tenant: Tenant, source: str) -> None:
    if source.lower().startswith(("http://", "https://")):
        return
    try:
        tenant.files.size(stored_digest(source) or "")
    except FileNotFoundError:
        cause = Message("%(source)s is no uploaded image and no URL.", source=values.shown(source))
        raise values.refusal("unknown_image", "images", cause, "Upload it again.") from None
