"""Refusing the prices and stock that depend on a setting which Skuway cannot see."""

from decimal import Decimal
from functools import partial

from skuway.magento.loader.aspects.stock_items import Item, StockItems
from skuway.magento.loader.batch import Batch, PendingProduct, existing_ids
from skuway.product.shop_config import BACKORDERS, MANAGE_STOCK, PRICE_SCOPE
from skuway.product.stock_fields import NEW_ITEM


def refuse_guesses(batch: Batch) -> None:
    """`Urls` does the same for URL rewrites."""
    config = batch.context.config
    if config.is_guess(PRICE_SCOPE):
        attributes = batch.structure.attributes.values()
        prices = {one.id: one.code for one in attributes if one.input == "price"}
        batch.admit(partial(_check_prices, batch, prices))

    if config.is_guess(BACKORDERS) or config.is_guess(MANAGE_STOCK):
        items = StockItems(batch)
        stocked = (one for one in batch.products if one.change.stock or one.change.sources)
        batch.admit(partial(_check_stock, batch, items, items.read(existing_ids(stocked))))


def _check_prices(batch: Batch, prices: dict[int, str], product: PendingProduct) -> None:
    """A store view's price is either its website's or everyone's."""
    config = batch.context.config
    for place, value in list(product.values.items()):
        attribute_id, store_id = place
        if not store_id or attribute_id not in prices or value == product.stored.get(place):
            continue
        if place not in product.stored and value == product.value((attribute_id, 0)):
            del product.values[place]
        else:
            config.require(PRICE_SCOPE, prices[attribute_id])

    tiers = product.change.tier_prices
    if tiers and any(tier.website for tier in tiers.put):
        config.require(PRICE_SCOPE, "tier_prices")


def _check_stock(
    batch: Batch, items: StockItems, current: dict[int, Item], product: PendingProduct
) -> None:
    """Whether a product stays in stock without a quantity is a matter of the shop's settings."""
    if product.type_id in ("configurable", "bundle", "grouped"):
        return

    before = current.get(product.id)
    given = product.change.stock | _default_source(product)
    item = (before or NEW_ITEM) | given
    if not given or item == before or not item["is_in_stock"]:
        return
    if (item["qty"] or Decimal(0)) > items.setting(item, "min_qty"):
        return

    config = batch.context.config
    is_managed_known = not (item["use_config_manage_stock"] and config.is_guess(MANAGE_STOCK))
    is_backorders_known = not (item["use_config_backorders"] and config.is_guess(BACKORDERS))
    if is_managed_known and not items.setting(item, "manage_stock"):
        return
    if is_backorders_known and items.setting(item, "backorders"):
        return
    if not (is_managed_known and is_backorders_known):
        config.require(MANAGE_STOCK if is_backorders_known else BACKORDERS, "qty")


def _default_source(product: PendingProduct) -> Item:
    given: Item = {}
    for item in product.change.sources.put if product.change.sources else ():
        if item.source == "default" and item.quantity is not None:
            given["qty"] = item.quantity
        if item.source == "default" and item.in_stock is not None:
            given["is_in_stock"] = int(item.in_stock)
    return given
