"""Prices by quantity, customer group and website."""

from decimal import Decimal
from functools import partial

from skuway.magento.database.connection import Row
from skuway.magento.loader.batch import Batch, existing_ids
from skuway.magento.loader.rows import OwnedRows, RowsByKey, TableSpec, merged
from skuway.product.change import Reference, TierPrice
from skuway.product.structure import Structure
from skuway.product.values import shown_number

FIELD = "tier_prices"
TIERS = TableSpec(
    "catalog_product_entity_tier_price",
    "value_id",
    "entity_id",
    ("website_id", "all_groups", "customer_group_id", "qty"),
    ("value", "percentage_value"),
)


def write(batch: Batch) -> None:
    asked = {one: members for one in batch.products if (members := one.change.tier_prices)}
    if not asked:
        return

    rows = OwnedRows(batch, TIERS, existing_ids(asked))
    for product, members in asked.items():
        before = rows.of(product.id)
        put = {_key(tier): _fields(tier, before.get(_key(tier))) for tier in members.put}
        after = merged(before, members, put, map(_key, members.remove))
        if rows.set(product.id, after):
            batch.note(product, FIELD, before, after, partial(_in_words, batch.structure))
    rows.write()


def _key(tier: TierPrice) -> Row:
    return (tier.website, int(tier.group is None), tier.group or 0, tier.quantity)


def _fields(tier: TierPrice, old: Row | None) -> Row:
    if tier.percent is None:
        return (tier.price, None)
    # Beside a discount, Magento may keep a price that it never reads.
    return old if old and old[1] == tier.percent else (Decimal(0), tier.percent)


def _in_words(structure: Structure, tiers: RowsByKey) -> list[Reference]:
    websites = {website.id: website.code for website in structure.websites if website.id}
    return [
        f"from {shown_number(least)}: "
        + (f"{shown_number(percent)}% off" if percent else shown_number(price))
        + ("" if everyone else f", {structure.customer_groups.get(group, group)}")
        + (f", {websites[website]}" if website in websites else "")
        for (website, everyone, group, least), (price, percent) in sorted(tiers.items())
    ]
