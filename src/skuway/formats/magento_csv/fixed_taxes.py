"""Fixed product taxes, for which Magento's own import has no form.

A tax attribute's column holds a record for each country, under the keys of Magento's REST API.
Pacemaker's file of fixed product taxes has one amount on each row.
"""

from collections.abc import Mapping
from decimal import Decimal

from skuway.formats.cells import CLEAR
from skuway.formats.magento_csv.context import Aspect, RowReading, Rows, pairs
from skuway.formats.magento_csv.records import Record, records
from skuway.formats.magento_csv.scoped import view_of
from skuway.product.change import ADMIN, Action, FixedTax, Members, ProductChange, TaxRate
from skuway.product.compounds import fold_compounds
from skuway.product.message import Message
from skuway.product.structure import Structure
from skuway.product.validation.fixed_taxes import tax_attributes
from skuway.product.values import refusal, shown

_ONE_A_ROW = ("attribute_code", "country_code", "region_code", "website_code", "value")


def aspects(structure: Structure) -> list[Aspect]:
    return [Aspect((attribute.code,), read) for attribute in tax_attributes(structure)]


def is_one_a_row(header: list[str]) -> bool:
    return {"attribute_code", "country_code", "value"}.issubset(header)


def read(cells: Mapping[str, str], row: RowReading) -> None:
    ((code, cell),) = cells.items()
    website = view_of(row.store, row.spelling.structure).website if row.store != ADMIN else ADMIN
    if cell == CLEAR:
        tax = FixedTax(code, replaces_in=[website]) if row.store != ADMIN else FixedTax(code)
        tax.whole = row.store == ADMIN
    elif "=" not in cell:
        cause = Message("%(cell)s does not say in which country the tax is due.", cell=shown(cell))
        raise refusal("bad_fixed_tax", code, cause, Message("Write it like country=FR,value=1.50."))
    else:
        tax = FixedTax(code, [_rate(record, website) for record in records(code, cell, row)])
    _add(tax, row.change)


def read_one(cells: Mapping[str, str], row: RowReading) -> None:
    record = Record({column.removesuffix("_code"): cell for column, cell in cells.items()}, row)
    _add(FixedTax(record.needed("attribute"), [_rate(record, ADMIN)]), row.change)


def apply_mode(change: ProductChange, action: Action) -> None:
    """In a file of taxes, the mode applies to the taxes that it names."""
    for tax in change.fixed_taxes.put if change.fixed_taxes else ():
        tax.whole = action is Action.REPLACE
        for rate in tax.rates if action is Action.DELETE else ():
            rate.amount = Decimal(0)


def convert(change: ProductChange, rows: Rows, structure: Structure) -> None:
    codes = (
        {attribute.code for attribute in tax_attributes(structure)} if change.fixed_taxes else ()
    )
    for tax in change.fixed_taxes.put if change.fixed_taxes else ():
        if tax.attribute in codes:
            rows[ADMIN][tax.attribute] = "|".join(
                pairs(
                    country=rate.country,
                    state=rate.region or None,
                    value=rate.amount,
                    website=None if rate.website == ADMIN else rate.website,
                )
                for rate in tax.rates
            )


def _add(tax: FixedTax, change: ProductChange) -> None:
    change.fixed_taxes = fold_compounds(change.fixed_taxes or Members(), Members([tax]))


def _rate(record: Record, website: str) -> TaxRate:
    record.text("website_value")
    amount = Decimal(0) if "value" in record.cleared else record.number("value", "price")
    if amount is None:
        raise refusal(
            "missing_value",
            None,
            Message("An entry has no value."),
            Message("Give value for each."),
        )

    website_id = record.whole_number("website_id")
    return TaxRate(
        record.needed("country"),
        amount,
        record.text("state", "region") or 0,
        record.text("website") or (website if website_id is None else website_id),
    )


ONE_A_ROW = Aspect(_ONE_A_ROW, read_one)
