"""Finding out that the indexers are on schedule, which no route says.

The storefront's route for prices reads the price index. If that still has a product's old price
after Magento was asked to index it, the index waits for the cron.
"""

from contextlib import suppress
from typing import NamedTuple

from skuway.magento.database.connection import ShopUnavailable
from skuway.magento.rest.api import Api, ApiRefused
from skuway.product.structure import Store

MOST_TRIES = 5


class Sample(NamedTuple):
    sku: str
    store: Store
    indexed_price: float


def take_sample(api: Api, candidates: list[tuple[str, Store]]) -> Sample | None:
    """Among products about to get a new default price, find one that shoppers see at that price."""
    with suppress(ApiRefused, ShopUnavailable):
        for sku, store in candidates[:: len(candidates) // MOST_TRIES + 1]:
            prices = api.ask("products/base-prices-information", {"skus": [sku]})
            if not any(one["store_id"] for one in prices) and (price := _indexed(api, sku, store)):
                return Sample(sku, store, price)
    return None


def is_still_indexed(api: Api, sample: Sample) -> bool:
    with suppress(ApiRefused, ShopUnavailable):
        return _indexed(api, sample.sku, sample.store) == sample.indexed_price
    return False


def _indexed(api: Api, sku: str, store: Store) -> float | None:
    where = "searchCriteria[filter_groups][0][filters][0]"
    query = {f"{where}[field]": "sku", f"{where}[value]": sku, "searchCriteria[pageSize]": 1}
    # The currency only formats texts that are not read.
    query |= {"storeId": store.id, "currencyCode": "USD"}
    reply = api.get("products-render-info", store.code, query)
    return next((one["price_info"]["regular_price"] for one in reply["items"] or ()), None)
