"""Changed Magento ids, on their way back to Logidav."""

from collections.abc import Sequence

from msgspec import Struct

from skuway.product.message import Message
from skuway.runtime.notify.messages import Channel, Notification, event_json, send_later
from skuway.runtime.storage.installation import Tenant

IDS_PER_POST = 1000


class ChangedId(Struct):
    sku: str
    magento_id: int | None
    new_product_id: str | None = None
    url: str | None = None


def tell_logidav(tenant: Tenant, changed: Sequence[ChangedId]) -> None:
    """Queue the posts in the transaction that stores the ids, if a URL is set."""
    if not tenant.settings.notify.logidav_url:
        return

    for start in range(0, len(changed), IDS_PER_POST):
        body = event_json(tenant, "ids_changed", products=changed[start : start + IDS_PER_POST])
        send_later(
            tenant, Notification(Channel.LOGIDAV, Message("Send changed ids to Logidav"), body)
        )
