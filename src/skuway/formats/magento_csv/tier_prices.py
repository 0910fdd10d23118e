"""Tier prices: Magento's advanced pricing file, and Pacemaker's column."""

from collections.abc import Mapping

from skuway.formats.magento_csv import columns
from skuway.formats.magento_csv.context import Aspect, RowReading, Rows, added, joined, pairs
from skuway.formats.magento_csv.records import Record, records
from skuway.product.change import ADMIN, ProductChange, TierPrice
from skuway.product.structure import Structure

(COLUMN,) = columns.TIER_PRICES
ALL_WEBSITES = "All Websites"
ALL_GROUPS = "ALL GROUPS"


def read(cells: Mapping[str, str], row: RowReading) -> None:
    tiers = (_tier(record, row) for record in records(COLUMN, cells[COLUMN], row))
    row.change.tier_prices = added(row.change.tier_prices, cells[COLUMN], tiers)


def read_one(cells: Mapping[str, str], row: RowReading) -> None:
    named = {
        column.removeprefix("tier_price_").removeprefix("tier_"): text
        for column, text in cells.items()
    }
    row.change.tier_prices = added(row.change.tier_prices, "", [_tier(Record(named, row), row)])


def convert(change: ProductChange, rows: Rows, structure: Structure) -> None:
    if change.tier_prices:
        texts = (
            pairs(
                qty=tier.quantity,
                price=tier.price if tier.percent is None else tier.percent,
                value_type="fixed" if tier.percent is None else "discount",
                website=ALL_WEBSITES if tier.website == ADMIN else tier.website,
                customer_group=ALL_GROUPS if tier.group is None else tier.group,
            )
            for tier in change.tier_prices.put
        )
        rows[ADMIN][COLUMN] = joined(change.tier_prices, texts, "|")


def _tier(record: Record, row: RowReading) -> TierPrice:
    tier = TierPrice(row.spelling.number(record.needed("qty")))
    amount = record.needed("price")
    if record.is_percent("value_type", default=amount.endswith("%")):
        tier.percent = row.spelling.number(amount[:-1] if amount.endswith("%") else amount)
    else:
        tier.price = row.spelling.number(amount)

    # Magento writes the currency after it: "All Websites [EUR]".
    website = (record.text("website") or ALL_WEBSITES).partition(" [")[0]
    if website.lower() != ALL_WEBSITES.lower():
        tier.website = website
    group = record.text("customer_group") or ALL_GROUPS
    if group.upper() != ALL_GROUPS:
        tier.group = group
    return tier


ASPECT = Aspect(columns.TIER_PRICES, read)
ONE_A_ROW = Aspect(columns.ADVANCED_PRICING, read_one)
