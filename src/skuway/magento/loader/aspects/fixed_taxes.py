"""Fixed product taxes, such as an eco-participation: an amount for each country and website."""

from copy import copy
from typing import Any

from msgspec.structs import replace

from skuway.magento.loader.batch import Batch, PendingProduct, existing_ids
from skuway.magento.loader.rows import OwnedRows, RowsByKey, TableSpec
from skuway.product.change import FixedTax, Members, Reference, TaxRate
from skuway.product.compounds import fold_compounds
from skuway.product.message import Message
from skuway.product.validation.fixed_taxes import tax_attributes
from skuway.product.values import refusal, shown, shown_number

FIELD = "fixed_taxes"
RATES = TableSpec(
    "weee_tax",
    "value_id",
    "entity_id",
    ("attribute_id", "website_id", "country", "state"),
    ("value",),
)


def find_regions(batch: Batch) -> None:
    """Put ids in place of the codes of states and provinces, or refuse the product."""
    rates = [rate for product in batch.products for rate in _rates(product) if rate.region]
    if not rates:
        return

    regions: dict[tuple[str, Reference], int] = {}
    for id_, country, code in batch.connection.rows(
        "SELECT region_id, country_id, code FROM {directory_country_region} WHERE country_id IN ?",
        {rate.country for rate in rates},
    ):
        regions[country, id_] = regions[country, (code or "").casefold()] = id_
        regions.setdefault((country, str(id_)), id_)

    def with_id(tax: FixedTax, rate: TaxRate) -> TaxRate:
        region = rate.region.casefold() if isinstance(rate.region, str) else rate.region
        if region and (rate.country, region) not in regions:
            cause = Message(
                "The shop has no region %(region)s in %(country)s.",
                region=shown(rate.region),
                country=rate.country,
            )
            remedy = Message("Give its code, or none for the whole country.")
            raise refusal("unknown_region", tax.attribute, cause, remedy)
        return replace(rate, region=regions.get((rate.country, region), 0))

    def check(product: PendingProduct) -> None:
        if taxes := product.change.fixed_taxes:
            put = [
                replace(tax, rates=[with_id(tax, one) for one in tax.rates]) for tax in taxes.put
            ]
            product.change = copy(product.change)
            product.change.fixed_taxes = replace(taxes, put=put)

    batch.admit(check)


def write(batch: Batch) -> None:
    asked = {one: taxes for one in batch.products if (taxes := one.change.fixed_taxes)}
    if not asked or not (ids := {one.code: one.id for one in tax_attributes(batch.structure)}):
        return

    codes = {id_: code for code, id_ in ids.items()}
    websites = {website.id: website.code for website in batch.structure.websites}

    def in_words(rows: RowsByKey) -> list[Reference]:
        return [
            f"{codes[attribute_id]}: {shown_number(amount)} in {country}"
            + (f", region {region}" if region else "")
            + (f" [{websites[website]}]" if website else "")
            for (attribute_id, website, country, region), (amount,) in rows.items()
        ]

    rows = OwnedRows(batch, RATES, existing_ids(asked))
    for product, taxes in asked.items():
        before = {
            key: row for key, row in rows.of(product.id).items() if key[0] in codes and row[0]
        }
        after: RowsByKey = {
            (ids[tax.attribute], rate.website, rate.country, rate.region): (rate.amount,)
            for tax in fold_compounds(_as_members(before, codes), taxes).put
            for rate in tax.rates
        }
        if after != before:
            rows.set(product.id, after)
            batch.note(product, FIELD, before, after, in_words)
    rows.write()


def _rates(product: PendingProduct) -> list[TaxRate]:
    taxes = product.change.fixed_taxes
    return [rate for tax in taxes.put for rate in tax.rates] if taxes else []


def _as_members(rows: RowsByKey, codes: dict[int, str]) -> Members[Any]:
    taxes: dict[int, FixedTax] = {}
    for (attribute_id, website, country, region), (amount,) in rows.items():
        tax = taxes.setdefault(attribute_id, FixedTax(codes[attribute_id], whole=True))
        tax.rates.append(TaxRate(country, amount, region, website))
    return Members(list(taxes.values()), exact=True)
