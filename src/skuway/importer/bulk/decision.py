"""Which way a request takes to the shop."""

from enum import StrEnum

from skuway.runtime.settings.bulk import BulkSettings
from skuway.runtime.settings.shop import ShopSettings


class Topic(StrEnum):
    PACEMAKER = "async.bulk.pacemaker.post.save"
    SAVE_POST = "async.magento.catalog.api.productrepositoryinterface.save.post"
    SAVE_PUT = "async.magento.catalog.api.productrepositoryinterface.save.put"
    DELETE = "async.magento.catalog.api.productrepositoryinterface.deletebyid.delete"


class Way(StrEnum):
    FORWARDED = "forwarded"
    DIRECT = "direct"
    PIPELINE = "pipeline"


_PRODUCT_TOPICS = {"POST": Topic.SAVE_POST, "PUT": Topic.SAVE_PUT, "DELETE": Topic.DELETE}


def decide_topic(method: str, products: int, settings: BulkSettings) -> Topic:
    """Keep Pacemaker's topic for a request that is consolidated; give any other Magento's."""
    topic = claimed_topic(method, settings)
    return topic if is_consolidated(topic, products, settings) else product_topic(method)


def claimed_topic(method: str, settings: BulkSettings) -> Topic:
    return Topic.PACEMAKER if settings.enabled else product_topic(method)


def is_consolidated(topic: Topic, products: int, settings: BulkSettings) -> bool:
    return topic is Topic.PACEMAKER and products > settings.threshold


def product_topic(method: str) -> Topic:
    return _PRODUCT_TOPICS[method]


def choose_way(topic: Topic, shop: ShopSettings) -> Way:
    if topic is Topic.PACEMAKER:
        return Way.PIPELINE
    return Way.FORWARDED if shop.url and shop.token else Way.DIRECT
