"""Reading only the prices and stock of products that are on sale, and stay so.

Listing a product costs the shop more than writing its price and quantity. Where many changes name
nothing else, the mirror gets a sketch of each product, under an id that is made up.
"""

from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from itertools import count

from skuway.magento.rest.api import Api, Filter, Json, among
from skuway.magento.rest.fetching import Fetched, listed_prices
from skuway.magento.rest.mirror import Mirror
from skuway.product.change import DEFAULT_SOURCE, Action, ProductChange, sku_key
from skuway.product.fields import flatten
from skuway.product.pending import DISABLED, ENABLED
from skuway.product.structure import Structure

FEWEST = 50
"""Fewer are read whole, which also gives their ids."""


def add_sketches(mirror: Mirror, changes: Sequence[ProductChange]) -> None:
    structure, api = mirror.structure, mirror.fetcher.api
    if len(changes) < FEWEST or not structure.sources or not all(map(_is_plain, changes)):
        return

    skus = [change.sku for change in changes if _stays_on_sale(change)]
    sources = defaultdict(list)
    for item in mirror.fetcher.source_items(skus):
        sources[sku_key(item["sku"])].append(item)
    stocked = {
        key: item
        for key in sources.keys() & map(sku_key, skus)
        for item in sources[key]
        if item["source_code"] == DEFAULT_SOURCE and item["status"] and item["quantity"] > 0
    }

    skus = [item["sku"] for item in stocked.values()]
    prices = _default_prices(api, "base-prices", skus)
    has_list = "special_price" in listed_prices(structure, "simple")
    special_prices = _default_prices(api, "special-price", skus) if has_list else {}
    disabled = _disabled(api, skus)

    ids = count(-1, -1)
    mirror.assume(
        [
            _sketch(structure, next(ids), item, prices[key], special_prices.get(key))
            for key, item in stocked.items()
            if key in prices and key not in disabled
        ],
        [item for items in sources.values() for item in items],
    )


def _is_plain(change: ProductChange) -> bool:
    """No such change names another product, which would need its real id."""
    names = flatten(change).keys() <= {"price", "stock.qty", "stock.is_in_stock"}
    return names and change.action is Action.UPSERT and not (change.new_sku or change.edits)


def _stays_on_sale(change: ProductChange) -> bool:
    fields = flatten(change)
    quantity = fields.get("stock.qty", 1)
    has_some = isinstance(quantity, int | Decimal) and quantity > 0
    is_in_stock = str(fields.get("stock.is_in_stock", 1)) == "1"
    return has_some and is_in_stock and fields.get("price", 0) is not None


def _default_prices(api: Api, kind: str, skus: list[str]) -> dict[str, object]:
    def read(start: int) -> list[Json]:
        return list(api.ask(f"products/{kind}-information", {"skus": skus[start : start + 200]}))

    found = (one for some in api.map(read, range(0, len(skus), 200)) for one in some)
    return {sku_key(str(one["sku"])): one.get("price") for one in found if not one["store_id"]}


def _disabled(api: Api, skus: list[str]) -> set[str]:
    def read(some: Filter) -> list[Json]:
        return list(api.search("products", [some, is_disabled], order="entity_id"))

    is_disabled = Filter("status", DISABLED)
    found, total = api.page("products", [is_disabled], size=FEWEST)
    if total > len(found):
        found = [one for some in api.map(read, among("sku", skus)) for one in some]
    return {sku_key(one["sku"]) for one in found}


def _sketch(structure: Structure, id_: int, item: Json, price: object, special: object) -> Fetched:
    product = {
        "id": id_,
        "sku": item["sku"],
        "type_id": "simple",
        "attribute_set_id": structure.default_attribute_set_id,
        "status": ENABLED,
        "price": price,
        "custom_attributes": [{"attribute_code": "special_price", "value": special}],
        "extension_attributes": {"website_ids": [one.id for one in structure.websites if one.id]},
    }
    # Magento applies the product's real threshold when it takes the source item.
    stock = {"product_id": id_, "stock_id": 1, "qty": item["quantity"], "is_in_stock": 1}
    return Fetched(product, stock_item=stock | {"use_config_min_qty": 0, "min_qty": 0})
