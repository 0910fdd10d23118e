"""The shop's fields, families and store views, in the reader's language."""

from fastapi import Request
from msgspec import Struct
from msgspec.structs import replace

from skuway.hub.catalog.search.fields import Field, fields_of
from skuway.hub.catalog.structure import current_structure
from skuway.product.change import ADMIN
from skuway.product.structure import AttributeGroup, Option, Structure
from skuway.web.caller import Caller
from skuway.web.translation import N_, language_of, translate_sentence

_NAMED_BY_THE_MERCHANT = ("attribute_set_id", "category_ids", "website_ids")


class Family(Struct):
    id: int
    name: str
    groups: list[AttributeGroup]


class StoreView(Struct):
    code: str
    name: str
    currency: str


class Layout(Struct):
    fields: list[Field]
    families: list[Family]
    stores: list[StoreView]
    image_roles: list[Option]
    can_write: bool


def layout_for(request: Request, caller: Caller) -> Layout:
    """The shop gives Magento's own labels in English. The merchant's options stay as written."""
    structure = current_structure(caller.tenant)
    language = language_of(request)

    def say(text: str) -> str:
        return translate_sentence(text, language)

    def translated(field: Field) -> Field:
        options = field.options
        if not _has_merchants_options(field, structure):
            options = [Option(option.value, say(option.label)) for option in options]
        return replace(field, label=say(field.label), options=options)

    families = [
        Family(one.id, one.name, [replace(group, name=say(group.name)) for group in one.groups])
        for one in structure.attribute_sets
    ]
    stores = [
        StoreView(
            one.code, say(N_("Default values")) if one.code == ADMIN else one.name, one.currency
        )
        for one in structure.stores
    ]
    roles = [
        Option(one.code, say(one.label))
        for one in structure.attributes.values()
        if one.input == "media_image"
    ]
    fields = [translated(field) for field in fields_of(structure).values()]
    return Layout(fields, families, stores, roles, caller.can_write)


def _has_merchants_options(field: Field, structure: Structure) -> bool:
    if field.is_attribute:
        return structure.attributes[field.code].user_defined
    return field.code in _NAMED_BY_THE_MERCHANT
