"""Prices by quantity, customer group and website."""

from decimal import ROUND_HALF_UP, Decimal

from skuway.product.change import (
    Members,
    ProductChange,
    Reference,
    TierPrice,
)
from skuway.product.message import Message
from skuway.product.structure import Scope, Structure
from skuway.product.validation.amounts import quantity
from skuway.product.validation.placement import website_id
from skuway.product.values import (
    choices,
    number,
    refusal,
    shown,
)

FIELD = "tier_prices"


def check(structure: Structure, change: ProductChange) -> None:
    if members := change.tier_prices:
        change.tier_prices = Members(
            [_priced(structure, tier) for tier in members.put],
            [_located(structure, tier) for tier in members.remove],
            members.exact,
        )


def _located(structure: Structure, tier: TierPrice) -> TierPrice:
    return TierPrice(
        quantity(FIELD, tier.quantity),
        website=website_id(structure, tier.website, FIELD),
        group=None if tier.group is None else _group_id(structure, tier.group),
    )


def _priced(structure: Structure, given: TierPrice) -> TierPrice:
    tier = _located(structure, given)
    if not tier.quantity:
        raise refusal(
            "bad_tier_price", FIELD, Message("A tier price starts at a quantity above 0.")
        )
    if tier.website and structure.attributes["price"].scope is Scope.GLOBAL:
        cause = Message(
            "The shop has one price for all websites, and this tier price is for one of them."
        )
        raise refusal("bad_tier_price", FIELD, cause, Message("Give it for all websites."))

    if given.percent:
        percent = number(FIELD, given.percent)
        if percent > 100:
            raise refusal(
                "bad_tier_price",
                FIELD,
                Message("A discount of %(percent)s%% is more than all.", percent=percent),
            )
        tier.percent = percent.quantize(Decimal("0.01"), ROUND_HALF_UP).normalize() + 0
    elif given.price is not None:
        tier.price = number(FIELD, given.price)
    else:
        raise refusal(
            "bad_tier_price", FIELD, Message("A tier price needs a price or a discount above 0.")
        )
    return tier


def _group_id(structure: Structure, reference: Reference) -> int:
    for id_, name in structure.customer_groups.items():
        if reference == id_ or str(reference).strip().casefold() == name.casefold():
            return id_
    raise refusal(
        "unknown_customer_group",
        FIELD,
        Message("%(reference)s is not a customer group.", reference=shown(reference)),
        choices(list(structure.customer_groups.values())),
    )
