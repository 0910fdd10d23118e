"""The shop's fields, attribute sets and store views, in the reader's language."""

from fastapi import Request
from msgspec import Struct
from msgspec.structs import replace

from skuway.formats import numbers
from skuway.formats.currencies import currency_marks, price_currencies
from skuway.formats.options import DecimalMark
from skuway.hub.catalog.search.fields import OF_SUPPLIERS, Field, fields_of
from skuway.hub.catalog.structure import current_structure
from skuway.hub.intake.sources import MAGENTO_FORM, all_sources
from skuway.product.change import ADMIN
from skuway.product.structure import AttributeGroup, Option, Structure
from skuway.product.validation.fixed_taxes import tax_attributes
from skuway.web.caller import Caller
from skuway.web.catalogs import translations
from skuway.web.translation import N_, language_of, translate_sentence

_NAMED_BY_THE_MERCHANT = ("attribute_set_id", "category_ids", "website_ids")


class AttributeSet(Struct):
    id: int
    name: str
    groups: list[AttributeGroup]


class StoreView(Struct):
    code: str
    name: str
    currency: str
    """Of its prices."""
    currency_marks: list[str]
    """What may stand beside a price, in lower case."""
    website_id: int


class NumberSpelling(Struct):
    """The regular expressions by which files' numbers are read, for the page to do the same."""

    with_dot: str
    with_comma: str
    no_cents: str
    space_between_thousands: str


class EditorSetup(Struct):
    fields: list[Field]
    families: list[AttributeSet]
    stores: list[StoreView]
    image_roles: list[Option]
    customer_groups: list[Option]
    fixed_taxes: list[Option]
    """The attributes that are fixed product taxes."""
    number_spelling: NumberSpelling
    can_write: bool


def layout_for(request: Request, caller: Caller) -> EditorSetup:
    """The shop gives Magento's own labels in English. The merchant's options stay as written."""
    structure = current_structure(caller.tenant)
    language = language_of(request)
    sources = [source.name for source in all_sources(caller.tenant)]

    def say(text: str) -> str:
        # Ours come first: "Enabled" is one word for a product and another for a category.
        ours = translations(language, "products").gettext(str(text)) if text else text
        return ours if ours != text else translate_sentence(text, language)

    def translated(field: Field) -> Field:
        options = field.options
        if field.code in OF_SUPPLIERS:
            options = [Option(name, name) for name in sources if name != MAGENTO_FORM]
        elif not _has_merchants_options(field, structure):
            options = [Option(option.value, say(option.label)) for option in options]
        return replace(field, label=say(field.label), options=options)

    families = [
        AttributeSet(
            one.id, one.name, [replace(group, name=say(group.name)) for group in one.groups]
        )
        for one in structure.attribute_sets
    ]
    currencies = price_currencies(structure)
    stores = [
        StoreView(
            one.code,
            say(N_("Default values")) if one.code == ADMIN else one.name,
            currencies[one.code],
            sorted(currency_marks(currencies[one.code])),
            one.website_id,
        )
        for one in structure.stores
    ]
    roles = [
        Option(one.code, say(one.label))
        for one in structure.attributes.values()
        if one.input == "media_image"
    ]
    fields = [translated(field) for field in fields_of(structure).values()]
    groups = [Option(id_, name) for id_, name in structure.customer_groups.items()]
    taxes = [Option(one.code, one.label) for one in tax_attributes(structure)]
    spelling = NumberSpelling(
        numbers.SPELLINGS[DecimalMark.DOT].pattern,
        numbers.SPELLINGS[DecimalMark.COMMA].pattern,
        numbers.NO_CENTS.pattern,
        numbers.SPACE_BETWEEN_THOUSANDS.pattern,
    )
    return EditorSetup(fields, families, stores, roles, groups, taxes, spelling, caller.can_write)


def _has_merchants_options(field: Field, structure: Structure) -> bool:
    if field.is_attribute and not field.stock_column:
        return structure.attributes[field.code].user_defined
    return field.code in _NAMED_BY_THE_MERCHANT
