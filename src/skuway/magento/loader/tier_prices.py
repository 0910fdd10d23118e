"""Prices by quantity, customer group and website."""

from decimal import ROUND_HALF_UP, Decimal
from functools import partial

from skuway.magento.connection import Row
from skuway.magento.loader.amounts import plain, quantity
from skuway.magento.loader.batch import Batch, existing_ids
from skuway.magento.loader.placement import website_id
from skuway.magento.loader.rows import Layout, OwnedRows, RowsByKey, merged
from skuway.product.change import Members, ProductChange, Reference, TierPrice
from skuway.product.structure import Scope, Structure
from skuway.product.values import choices, number, refusal, shown

FIELD = "tier_prices"
TIERS = Layout(
    "catalog_product_entity_tier_price",
    "value_id",
    "entity_id",
    ("website_id", "all_groups", "customer_group_id", "qty"),
    ("value", "percentage_value"),
)
_TYPES_WITHOUT = ("configurable", "grouped")


def check(structure: Structure, change: ProductChange) -> None:
    if members := change.tier_prices:
        change.tier_prices = Members(
            [_priced(structure, tier) for tier in members.put],
            [_located(structure, tier) for tier in members.remove],
            members.exact,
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
        if product.type_id in _TYPES_WITHOUT and put and after != before:
            cause = f"A {product.type_id} product has no tier prices, so they were left out."
            product.warn("not_for_this_type", FIELD, cause, "Give them to its children.")
        elif rows.set(product.id, after):
            batch.note(product, FIELD, before, after, partial(_in_words, batch.structure))
    rows.write()


def _located(structure: Structure, tier: TierPrice) -> TierPrice:
    return TierPrice(
        quantity(FIELD, tier.quantity),
        website=website_id(structure, tier.website, FIELD),
        group=None if tier.group is None else _group_id(structure, tier.group),
    )


def _priced(structure: Structure, given: TierPrice) -> TierPrice:
    tier = _located(structure, given)
    if not tier.quantity:
        raise refusal("bad_tier_price", FIELD, "A tier price starts at a quantity above 0.")
    if tier.website and structure.attributes["price"].scope is Scope.GLOBAL:
        cause = "The shop has one price for all websites, and this tier price is for one of them."
        raise refusal("bad_tier_price", FIELD, cause, "Give it for all websites.")

    if given.percent:
        percent = number(FIELD, given.percent)
        if percent > 100:
            raise refusal("bad_tier_price", FIELD, f"A discount of {percent}% is more than all.")
        tier.percent = percent.quantize(Decimal("0.01"), ROUND_HALF_UP)
    elif given.price is not None:
        tier.price = number(FIELD, given.price)
    else:
        raise refusal("bad_tier_price", FIELD, "A tier price needs a price or a discount above 0.")
    return tier


def _group_id(structure: Structure, reference: Reference) -> int:
    for id_, name in structure.customer_groups.items():
        if reference == id_ or str(reference).strip().casefold() == name.casefold():
            return id_
    raise refusal(
        "unknown_customer_group",
        FIELD,
        f"{shown(reference)} is not a customer group.",
        choices(list(structure.customer_groups.values())),
    )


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
        f"from {plain(least)}: {f'{plain(percent)}% off' if percent else plain(price)}"
        + ("" if everyone else f", {structure.customer_groups.get(group, group)}")
        + (f", {websites[website]}" if website in websites else "")
        for (website, everyone, group, least), (price, percent) in sorted(tiers.items())
    ]
