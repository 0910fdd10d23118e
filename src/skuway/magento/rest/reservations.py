"""A rename leaves open orders' reservations under the old SKU, so their units would sell again."""

from msgspec.structs import replace

from skuway.magento.rest.api import segment
from skuway.magento.rest.limits import cannot
from skuway.magento.rest.mirror import Mirror
from skuway.magento.salability import read_inventory
from skuway.magento.salability.stock_levels import StockLevels
from skuway.product.change import ProductChange
from skuway.product.message import Message
from skuway.product.pending import DISABLED
from skuway.product.skus import shop_key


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
        path = f"inventory/get-product-salable-quantity/{segment(product.sku)}/{stock_id}"
        if items and unreserved > 0 and mirror.fetcher.api.get(path) < unreserved:
            problem = cannot(Message("a new SKU for a product with open orders"), "sku")
            problem = replace(problem, remedy=Message("Rename it once they are shipped."))
            return replace(change, problems=[*change.problems, problem])
    return change
