"""Fixed product taxes."""

import re

from msgspec.structs import replace

from skuway.product.change import FixedTax, Members, Reference, TaxRate
from skuway.product.compounds import compound_key
from skuway.product.message import Message
from skuway.product.structure import Attribute, Structure
from skuway.product.validation.amounts import quantity
from skuway.product.validation.candidate import Candidate
from skuway.product.validation.members import mapped
from skuway.product.validation.placement import website_id
from skuway.product.values import choices, refusal, shown

TAX_INPUT = "weee"

_WHOLE_COUNTRY = ("", "*")


def tax_attributes(structure: Structure) -> list[Attribute]:
    return [one for one in structure.attributes.values() if one.input == TAX_INPUT]


def checked(structure: Structure, members: Members[FixedTax]) -> Members[FixedTax]:
    return mapped(members, lambda tax: _checked_tax(structure, tax))


def drop_foreign_taxes(structure: Structure, product: Candidate) -> None:
    """Magento charges only the taxes that are in the product's attribute set."""
    taxes, attribute_set = product.change.fixed_taxes, structure.attribute_set(product.set_id)
    if not taxes or not attribute_set:
        return

    foreign = [tax for tax in taxes.put if tax.rates and tax.attribute not in attribute_set.codes]
    for tax in foreign:
        cause = Message(
            'The set "%(name)s" lacks this attribute, so its value was left out.',
            name=attribute_set.name,
        )
        product.warn(
            "not_in_attribute_set", tax.attribute, cause, Message("Add the attribute to the set.")
        )
    if foreign:
        rest = replace(taxes, put=[tax for tax in taxes.put if tax not in foreign])
        product.change = replace(product.change, fixed_taxes=rest)


def _checked_tax(structure: Structure, tax: FixedTax) -> FixedTax:
    attribute = structure.attribute(tax.attribute)
    if attribute is None or attribute.input != TAX_INPUT:
        cause = Message("%(attribute)s is not a fixed product tax.", attribute=shown(tax.attribute))
        remedy = choices([one.code for one in tax_attributes(structure)])
        raise refusal("unknown_fixed_tax", "fixed_taxes", cause, remedy)

    field = attribute.code
    rates: dict[object, TaxRate] = {}
    for given in tax.rates:
        rate = TaxRate(
            _country(structure, field, given.country),
            quantity(field, given.amount).normalize() + 0,
            _region(given.region),
            website_id(structure, given.website, field),
        )
        if rates.setdefault(compound_key(rate), rate) != rate:
            cause = Message(
                "The tax is given two amounts for one place in %(country)s.", country=rate.country
            )
            raise refusal("bad_fixed_tax", field, cause, Message("Keep one."))

    websites: list[Reference] = [website_id(structure, one, field) for one in tax.replaces_in]
    return replace(tax, attribute=field, rates=list(rates.values()), replaces_in=websites)


def _country(structure: Structure, field: str, given: str) -> str:
    """Magento's list of countries is that of its attribute for the country of manufacture."""
    countries = structure.attribute("country_of_manufacture")
    if countries and countries.options:
        if option := countries.option(given):
            return str(option.value)
    elif re.fullmatch("[A-Za-z]{2}", given.strip()):
        return given.strip().upper()
    cause = Message("%(given)s is not a country.", given=shown(given))
    raise refusal("unknown_country", field, cause, Message("Give its code, such as FR."))


def _region(given: Reference) -> Reference:
    """Text is a code even where it is all digits, as those of French departments are."""
    if isinstance(given, int):
        return given
    return 0 if given.strip() in (*_WHOLE_COUNTRY, "0") else given.strip()
