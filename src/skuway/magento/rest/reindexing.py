"""Making Magento's indexers take in what the list routes do not tell them."""

from collections.abc import Callable
from decimal import Decimal
from functools import partial
from typing import Any

from skuway.magento.rest.api import Api, OverLimit
from skuway.product.skus import shop_key
from skuway.product.values import SMALLEST_STEP

_NO_SUCH_TIER = {
    "price": -1,
    "price_type": "fixed",
    "quantity": 99_999_999,
    "website_id": 0,
    "customer_group": "ALL GROUPS",
}


def reindex_now(api: Api, skus: list[str]) -> None:
    """The lists of prices do not tell an indexer that is on "update on save".

    Asked to delete a tier price that cannot exist, Magento deletes nothing, and does tell it.
    """

    def send(some: list[str]) -> None:
        prices = [_NO_SUCH_TIER | {"sku": sku} for sku in some]
        api.ask("products/tier-prices-delete", {"prices": prices})

    if not api.indexers_on_schedule:
        _in_lists(api, send, skus)


def enter_changelogs(api: Api, skus: list[str]) -> None:
    """Tell the indexers on schedule of a change that none of their triggers watches.

    Price and search would go on lacking a restocked product, and catalog rules one that has joined
    a website. All three watch the cost, which no shopper sees: move it by a millionth, and back.
    """
    _in_lists(api, partial(_move_costs, api), skus)


def _move_costs(api: Api, skus: list[str]) -> None:
    rows = api.ask("products/cost-information", {"skus": skus})
    held = {shop_key(str(row["sku"])): row for row in rows if row.get("cost") is not None}
    without = [sku for sku in skus if shop_key(sku) not in held]

    def moved(row: dict[str, Any]) -> dict[str, Any]:
        return row | {"cost": Decimal(str(row["cost"])) + SMALLEST_STEP}

    added = [{"sku": sku, "store_id": 0, "cost": SMALLEST_STEP} for sku in without]
    api.ask("products/cost", {"prices": [*map(moved, held.values()), *added]})
    if held:
        api.ask("products/cost", {"prices": list(held.values())})
    if without:
        api.ask("products/cost-delete", {"skus": without})


def _in_lists(api: Api, send: Callable[[list[str]], None], skus: list[str]) -> None:
    def within_limit(some: list[str]) -> None:
        try:
            send(some)
        except OverLimit as error:
            api.list_size = min(api.list_size, error.limit)
            _in_lists(api, send, some)

    size = api.list_size
    api.map(within_limit, [skus[start : start + size] for start in range(0, len(skus), size)])
