"""A rename leaves open orders' reservations under the old SKU, so their units would sell again."""

from decimal import Decimal

from msgspec.structs import replace

from skuway.magento.rest.api import Api, segment
from skuway.magento.rest.limits import cannot
from skuway.magento.rest.mirror import Mirror
from skuway.magento.salability import read_inventory
from skuway.magento.salability.stock_levels import StockLevels
from skuway.product.change import ProductChange
from skuway.product.message import Message
from skuway.product.pending import DISABLED
from skuway.product.skus import shop_key

_NOT_INDEXED = {
    "is_salable_with_reservations-no_data",
    "requested-sku-is-not-assigned-to-given-stock",
}


def refusing_reserved_rename(mirror: Mirror, change: ProductChange) -> ProductChange:
    key = shop_key(change.sku)
    product = mirror.products.get(key)
    is_renamed = change.new_sku and shop_key(change.new_sku) != key
    # The API gives no salable quantity for a disabled product, reserved or not.
    if not (product and is_renamed) or product.default.get("status") == DISABLED:
        return change

    inventory = read_inventory(mirror.shop, mirror.structure)
    with mirror.shop.connect() as connection:
        levels = StockLevels(connection, inventory, [product.id])
    level = levels[product.id]
    for stock_id in inventory.sources if level.is_managed else ():
        items = levels.source_items(level, stock_id)
        unreserved = sum(quantity for quantity, status in items if status) - level.threshold
        if not items or unreserved <= 0:
            continue
        salable = _salable_quantity(mirror.fetcher.api, product.sku, stock_id)
        if salable is not None and salable < unreserved:
            problem = cannot(Message("a new SKU for a product with open orders"), "sku")
            problem = replace(problem, remedy=Message("Rename it once they are shipped."))
            return replace(change, problems=[*change.problems, problem])
    return change


def _salable_quantity(api: Api, sku: str, stock_id: int) -> Decimal | None:
    """Magento also answers 0 for a product that its stock index lacks, and that nobody can buy."""
    place = f"{segment(sku)}/{stock_id}"
    if quantity := api.get(f"inventory/get-product-salable-quantity/{place}"):
        return Decimal(quantity)
    errors = api.get(f"inventory/is-product-salable-for-requested-qty/{place}/1")["errors"]
    return None if any(one["code"] in _NOT_INDEXED for one in errors) else Decimal(0)
