"""Tier prices: Magento's advanced pricing file, and Pacemaker's column."""

from collections.abc import Mapping

from skuway.formats.cells import CLEAR, cannot_be_cleared
from skuway.formats.magento_csv import columns
from skuway.formats.magento_csv.context import (
    Aspect,
    RowReading,
    Rows,
    Spelling,
    added,
    joined,
    pairs,
)
from skuway.formats.magento_csv.records import Record, records
from skuway.product.change import ADMIN, Members, ProductChange, Reference, TierPrice
from skuway.product.structure import Structure

(COLUMN,) = columns.TIER_PRICES
ALL_WEBSITES = "All Websites"
ALL_GROUPS = "ALL GROUPS"


def read(cells: Mapping[str, str], row: RowReading) -> None:
    tiers = (_tier(record, row) for record in records(COLUMN, cells[COLUMN], row))
    row.change.tier_prices = added(row.change.tier_prices, cells[COLUMN], tiers)


def read_one(cells: Mapping[str, str], row: RowReading) -> None:
    if CLEAR in (cells.get("tier_price"), cells.get("tier_price_qty")):
        if any(cell != CLEAR for cell in cells.values()):
            raise cannot_be_cleared()
        row.change.tier_prices = Members(exact=True)
        return
    if all(cell == CLEAR for cell in cells.values()):
        return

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
    spelling, structure = row.spelling, row.spelling.structure
    tier = TierPrice(spelling.number(record.needed("qty")))

    # Magento writes the currency after it: "All Websites [EUR]".
    website = (record.text("website") or ALL_WEBSITES).partition(" [")[0]
    if structure.website(website) or website.lower() not in (ALL_WEBSITES.lower(), "all"):
        tier.website = website
    group = record.text("customer_group") or ALL_GROUPS
    if group in structure.customer_groups.values() or group.upper() not in (ALL_GROUPS, "ALL"):
        is_id = group.isdecimal() and group not in structure.customer_groups.values()
        tier.group = int(group[:10]) if is_id else group

    amount = record.needed("price")
    if record.is_percent("value_type", default=amount.endswith("%")):
        tier.percent = spelling.number(amount[:-1] if amount.endswith("%") else amount)
    else:
        tier.price = spelling.number(amount, _currency(spelling, tier.website))
    return tier


def _currency(spelling: Spelling, reference: Reference) -> str:
    website = spelling.structure.website(reference)
    views = (one for one in spelling.structure.stores if website and one.website_id == website.id)
    return spelling.currencies[next((view.code for view in views), ADMIN)]


ASPECT = Aspect(columns.TIER_PRICES, read, is_global=True)
ONE_A_ROW = Aspect(columns.ADVANCED_PRICING, read_one, is_global=True)
