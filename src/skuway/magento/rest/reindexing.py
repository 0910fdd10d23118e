"""Making Magento's price index take in what the list routes do not tell it."""

from skuway.magento.rest.api import Api, OverLimit

UNREACHABLE = 99_999_999
"""The quantity and price of a tier that nobody reaches, and that no page shows."""


def reindex_now(api: Api, skus: list[str]) -> None:
    """The lists of prices do not tell an indexer that is on "update on save".

    Asked to delete a tier price that cannot exist, Magento deletes nothing, and does tell it.
    """
    if not api.indexers_on_schedule:
        _send(api, "products/tier-prices-delete", skus, -1)


def add_marker(api: Api, skus: list[str]) -> None:
    """On schedule, nothing tells the price indexer of a restock, and listings would lack it.

    A tier price that comes before the restock and goes after it enters the indexer's changelog.
    """
    _send(api, "products/tier-prices", skus, UNREACHABLE)


def remove_marker(api: Api, skus: list[str]) -> None:
    _send(api, "products/tier-prices-delete", skus, UNREACHABLE)


def _send(api: Api, path: str, skus: list[str], price: int) -> None:
    tier = {"price": price, "price_type": "fixed", "quantity": UNREACHABLE, "website_id": 0}

    def send(some: list[str]) -> None:
        prices = [tier | {"sku": sku, "customer_group": "ALL GROUPS"} for sku in some]
        try:
            api.ask(path, {"prices": prices})
        except OverLimit as error:
            api.list_size = min(api.list_size, error.limit)
            _send(api, path, some, price)

    size = api.list_size
    api.map(send, [skus[start : start + size] for start in range(0, len(skus), size)])
